"""The rules by simulation: a true claim rarely fails, a false one rarely holds."""

import numpy as np
import pytest

from edgewise.evaluation.rates import error_rates
from edgewise.reproduction.experiments.verdicts import (
    MARGIN,
    Alike,
    Better,
    Gain,
    Level,
    despite_leaks,
)

TRIALS = 2000
ONE_IN_TWENTY = 0.05 + 2 * (0.05 * 0.95 / TRIALS) ** 0.5


def share(verdicts, *wanted):
    return np.mean([judgement.verdict in wanted for judgement in verdicts])


def skewed(rng, size, mean=12):
    """Like FP at TP 99% on CBCL, which hangs on a split's few worst faces."""
    return mean * rng.lognormal(-0.08, 0.4, size)


@pytest.mark.parametrize("splits", [5, 40])
def test_a_figure_from_the_same_protocol_rarely_fails(splits):
    rng = np.random.default_rng(splits)
    levels = (
        Level(skewed(rng, 5).mean(), False).reproduced(skewed(rng, splits), 5)
        for _ in range(TRIALS)
    )
    assert share(levels, "fails") < ONE_IN_TWENTY

    def leads(count):
        return skewed(rng, count, 14) - skewed(rng, count, 10)

    printed = [leads(5).mean() for _ in range(TRIALS)]
    gains = (Gain(gain, gain).reproduced(leads(splits), 5) for gain in printed)
    assert share(gains, "fails") < ONE_IN_TWENTY


@pytest.mark.parametrize("splits", [5, 40])
@pytest.mark.parametrize(
    ("rule", "truth", "wrong"),
    [
        (Better(), 0.01, "fails"),
        (Better(), -0.01, "holds"),
        (Alike(), MARGIN - 0.01, "fails"),
        (Alike(), MARGIN + 0.01, "holds"),
    ],
)
def test_a_claim_on_the_edge_is_rarely_misjudged(rule, truth, wrong, splits):
    samples = np.random.default_rng(0).normal(truth, 1, (TRIALS, splits))
    assert share((rule.reproduced(values, 5) for values in samples), wrong) < ONE_IN_TWENTY


def test_a_general_claim_rarely_fails_on_the_splits_of_one_sample():
    # Each trial has new data, and its splits overlap as the paper's do.
    rng, positive = np.random.default_rng(0), np.arange(1200) < 600

    def false_positives(scores, test):
        return error_rates(scores[test], positive[test])["fp_at_tp99"]

    def draw():
        return rng.normal(size=1200) + 3 * positive

    truth = np.mean([false_positives(draw(), rng.random(1200) < 1 / 3) for _ in range(1000)])
    corrected, uncorrected = [], []
    for scores in (draw() for _ in range(300)):
        values = [false_positives(scores, rng.random(1200) < 1 / 3) for _ in range(15)]
        corrected.append(Level(truth, False).general(values, 0.5))
        uncorrected.append(Level(truth, False).general(values, 0))
    assert share(corrected, "fails") <= 0.05 < share(uncorrected, "fails")


def test_each_verdict_can_go_either_way():
    clear, unclear = np.array([3.8, 4, 4.2, 3.9, 4.1]), np.array([-3, 7, 2, 5, -1])
    cases = [
        (Level(4.1, True), clear, "holds", "holds"),
        (Level(7, True), clear, "fails", "fails"),
        (Level(7, False), clear, "exceeded", "holds"),
        (Level(5, False), unclear + 4, "holds", "undecided"),
        (Gain(4, 6), clear, "holds", "holds"),
        (Gain(7, 8), clear, "fails", "fails"),
        (Gain(1, 2), clear, "exceeded", "holds"),
        (Gain(4, 4), unclear, "undecided", "undecided"),
        (Better(), clear, "holds", "holds"),
        (Better(), unclear, "undecided", "undecided"),
        (Better(), -clear, "fails", "fails"),
        (Alike(), clear, "fails", "fails"),
        (Alike(), clear - 3, "holds", "holds"),
        (Alike(), unclear - 2, "undecided", "undecided"),
        *((rule, [9], "undecided", "undecided") for rule in (Level(4, True), Gain(4, 4), Alike())),
    ]
    found = [(r.reproduced(v, 5).verdict, r.general(v, 0.5).verdict) for r, v, _, _ in cases]
    assert found == [case[2:] for case in cases]


def test_more_splits_settle_what_is_reproduced_but_not_what_is_general():
    values = np.tile([-3, 9, 3, 6, 0], 8)
    assert Better().reproduced(values[:5], 5).verdict == "undecided"
    assert Better().reproduced(values, 5).verdict == "holds"
    assert Better().general(values, 0.45).verdict == "undecided"


def test_splits_that_leak_cannot_make_a_claim_general():
    assert despite_leaks("holds", None, "holds") == "undecided"
    assert despite_leaks("undecided", "holds", "undecided") == "holds"
    assert despite_leaks("holds", "holds", "fails") == "undecided"
    assert despite_leaks("holds", "fails", None) == "fails"
