import numpy as np
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from edgewise.evaluation.splits import per_class_split
from edgewise.hoc.parts import WINDOW
from edgewise.reproduction.experiments import library_controls
from edgewise.reproduction.experiments.linear_controls import score_baselines


def test_a_library_is_never_learnt_on_a_test_image():
    labels = np.repeat(np.arange(4), [11, 30, 14, 50])
    seen = library_controls.library_images(labels, 10, seed=0)
    splits = library_controls.library_splits(labels, 10, 5, seed=0, count=6)
    for train, test in splits:
        assert set(seen) <= set(train)
        assert not set(train) & set(test)
        assert np.bincount(labels[train]).tolist() == [10] * 4
    assert len({tuple(split.test) for split in splits}) == 6


def test_random_parts_keep_the_learners_constraints():
    parts = library_controls.random_parts(77, np.random.default_rng(0))
    assert np.ptp(np.bincount(parts.centres)) == 1
    assert (np.abs(parts.offsets[:, 0] - parts.offsets[:, 1]).max(axis=1) >= WINDOW).all()
    assert (np.abs(np.hypot(*parts.offsets.T) - 5) <= 1.5).all()


def test_layer_1_alone_counts_edges_by_orientation():
    stripes = np.tile(np.repeat([0, 255], 8), (64, 4)).astype(np.uint8)
    layer1 = library_controls.ElementHistogram(
        64, rings=2, sectors=6, gate=0.1, covariance_scale=0.25
    )
    for image, orientation in [(stripes, 0), (stripes.T.copy(), 3)]:
        assert layer1.describe(image).reshape(12, 6)[:, orientation].sum() > 0.9


def test_the_linear_baselines_are_libsvms_on_the_rows_themselves():
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(4), 40)
    rows = (rng.normal(size=(160, 9)) + np.eye(9)[labels]).astype("float32") / np.arange(1, 10)
    blocks = {"a": rows[:, :3].astype("float32"), "b": rows[:, 3:].astype("float32")}
    found = score_baselines(blocks, labels, 0, [15], 25, seed=0)
    ours = {row["baseline"]: row["accuracy"] for row in found if row["descriptor"] == "a+b"}
    train, test = per_class_split(labels, 15, 25, 0, 0)
    plain = OneVsRestClassifier(SVC(kernel="linear"))
    for name, peer in [
        ("plain", plain),
        ("one_vs_one", SVC(kernel="linear")),
        ("scaled", make_pipeline(MinMaxScaler((-1, 1)), plain)),
    ]:
        theirs = peer.fit(rows[train], labels[train]).score(rows[test], labels[test])
        assert ours[name] == pytest.approx(100 * theirs, abs=1.01)
