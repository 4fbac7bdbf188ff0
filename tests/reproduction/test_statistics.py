import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from edgewise.evaluation.rates import error_rates
from edgewise.evaluation.statistics import corrected_estimate, crossed_estimate, rate_estimate


@pytest.mark.parametrize("seed", range(10))
def test_error_rates_match_trying_every_threshold(seed):
    rng = np.random.default_rng(seed)
    positive = rng.permutation(np.arange(900) < 300)
    scores = (rng.normal(size=900) + 2 * positive).round(seed % 3)  # with many ties
    accepted = scores >= np.append(np.unique(scores), np.inf)[:, None]
    true, false = accepted[:, positive].sum(axis=1), accepted[:, ~positive].sum(axis=1)
    assert error_rates(scores, positive) == pytest.approx(
        {
            "fp_at_tp99": false[true >= 297].min() / 6,
            "fn_at_tn99": (300 - true[false <= 6].max()) / 3,
            "auc": roc_auc_score(positive, scores),
        }
    )


def test_the_correction_widens_students_interval_by_its_formula():
    values = np.random.default_rng(0).normal(1, 1, 10)
    student = stats.ttest_1samp(values, 0)
    plain, corrected = corrected_estimate(values, 0), corrected_estimate(values, 0.5)
    assert plain[1:] == pytest.approx([*student.confidence_interval(), student.pvalue])
    assert corrected.high - corrected.low == pytest.approx((plain.high - plain.low) * 6**0.5)


@pytest.mark.parametrize("values", [[2, 40, 9], [0, 0, 3], [100, 97, 100], [0, 0], [100, 100]])
def test_a_rates_interval_stays_within_0_and_100(values):
    mean, low, high, _ = rate_estimate(values, 0.45)
    assert 0 <= low <= mean <= high <= 100


def test_the_interval_over_random_draws_allows_for_their_own_spread():
    rng = np.random.default_rng(0)
    tables = (
        rng.normal(size=(5, 1)) + 0.5 * rng.normal(size=10) + 0.5 * rng.normal(size=(5, 10))
        for _ in range(1000)
    )
    covered = [found.low < 0 < found.high for found in map(crossed_estimate, tables)]
    assert 0.93 < np.mean(covered) < 0.98
