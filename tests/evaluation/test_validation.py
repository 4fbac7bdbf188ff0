import numpy as np
import pytest

from edgewise.evaluation.calibration import calibrate, held_out_folds


@pytest.mark.parametrize("seed", range(20))
def test_folds_never_part_copies_or_empty_a_class(seed):
    rng = np.random.default_rng(seed)
    labels = np.repeat(range(4), rng.integers(2, 6, 4))
    digests = rng.integers(0, 12, len(labels))
    folds = held_out_folds(labels, digests, 5, rng)
    assert sum(folds).max() <= 1
    for fold in folds:
        assert not set(digests[fold]) & set(digests[~fold])
        assert set(labels[~fold]) == set(range(4))


def test_distinct_images_are_each_held_out_once_and_evenly():
    labels = np.repeat(range(3), [2, 10, 23])
    folds = held_out_folds(labels, np.arange(35), 5, np.random.default_rng(0))
    assert (sum(folds) == 1).all()
    assert np.ptp([np.bincount(labels[fold], minlength=3) for fold in folds], axis=0).max() == 1


def test_calibration_recovers_the_true_odds_from_scores_that_favour_the_large_class():
    rng, sizes = np.random.default_rng(0), np.array([2000, 20_000])
    labels = np.repeat([0, 1], sizes)
    evidence = rng.normal(2 * labels - 1)  # The log-odds of class 1 are twice this.
    scores = np.c_[-evidence - 0.5, evidence + 0.5] / 4
    slope, offsets, _ = calibrate(scores, labels, sizes)
    assert slope == pytest.approx(4, rel=0.1)
    assert offsets == pytest.approx([0.5, -0.5], abs=0.06)


def test_a_few_right_answers_do_not_give_certainty():
    slope, offsets, _ = calibrate(np.eye(2)[[0, 0, 1, 1]], np.array([0, 0, 1, 1]), np.array([2, 2]))
    assert 1 / (1 + np.exp(-slope)) == pytest.approx(5 / 6, abs=0.01) and not offsets.any()
