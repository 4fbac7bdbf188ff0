import numpy as np
import pytest

from edgewise.evaluation.calibration import calibrate


def test_calibration_recovers_the_true_odds_from_scores_that_favour_the_large_class():
    rng, sizes = np.random.default_rng(0), np.array([2000, 20_000])
    labels = np.repeat([0, 1], sizes)
    evidence = rng.normal(2 * labels - 1)  # The log-odds of class 1 are twice this.
    scores = np.c_[-evidence - 0.5, evidence + 0.5] / 4
    slope, offsets = calibrate(scores, labels, sizes)
    assert slope == pytest.approx(4, rel=0.1)
    assert offsets == pytest.approx([0.5, -0.5], abs=0.06)


def test_a_few_right_answers_do_not_give_certainty():
    slope, offsets = calibrate(np.eye(2)[[0, 0, 1, 1]], np.array([0, 0, 1, 1]), np.array([2, 2]))
    assert 1 / (1 + np.exp(-slope)) == pytest.approx(5 / 6, abs=0.01) and not offsets.any()
