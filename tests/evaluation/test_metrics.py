import numpy as np
import pytest
from scipy.stats import binomtest

from edgewise.evaluation.metrics import accuracy_interval


@pytest.mark.parametrize("right", [0, 3, 9, 10])
def test_even_classes_of_unrelated_images_get_wilsons_interval(right):
    truth = np.arange(10) % 2
    predicted = np.where(np.arange(10) < right, truth, 1 - truth)
    wilson = binomtest(right, 10).proportion_ci(method="wilson")
    assert accuracy_interval(truth, predicted) == pytest.approx(wilson, abs=1e-4)


def test_copies_do_not_narrow_the_interval():
    truth, predicted = np.random.default_rng(0).integers(0, 3, (2, 30))
    copied = accuracy_interval(truth.repeat(4), predicted.repeat(4), np.arange(30).repeat(4))
    assert copied == pytest.approx(accuracy_interval(truth, predicted))


@pytest.mark.parametrize(
    "sizes, recalls",
    [([5, 5], [0.5, 0.5]), ([300, 300, 12], [1, 0.99, 0.5]), ([40] * 4, [0.97] * 4)],
)
def test_the_interval_covers_the_true_mean_of_the_classes(sizes, recalls):
    rng, truth = np.random.default_rng(0), np.arange(len(sizes)).repeat(sizes)
    draws = np.where(rng.random((1000, len(truth))) < np.array(recalls)[truth], truth, -1)
    low, high = np.array([accuracy_interval(truth, predicted) for predicted in draws]).T
    assert np.mean((low <= np.mean(recalls)) & (np.mean(recalls) <= high)) > 0.92


def test_folds_widen_the_interval_and_no_images_say_nothing():
    truth = np.arange(20) % 2
    assert accuracy_interval(truth, truth, None, True)[0] < accuracy_interval(truth, truth)[0]
    assert accuracy_interval(truth[:0], truth[:0]) == (0, 1)
