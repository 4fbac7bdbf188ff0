"""A stored file with any one value changed is refused on loading, or still gives finite results."""

import copy
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgewise import BoostedClassifier, Detector, HoC, ImageClassifier, InputError, PartLibrary
from edgewise.io import storage

FILES = sorted(Path(__file__).parent.rglob("*.edgewise"))
PICTURE = np.random.default_rng(0).integers(0, 256, (90, 90, 3), np.uint8)
USES = {
    "library": (PartLibrary, lambda library: HoC(library, long_side=60).transform([PICTURE])),
    "classifier": (ImageClassifier, lambda model: model.predict_proba([PICTURE])),
    "patch classifier": (
        BoostedClassifier,
        lambda model: model.decision_function([PICTURE[: len(model.mean_patch_), :25]]),
    ),
    "detector": (Detector, lambda model: model.detect(PICTURE, -np.inf)),
}
ARRAY_FAULTS = [
    lambda a: a[:-1],
    lambda a: a[:0],
    lambda a: a[..., :-1],
    lambda a: a.ravel()[:, None],
    lambda a: np.concatenate([a, a]),
    lambda a: np.full(a.shape, np.nan, a.dtype if a.dtype.kind == "f" else float),
    lambda a: np.full(a.shape, 10_000).astype(a.dtype),
    lambda a: np.full(a.shape, -10_000).astype(a.dtype),
    lambda a: np.zeros_like(a),
    lambda a: a.astype(str),
    lambda a: None,
]
VALUE_FAULTS = [None, "text", -1, 0, 0.5, 10**9, float("nan"), [], {}]


@cache
def stored(file):
    kind = storage.kind_of(file)
    return kind, storage.load(file, kind)


def leaves(node):
    """Each value that holds no others, as its container and its key there."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield from leaves(value) if isinstance(value, dict | list) else [(node, key)]


def refused_or_finite(file, kind):
    owner, use = USES[kind]
    try:
        model = owner.load(file)
    except InputError as error:
        return str(file) in str(error)
    return np.isfinite(use(model)).all()


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}-{file.stem}")
@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_one_wrong_value(file, tmp_path_factory, data):
    kind, state = copy.deepcopy(stored(file))
    places = list(leaves(state))
    node, key = places[data.draw(st.sampled_from(range(len(places))))]
    if isinstance(node[key], np.ndarray):
        node[key] = data.draw(st.sampled_from(ARRAY_FAULTS))(node[key])
    else:
        node[key] = data.draw(st.sampled_from(VALUE_FAULTS))
    damaged = tmp_path_factory.getbasetemp() / "damaged.edgewise"
    storage.save(damaged, kind, state, overwrite=True)
    assert refused_or_finite(damaged, kind), key


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(place=st.floats(0, 1, exclude_max=True), change=st.integers(1, 255), cut=st.booleans())
def test_one_wrong_byte_or_a_cut(tmp_path_factory, place, change, cut):
    content = bytearray((Path(__file__).parent / "fixtures/v1/library.edgewise").read_bytes())
    at = int(place * len(content))
    content[at] ^= change
    damaged = tmp_path_factory.getbasetemp() / "damaged.edgewise"
    damaged.write_bytes(content[:at] if cut else content)
    assert refused_or_finite(damaged, "library")
