import numpy as np
import pytest
from skimage.feature import haar_like_feature_coord

from edgewise.boosting.adaboost import train
from edgewise.boosting.candidates import FeaturePool
from edgewise.boosting.settings import Settings
from tests.boosting.reference import faces


def test_the_counts_are_the_papers():
    assert len(FeaturePool((19, 19), Settings())) == 82_918
    assert len(FeaturePool((19, 19), Settings("haar"))) == 53_130


def test_every_rectangle_has_one_number():
    pool = FeaturePool((5, 7), Settings())
    expected = [
        [channel, top, left, bottom, right]
        for channel, (height, width) in enumerate([(5, 7), (3, 5), (3, 5)])
        for top in range(height)
        for left in range(width)
        for bottom in range(top + 1, height + 1)
        for right in range(left + 1, width + 1)
    ]
    assert sorted(pool.boxes(np.arange(len(pool))).tolist()) == expected


def test_haar_features_are_scikit_images_with_white_and_black_averaged():
    def key(mask):
        return tuple((mask / mask.ravel()[np.flatnonzero(mask)[0]]).ravel() + 0.0)

    pool, ours, theirs = FeaturePool((5, 7), Settings("haar")), [], []
    for rectangles, weights in zip(*pool.haar_features(np.arange(len(pool))), strict=True):
        mask = np.zeros((5, 7))
        for (_, top, left, bottom, right), weight in zip(rectangles, weights, strict=True):
            mask[top:bottom, left:right] += weight
        ours.append(key(mask))
    for parts in haar_like_feature_coord(7, 5, ["type-2-x", "type-2-y", "type-3-x", "type-4"])[0]:
        mask = np.zeros((5, 7))
        for number, ((top, left), (bottom, right)) in enumerate(parts):
            mask[top : bottom + 1, left : right + 1] = (-1) ** number
        theirs.append(key((mask > 0) / (mask > 0).sum() - (mask < 0) / (mask < 0).sum()))
    assert sorted(ours) == sorted(theirs)


def test_rectangles_are_drawn_uniformly():
    pool = FeaturePool((4, 4), Settings())
    drawn = pool.draw(59_000, np.random.default_rng(0)).rectangles.reshape(-1, 5)
    counts = np.unique(drawn, axis=0, return_counts=True)[1]
    assert len(counts) == len(pool) == 118
    assert counts.min() > 850
    assert counts.max() < 1150


@pytest.mark.parametrize(("features", "sign"), [("sums", 1), ("differences", -1)])
def test_sums_or_differences_alone_choose_nothing_else(features, sign):
    ensemble = train(*faces(), Settings(features, rounds=15, candidates=50), seed=0)
    assert (np.sign(ensemble.trees.weights[:, 0]) == [1, sign]).all()


def test_haar_features_on_gradients_are_those_of_each_channels_size():
    def every(window, features):
        pool = FeaturePool(window, Settings(features))
        return pool.haar_features(np.arange(len(pool)))

    rectangles, weights = every((5, 7), "haar_gradients")
    for channel, window in enumerate([(5, 7), (3, 5), (3, 5)]):
        on_channel, plain = (rectangles[..., 0] == channel).all(axis=1), every(window, "haar")
        np.testing.assert_array_equal(rectangles[on_channel, :, 1:], plain.rectangles[..., 1:])
        np.testing.assert_array_equal(weights[on_channel], plain.weights)
    assert len(weights) == len(every((5, 7), "haar").weights) + 2 * len(plain.weights)
