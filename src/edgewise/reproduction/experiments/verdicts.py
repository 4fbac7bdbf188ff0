"""Judge one claim against each split's measurement. docs/results.md states these rules.

Every kind of claim answers two questions. `reproduced`: is the paper's figure one that its protocol
gives on these data? Only the noise of splitting counts, ours and the paper's. `general`: would the
claim hold on new data? "fails" always needs a whole 95% interval against the claim.
"""

from collections.abc import Iterable
from typing import NamedTuple

from numpy.typing import ArrayLike

from edgewise.evaluation.statistics import (
    Estimate,
    corrected_estimate,
    rate_estimate,
    split_estimate,
)

MARGIN = 2.0
"""Rates this many points apart count as alike. The COF paper calls a gap of 0.83 comparable, and
one of 3.92 significant."""

HOLDS, EXCEEDED, FAILS, UNDECIDED = "holds", "exceeded", "fails", "undecided"
NOT_TESTED, NOT_APPLICABLE = "not tested", "not applicable"


class Judgement(NamedTuple):
    estimate: Estimate
    """With the interval that decided the verdict."""
    verdict: str


class Level(NamedTuple):
    """A rate that the paper prints, in percent."""

    printed: float
    higher_is_better: bool

    def __str__(self) -> str:
        return f"{self.printed:g}"

    def reproduced(self, values: ArrayLike, their_splits: int) -> Judgement:
        ours = rate_estimate(values, 1 / their_splits)
        worst, best = self._leads(ours)
        return _judged(ours, exceeded=worst > 0, fails=best < 0, holds=worst <= 0 <= best)

    def general(self, values: ArrayLike, test_to_train: float) -> Judgement:
        ours = rate_estimate(values, test_to_train)
        worst, best = self._leads(ours)
        return _judged(ours, holds=worst > -MARGIN, fails=best < 0)

    def _leads(self, ours: Estimate) -> tuple[float, float]:
        """By how much each end of our interval is better than the printed figure."""
        low, high = ours.low - self.printed, ours.high - self.printed
        return (low, high) if self.higher_is_better else (-high, -low)


class Gain(NamedTuple):
    """A lead of `least` to `most` points, each of them rounded by up to `rounding`."""

    least: float
    most: float
    rounding: float = 0

    def __str__(self) -> str:
        return f"{self.least:g}" if self.least == self.most else f"{self.least:g} to {self.most:g}"

    def reproduced(self, values: ArrayLike, their_splits: int) -> Judgement:
        lead = split_estimate(values)
        ours = split_estimate(values, 1 / their_splits)._replace(p_value=lead.p_value)
        return _judged(
            ours,
            fails=ours.high < self.least - self.rounding or lead.high < 0,
            exceeded=ours.low > self.most + self.rounding,
            holds=lead.low > 0,
        )

    def general(self, values: ArrayLike, test_to_train: float) -> Judgement:
        ours, least = corrected_estimate(values, test_to_train), self.least - self.rounding
        return _judged(ours, holds=ours.low > max(0, least - MARGIN), fails=ours.high < least)


class Better:
    """A lead of no stated size, which the paper calls significant."""

    def __str__(self) -> str:
        return "significant"

    def reproduced(self, values: ArrayLike, their_splits: int) -> Judgement:
        return self.general(values, 0)

    def general(self, values: ArrayLike, test_to_train: float) -> Judgement:
        ours = corrected_estimate(values, test_to_train)
        return _judged(ours, holds=ours.low > 0, fails=ours.high < 0)


class Alike:
    """No difference, which takes an interval within the margin."""

    def __str__(self) -> str:
        return "no difference"

    def reproduced(self, values: ArrayLike, their_splits: int) -> Judgement:
        return self.general(values, 0)

    def general(self, values: ArrayLike, test_to_train: float) -> Judgement:
        ours = corrected_estimate(values, test_to_train)
        within = ours.low > -MARGIN and ours.high < MARGIN
        return _judged(ours, holds=within, fails=ours.low > MARGIN or ours.high < -MARGIN)


Rule = Level | Gain | Better | Alike


def agreed(verdicts: Iterable[str]) -> str:
    """The verdict that all of these share, or "undecided"."""
    found = set(verdicts)
    if found == {HOLDS, EXCEEDED}:
        return HOLDS
    return found.pop() if len(found) == 1 else UNDECIDED


def despite_leaks(leaky: str, grouped: str | None, official: str | None) -> str:
    """The general verdict, where random splits leak; None for splits that were not run.

    Only splits that keep near-copies together can bear a claim out. The official split has one
    test set, whose noise its seeds do not show, so it can only cast doubt.
    """
    if grouped is None:
        return FAILS if leaky == FAILS else UNDECIDED
    if grouped == HOLDS and FAILS in (leaky, official):
        return UNDECIDED
    return grouped


def _judged(estimate: Estimate, **conditions: bool) -> Judgement:
    """The first verdict whose condition is met. One split has NaN ends, and meets none."""
    return Judgement(estimate, next((name for name, met in conditions.items() if met), UNDECIDED))
