import numpy as np

from edgewise import ImageClassifier
from edgewise.evaluation import groups
from tests.copies import KINDS, copy_of, scenery


def test_random_labels_with_every_kind_of_copy_score_chance(monkeypatch):
    rng = np.random.default_rng(0)
    images = [
        view
        for image, kind in zip(scenery(4 * len(KINDS), (64, 64)), 4 * KINDS, strict=True)
        for view in (image, copy_of(image, kind, rng))
    ]
    labels = rng.permutation(np.arange(len(images) // 2) % 2).repeat(2)
    model = ImageClassifier(n_jobs=1).fit(images, labels)
    low, high = model.validation_interval_
    assert low < 0.5 < high and 40 <= model.n_groups_ <= 43
    # The same images do flatter, if their copies go unnoticed.
    monkeypatch.setattr(groups, "copy_groups", lambda *_: np.arange(len(images)))
    assert ImageClassifier(n_jobs=1).fit(images, labels).validation_interval_[0] > 0.5
