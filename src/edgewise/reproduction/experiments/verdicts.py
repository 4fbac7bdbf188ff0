"""Judge one claim against a measurement. The rules are fixed here, ahead of any run."""

from typing import NamedTuple

from edgewise.evaluation.statistics import Estimate

SIGNIFICANCE = 0.05
NAN = float("nan")


class Claim(NamedTuple):
    claim: str
    theirs: str
    ours: float
    low: float = NAN
    high: float = NAN
    p_value: float = NAN
    verdict: str = ""


def level(text: str, theirs: float, ours: Estimate, higher_is_better: bool) -> Claim:
    """A score holds if it lies within our interval."""
    if ours.low <= theirs <= ours.high:
        verdict = "holds"
    else:
        verdict = "exceeded" if (ours.mean > theirs) == higher_is_better else "fails"
    return Claim(text, f"{theirs:g}", ours.mean, ours.low, ours.high, verdict=verdict)


def gain(text: str, least: float, most: float, ours: Estimate) -> Claim:
    """A gain of `least` to `most` holds if our interval meets that range and excludes zero."""
    if ours.high < least:
        verdict = "fails"
    elif ours.low > most:
        verdict = "exceeded"
    else:
        verdict = "holds" if ours.low > 0 else "inconclusive"
    theirs = f"{least:g}" if least == most else f"{least:g} to {most:g}"
    return Claim(text, theirs, *ours, verdict)


def significant_gain(text: str, ours: Estimate) -> Claim:
    holds = ours.mean > 0 and ours.p_value < SIGNIFICANCE
    return Claim(text, "significant", *ours, "holds" if holds else "fails")


def no_difference(text: str, ours: Estimate) -> Claim:
    holds = ours.p_value >= SIGNIFICANCE
    return Claim(text, "no difference", *ours, "holds" if holds else "fails")


def count(text: str, theirs: float, ours: float, tolerance: float = 0) -> Claim:
    """A number that involves no sampling. `tolerance` is the share that "about" allows."""
    holds = abs(ours - theirs) <= tolerance * theirs
    about = "about " if tolerance else ""
    return Claim(text, f"{about}{theirs:,.0f}", ours, verdict="holds" if holds else "fails")
