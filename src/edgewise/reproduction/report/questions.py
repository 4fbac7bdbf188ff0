"""The evidence's five questions, each answered in words that are computed from its table."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from edgewise.reproduction.experiments.claims import KERNEL_GAIN
from edgewise.reproduction.experiments.published import NAMES
from edgewise.reproduction.experiments.summaries import with_interval
from edgewise.reproduction.experiments.verdicts import FAILS, HOLDS, MARGIN, NOT_TESTED

_FP, _FN = "fp_at_tp99", "fn_at_tn99"
_LABELS = NAMES | {
    "learnt": "Learnt on general images",
    "random": "Random compositions",
    "layer1": "Layer 1 alone",
    "training": "Learnt on training images",
    "ours": "our linear baseline",
    "plain": "plain LIBSVM",
    "one_vs_one": "plain LIBSVM, one against one",
    "scaled": "plain LIBSVM after svm-scale",
    "accuracy": "Accuracy %",
}
_PROTOCOLS = {"grouped": "Near-copies kept together", "official": "Official split"}
_AGAINST = {
    "better": "beats",
    "worse": "loses to",
    "alike": "is like",
    "undecided": "is undecided against",
}
_LIBRARIES = {
    "random": "random compositions",
    "layer1": "layer 1's edges alone",
    "training": "a library learnt on the training images",
}


class Question(NamedTuple):
    paper: str
    question: str
    answer: str
    table: pd.DataFrame


def questions(answers: pd.DataFrame, claims: pd.DataFrame) -> Iterator[Question]:
    """From evidence.csv and claims_detail.csv."""
    answers = answers.fillna({"baseline": ""})
    parts = dict(list(answers.groupby("question")))
    for paper, key, question, answer in [
        ("COF", "table", "Does the paper's protocol give the paper's table?", _table_answer),
        ("COF", "unseen", "Does COF's lead hold on faces never seen?", _unseen_answer),
        ("COF", "source", "Where does COF's lead come from?", _source_answer),
        ("HoC", "library", "Does learning the library matter?", _library_answer),
        ("HoC", "linear", "Why does RBF-χ² gain less for HOG than in the paper?", _linear_answer),
    ]:
        text = answer(parts[key])
        if key == "table":
            text = _printed_rates(claims) + text
        yield Question(paper, question, text, _wide(parts[key]))


def headlines(answers: pd.DataFrame) -> dict[str, str]:
    """For each paper, the one finding of the evidence that belongs beside its verdicts."""
    random = _row(answers, question="library", baseline="random")
    unseen, alarms, misses = (
        _comparison(_row(answers, protocol=name, baseline="haar", measure=rate))
        for name, rate in [("grouped", _FP), ("official", _FP), ("official", _FN)]
    )
    return {
        "HoC": f"Against random patterns, learnt ones are {_comparison(random)}.",
        "COF": f"On faces never seen, COF against Haar is {unseen}. On faces from another source "
        f"it is {alarms} in false alarms, and {misses} in misses.",
    }


def _printed_rates(claims: pd.DataFrame) -> str:
    rates = claims[(claims["paper"] == "COF") & claims["key"].str.startswith("level")]
    verdicts = rates["verdict"][rates["verdict"] != NOT_TESTED]
    if verdicts.empty:
        return ""
    held, failed = (verdicts == HOLDS).sum(), (verdicts == FAILS).sum()
    return (
        f"Of its {len(verdicts)} error rates, {held} are ones that the protocol gives, and "
        f"{failed} are lower than it gives. "
    )


def _table_answer(rows: pd.DataFrame) -> str:
    fp, fn = (_row(rows, baseline="haar", measure=rate) for rate in (_FP, _FN))
    return (
        f"Over {fp.splits} random splits, COF against Haar is {_comparison(fp)} in false "
        f"positives, and {_comparison(fn)} in false negatives."
    )


def _unseen_answer(rows: pd.DataFrame) -> str:
    sentences = []
    for protocol, part in rows.groupby("protocol", sort=False):
        fp, fn = (_row(part, baseline="haar", measure=rate) for rate in (_FP, _FN))
        repeats = "seeds on one test set" if protocol == "official" else "splits"
        sentences.append(
            f"{_PROTOCOLS[protocol]} ({fp.splits} {repeats}): COF against Haar is "
            f"{_comparison(fp)} in false positives, and {_comparison(fn)} in false negatives."
        )
    return " ".join(sentences)


def _source_answer(rows: pd.DataFrame) -> str:
    sentences = [f"Each variant changes one thing, on {rows['splits'].iloc[0]} splits."]
    for rate, errors in [(_FP, "false positives"), (_FN, "false negatives")]:
        part = rows[(rows["measure"] == rate) & (rows["method"] == "cof")]
        part = part[part["baseline"] != "haar"]
        sides = part["baseline"].map(_LABELS).groupby(part.apply(_side, axis=1), sort=False)
        found = (f"{_AGAINST[side]} {', '.join(f'“{n}”' for n in names)}" for side, names in sides)
        sentences.append(f"In {errors}, COF {'; it '.join(found)}.")
    return " ".join(sentences)


def _library_answer(rows: pd.DataFrame) -> str:
    return " ".join(
        f"Against {label}, the learnt library is {_comparison(_row(rows, baseline=name))}."
        for name, label in _LIBRARIES.items()
    )


def _linear_answer(rows: pd.DataFrame) -> str:
    hog = rows[rows["measure"] == "hog"]
    ours, plain = _row(hog, baseline="ours"), _row(hog, baseline="plain")
    reaching = hog["baseline"][hog["high"] >= KERNEL_GAIN.least].map(_LABELS)
    verdict = (
        f"The paper's figure of about 10 is within reach of: {'; '.join(reaching)}."
        if len(reaching)
        else "No baseline tried here gives the paper's 10, so the rest of the gap is unexplained."
    )
    return (
        f"For HOG it gains {with_interval(*ours[['estimate', 'low', 'high']])} points over our "
        f"linear baseline, and {with_interval(*plain[['estimate', 'low', 'high']])} over plain "
        f"LIBSVM. {verdict}"
    )


def _side(lead: pd.Series) -> str:
    if lead["low"] > 0 or lead["high"] < 0:
        return "better" if lead["low"] > 0 else "worse"
    return "alike" if lead["low"] > -MARGIN and lead["high"] < MARGIN else "undecided"


def _comparison(lead: pd.Series) -> str:
    """A paired lead in words."""
    side, (estimate, low, high) = _side(lead), lead[["estimate", "low", "high"]]
    if side == "worse":
        estimate, low, high = -estimate, -high, -low
    joint = " by" if side in ("better", "worse") else ", at"
    return f"{side}{joint} {with_interval(estimate, low, high, ' points')}"


def _row(rows: pd.DataFrame, **wanted: Any) -> pd.Series:
    return rows[(rows[list(wanted)] == pd.Series(wanted)).all(axis=1)].iloc[0]


def _wide(rows: pd.DataFrame) -> pd.DataFrame:
    """A line for each comparison, and a column for each measure."""
    lines: dict[str, dict[str, str]] = {}
    for row in rows.itertuples():
        name = _LABELS[row.method]
        if row.question == "library" and row.baseline:
            name = f"Lead over {_LIBRARIES[row.baseline]}"
        elif row.baseline:
            name = f"{name}: lead over {_LABELS[row.baseline]}"
        if row.protocol in _PROTOCOLS:
            name = f"{_PROTOCOLS[row.protocol]}, {name}"
        cell = with_interval(row.estimate, row.low, row.high)
        lines.setdefault(name, {"": name})[_LABELS[row.measure]] = cell
    return pd.DataFrame(list(lines.values()))
