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
    # One interval in twenty misses, and one accuracy has a deviation of 0.1, so take several.
    draws = [rng.permutation(np.arange(len(images) // 2) % 2).repeat(2) for _ in range(4)]
    models = [ImageClassifier(n_jobs=1).fit(images, labels) for labels in draws]
    assert abs(np.mean([model.validation_accuracy_ for model in models]) - 0.5) < 0.15
    assert sum(low < 0.5 < high for low, high in (m.validation_interval_ for m in models)) >= 3
    assert all(40 <= model.n_groups_ <= 43 for model in models)
    # The same images do flatter, if their copies go unnoticed.
    monkeypatch.setattr(groups, "copy_groups", lambda *_: np.arange(len(images)))
    assert ImageClassifier(n_jobs=1).fit(images, draws[0]).validation_interval_[0] > 0.5
