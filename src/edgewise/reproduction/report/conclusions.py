"""What the report opens with: for each paper, what it claims, what we measured, and the verdict."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from edgewise.evaluation.statistics import split_estimate
from edgewise.reproduction.experiments.summaries import measured, with_interval
from edgewise.reproduction.experiments.verdicts import (
    EXCEEDED,
    FAILS,
    HOLDS,
    NOT_TESTED,
    UNDECIDED,
)

_THESES = {
    "HoC": "Learnt edge patterns (HoC) sort photographs into classes better than the standard "
    "descriptor (HOG), and the two together do better still.",
    "COF": "Pairs of rectangles on brightness and gradients (COF) tell faces from other patches "
    "with fewer false alarms than the standard Haar features.",
}
_DEPARTURES = {
    "HoC": [
        "HoC is a reimplementation. The paper's parts, its 250 images and its settings for "
        "learning them were not published, so ours can be stronger or weaker than its own.",
        "At 30 training images a class, 24 of Caltech-101's classes have under 15 left to test. We "
        "test on those that remain, and average over the classes.",
        "The paper gives no cost C, no kernel width and no way to join two descriptors. We take "
        "C = 10, scale each distance by its mean, and weigh the two descriptors alike.",
    ],
    "COF": [
        "Eq. 5 is followed as printed. Fig. 5's weight update is inverted and cannot learn, so we "
        "raise the weights of the samples that were wrong. Stumps split between distinct values.",
        "The paper's random splits put near-copies of test faces into training. We run them as "
        "printed, and judge whether a claim is general on splits that keep near-copies together.",
    ],
}
# The main claims, for those who have not read the papers.
_PLAIN_WORDS = {
    "gain:accuracy:hoc-hog": "HoC beats HOG by {} points",
    "gain:accuracy:hoc+hog-hog": "Both together beat HOG by {}",
    "gain:accuracy:hoc+hog-hoc": "Both together beat HoC by {}",
    "better:fp_at_tp99:cof-haar": "COF has fewer false alarms",
    "gain:fp_at_tp99:cof-haar": "Fewer by {} points",
    "alike:fn_at_tn99:cof-haar": "It misses about as many faces",
}


class Conclusion(NamedTuple):
    paper: str
    tested: bool
    headline: str
    thesis: str
    findings: list[str]
    departures: list[str]
    claims: dict[str, list[dict[str, Any]]]
    """By rank: main, minor and count."""
    minor_tally: str


def conclusions(
    claims: pd.DataFrame, accuracy: pd.DataFrame | None, evidence: dict[str, str]
) -> Iterator[Conclusion]:
    """From claims_detail.csv, the accuracies on Caltech-101, and the evidence's headlines."""
    for paper, rows in claims.fillna({"note": "", "counterpart": ""}).groupby("paper", sort=False):
        ranks = {rank: rows[rows["rank"] == rank] for rank in ("main", "minor", "count")}
        tested = (ranks["main"]["verdict"] != NOT_TESTED).any()
        findings = [evidence[paper]] if tested and paper in evidence else []
        if tested and paper == "HoC" and accuracy is not None:
            findings = [*_stronger_hoc(rows), _kernel_finding(accuracy), *findings]
        yield Conclusion(
            paper,
            tested,
            _headline(ranks["main"]),
            _THESES[paper],
            findings if tested else [ranks["main"]["note"].iloc[0]],
            _DEPARTURES[paper] if tested else [],
            {rank: [_shown(row) for _, row in part.iterrows()] for rank, part in ranks.items()},
            _tally(ranks["minor"]["verdict"]),
        )


def _headline(main: pd.DataFrame) -> str:
    verdicts = main["verdict"]
    if (verdicts == NOT_TESTED).all():
        return "not tested by this run"
    held = verdicts.isin([HOLDS, EXCEEDED]).sum()
    if held == len(main):
        doubt = "" if (main["general"] == HOLDS).any() else ", but none is shown to be general"
        return f"all {held} main claims reproduce{doubt}"
    rest = _tally(verdicts[~verdicts.isin([HOLDS, EXCEEDED])])
    return f"{held} of {len(main)} main claims reproduce{'s' * int(held == 1)}; {rest}"


def _tally(verdicts: pd.Series) -> str:
    words = {HOLDS: "hold", EXCEEDED: EXCEEDED, FAILS: "fail", UNDECIDED: UNDECIDED}
    counts = verdicts.value_counts()
    return ", ".join(
        f"{counts[name]} {name if counts[name] == 1 else word}"
        for name, word in (words | {NOT_TESTED: NOT_TESTED}).items()
        if name in counts
    )


def _stronger_hoc(rows: pd.DataFrame) -> Iterator[str]:
    """Why the gain of both over HoC falls short, if it is only that our HoC is the stronger."""
    claims = rows.set_index(rows["key"].str.rpartition(":")[0])
    hoc, both = (claims.loc[f"level:accuracy:{name}"] for name in ("hoc", "hoc+hog"))
    gain = claims[claims["rank"] == "main"].loc["gain:accuracy:hoc+hog-hoc"]
    if (gain["verdict"], hoc["verdict"]) == (FAILS, EXCEEDED) and both["verdict"] != FAILS:
        lead = hoc["ours"] - float(hoc["theirs"])
        yield f"Our HoC is {lead:.1f} points above the paper's, which leaves less to gain."


def _kernel_finding(rows: pd.DataFrame) -> str:
    means = rows.pivot_table("accuracy", ["kernel", "split"], "descriptor")
    chi2, linear = (
        split_estimate((means["hoc"] - means["hog"])[name]) for name in ("rbf-chi2", "linear")
    )
    needs = chi2.low > 0 and linear.low <= 0
    return (
        f"HoC's lead {'needs' if needs else 'is given for'} the χ² kernel: with a linear one it is "
        f"{with_interval(*linear[:3])}, averaged over the training sizes."
    )


def _shown(row: pd.Series) -> dict[str, Any]:
    words = _PLAIN_WORDS.get(row["key"].rpartition(":")[0], "") if row["rank"] == "main" else ""
    general = with_interval(row["ours"], row["general_low"], row["general_high"])
    return {
        **row,
        "plain": words.format(row["theirs"]),
        "measured": measured(row),
        "general_interval": general.partition(" ")[2],
    }
