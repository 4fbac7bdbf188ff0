import numpy as np
import pytest

from edgewise.boosting.candidates import FeaturePool
from edgewise.boosting.channels import integral_images
from edgewise.boosting.settings import Settings
from edgewise.boosting.stumps import best_stump, best_threshold
from edgewise.boosting.table import gather
from edgewise.runtime.workers import Workers
from tests.boosting.reference import extended_image_set, faces, rectangle_mean, stump_error


def table_of(patches, positive, settings):
    return gather(integral_images(patches, settings), None, positive, np.arange(len(patches)))


@pytest.mark.parametrize("seed", range(20))
def test_the_threshold_is_the_best_one_between_distinct_values(seed):
    rng = np.random.default_rng(seed)
    values, positive = rng.integers(4, size=30).astype(float), rng.random(30) < 0.4
    weights = rng.dirichlet(np.ones(30))
    stump = best_threshold(values, positive, weights)
    assert stump.error == pytest.approx(stump_error(values, positive, weights))
    called = stump.polarity * (values - stump.threshold) >= 0
    assert weights[called != positive].sum() == pytest.approx(stump.error)


def test_equal_values_are_never_split():
    assert best_threshold(np.ones(4), np.arange(4) < 2, np.full(4, 0.25)).error == np.inf


@pytest.mark.parametrize("narrow", [True, False])
@pytest.mark.parametrize("levels", [2, 256])
def test_the_search_equals_the_paper_in_exact_fractions(narrow, levels):
    rng = np.random.default_rng(levels)
    patches = rng.integers(levels, size=(40, 5, 6), dtype=np.uint8)
    positive, weights = rng.random(40) < 0.5, rng.dirichlet(np.ones(40))
    features = FeaturePool((5, 6), Settings()).draw(25, rng)
    sets, errors = [extended_image_set(patch, 2) for patch in patches], []
    for pair in features.rectangles:
        first, second = (np.array([rectangle_mean(s, part) for s in sets]) for part in pair)
        errors += [stump_error(f, positive, weights) for f in (first + second, first - second)]
    feature, stump = best_stump(
        table_of(patches, positive, Settings()), features, 2, weights, narrow
    )
    assert stump.error == pytest.approx(min(errors))
    expected = features.variant(*divmod(int(np.argmin(errors)), 2))
    np.testing.assert_array_equal(feature.rectangles, expected.rectangles)
    np.testing.assert_array_equal(feature.weights, expected.weights)


@pytest.mark.parametrize("settings", [Settings(), Settings("haar"), Settings(rectangles=3)])
@pytest.mark.parametrize("spread", [0, 1, 3, 30])
@pytest.mark.parametrize("coarse", [1, 128])
def test_pruning_never_loses_the_first_best_feature(settings, spread, coarse):
    rng = np.random.default_rng(spread)
    patches, positive = faces()
    patches = np.concatenate([patches, patches[:, ::-1], patches[:, :, ::-1]]) // coarse
    order = rng.permutation(600)
    table = table_of(
        patches[order], (np.tile(positive, 3) ^ (rng.random(600) < 0.2))[order], settings
    )
    weights = np.sort(np.exp(spread * rng.normal(size=600)))[::-1]
    weights /= weights.sum()
    pool = FeaturePool((19, 19), settings)
    features = pool.draw(200, rng)
    tried = [features.variant(i, v) for i in range(200) for v in range(pool.variants)]
    stumps = [best_threshold(table.values(feature), table.positive, weights) for feature in tried]
    first = int(np.argmin([stump.error for stump in stumps]))
    for threads in (1, 3):
        feature, stump = best_stump(
            table, features, pool.variants, weights, pool.narrow, Workers(threads)
        )
        assert stump == stumps[first]
        np.testing.assert_array_equal(feature.rectangles, tried[first].rectangles)
