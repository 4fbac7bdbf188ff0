import numpy as np
import pytest

from edgewise.boosting.adaboost import label_symmetries
from edgewise.boosting.augment import with_copies
from edgewise.boosting.settings import EXTENDED
from edgewise.boosting.symmetry import Symmetries

Y, X = np.indices((13, 13)) - 6
TEE = (abs(X) <= 1) | (Y < -3)
POSITIVE = np.arange(120) < 60


@pytest.mark.parametrize(
    ("own", "other", "expected"),
    [
        (TEE, np.hypot(X, Y) < 3, Symmetries(mirror=True, background=True)),
        (TEE, TEE[::-1], Symmetries(mirror=True)),
        (TEE, ~TEE, Symmetries(mirror=True)),
        (abs(X) <= 1, abs(Y) <= 1, Symmetries(mirror=True)),
        (abs(X - Y) <= 1, abs(X + Y) <= 1, Symmetries()),
        (TEE, TEE, Symmetries()),
    ],
    ids=["dot", "upside down", "negative", "transposed", "mirrored", "the same"],
)
def test_only_changes_that_keep_the_label_are_allowed(own, other, expected):
    rng = np.random.default_rng(0)
    shapes = np.where(POSITIVE[:, None, None], own, other)
    patches = (100 * shapes + rng.integers(0, 156, shapes.shape)).astype(np.uint8)
    assert label_symmetries(patches, POSITIVE, EXTENDED, rng) == expected


@pytest.mark.parametrize("mirror", [False, True])
def test_copies_are_mirrored_only_if_allowed(mirror):
    patches = np.tile(np.uint8(200) * (X < 0), (120, 1, 1))
    more, labels = with_copies(patches, POSITIVE, 4, Symmetries(mirror), np.random.default_rng(0))
    assert len(more) == 600 and labels.sum() == 300
    assert (more[:, 6, 0] < more[:, 6, -1]).any() == mirror
