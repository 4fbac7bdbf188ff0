import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from edgewise.evaluation.rates import error_rates
from edgewise.evaluation.statistics import Estimate, corrected_estimate
from edgewise.reproduction.experiments import verdicts
from edgewise.reproduction.experiments.claims import hoc_claims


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


def test_each_verdict_can_go_either_way():
    clear, unclear = Estimate(4, 3, 5, 0.001), Estimate(2, -1, 5, 0.2)
    cases = [
        (verdicts.level("", 4.5, clear, True), "holds"),
        (verdicts.level("", 6, clear, True), "fails"),
        (verdicts.level("", 6, clear, False), "exceeded"),
        (verdicts.gain("", 4, 6, clear), "holds"),
        (verdicts.gain("", 6, 8, clear), "fails"),
        (verdicts.gain("", 1, 2, clear), "exceeded"),
        (verdicts.gain("", 4, 4, unclear), "inconclusive"),
        (verdicts.significant_gain("", clear), "holds"),
        (verdicts.significant_gain("", unclear), "fails"),
        (verdicts.significant_gain("", Estimate(-4, -5, -3, 0.001)), "fails"),
        (verdicts.no_difference("", clear), "fails"),
        (verdicts.no_difference("", unclear), "holds"),
        (verdicts.count("", 100, 101), "fails"),
        (verdicts.count("", 100, 101, 0.05), "holds"),
    ]
    assert [claim.verdict for claim, _ in cases] == [verdict for _, verdict in cases]


@pytest.mark.parametrize(("lead", "verdict"), [(1, "holds"), (-1, "fails")])
def test_comparisons_are_paired(lead, verdict):
    # The splits differ far more than the methods do, so only a paired test sees the lead.
    rows = pd.DataFrame(
        {"descriptor": name, "kernel": kernel, "split": split, "accuracy": 5 * split + gain}
        for split in range(10)
        for name, gain in [("hog", split % 2 / 10), ("hoc", lead), ("hoc+hog", 5)]
        for kernel in ("linear", "rbf-chi2")
    ).assign(train_per_class=30, test_to_train=0.5, classes=102)
    claims = {claim.claim: claim.verdict for claim in hoc_claims(rows, {"hoc": 924, "hog": 1764})}
    assert claims["HoC beats HOG, 30 a class"] == verdict
