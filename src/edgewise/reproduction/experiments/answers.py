"""From the control experiments' rows to an estimate, with intervals, for each question."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from edgewise.evaluation.statistics import crossed_estimate, rate_estimate
from edgewise.reproduction.experiments.claims import kernel_gains
from edgewise.reproduction.experiments.published import CALTECH_ACCURACY, CBCL_ERRORS, CBCL_ROUNDS
from edgewise.reproduction.experiments.results import ERROR_COLUMNS

Row = dict[str, Any]


def read_rows(files: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame([row for file in files for row in json.loads(Path(file).read_text())])


def control_tables(
    faces: pd.DataFrame, libraries: pd.DataFrame, baselines: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Each split's row of every control experiment, by the name of its table."""
    faces = faces[ERROR_COLUMNS]
    is_random, is_variant = faces["protocol"] == "paper", ~faces["features"].isin(["haar", "cof"])
    return {
        "cbcl_evidence": faces[is_random & ~is_variant],
        "cbcl_unseen": faces[~is_random],
        "cbcl_variants": faces[is_variant],
        "library_evidence": libraries.drop(columns="test_to_train"),
        "linear_evidence": baselines,
    }


def answers_table(
    faces: pd.DataFrame, libraries: pd.DataFrame, accuracy: pd.DataFrame, baselines: pd.DataFrame
) -> pd.DataFrame:
    """A row is a `method`'s own figure or, with a `baseline`, its paired lead over that.

    `low` and `high` bound it on these data, and `general_low` and `general_high` on new data.
    """
    rows = [*_face_answers(faces), *_library_answers(libraries)]
    for descriptor in CALTECH_ACCURACY:
        ratio = accuracy.groupby("train_per_class")["test_to_train"].mean().mean()
        for name, gains in kernel_gains(accuracy, baselines, descriptor).items():
            rows.append(_answer("linear", "paper", "rbf-chi2", name, descriptor, gains, ratio))
    return pd.DataFrame(rows)


def _face_answers(rows: pd.DataFrame) -> Iterator[Row]:
    rounds = CBCL_ROUNDS[-1] if CBCL_ROUNDS[-1] in set(rows["rounds"]) else rows["rounds"].max()
    for protocol, part in rows[rows["rounds"] == rounds].groupby("protocol", sort=False):
        # The official split has one test set, which says nothing about another.
        ratio = np.nan if protocol == "official" else part["test_to_train"].mean()
        question = "table" if protocol == "paper" else "unseen"
        for rate in CBCL_ERRORS:
            errors = part.pivot(index="split", columns="features", values=rate)
            for name in ("haar", "cof"):
                yield _answer(question, protocol, name, "", rate, errors[name], ratio)
            lead = errors["haar"] - errors["cof"]
            yield _answer(question, protocol, "cof", "haar", rate, lead, ratio)
            variants = [name for name in part["features"].unique() if name not in ("haar", "cof")]
            pairs = [(name, "haar") for name in ["cof", *variants] if variants]
            shared = errors.dropna()
            for name, other in [*pairs, *(("cof", name) for name in variants)]:
                lead = shared[other] - shared[name]
                yield _answer("source", protocol, name, other, rate, lead, ratio)


def _library_answers(rows: pd.DataFrame) -> Iterator[Row]:
    ratio = rows["test_to_train"].mean()
    tables = {
        name: part.pivot(index="draw", columns="split", values="accuracy").to_numpy()
        for name, part in rows.groupby("library", sort=False)
    }
    for name, table in tables.items():
        yield _answer("library", "paper", name, "", "accuracy", table, ratio)
    for name, table in tables.items():
        if name != "learnt":
            lead = tables["learnt"] - table
            yield _answer("library", "paper", "learnt", name, "accuracy", lead, ratio)


def _answer(
    question: str,
    protocol: str,
    method: str,
    baseline: str,
    measure: str,
    values: Any,
    ratio: float,
) -> Row:
    """`values` has one for each split, or a row of those for each random draw."""
    table = np.atleast_2d(values)
    if baseline or len(table) > 1:
        here, general = (crossed_estimate(table, added) for added in (0, ratio))
    else:
        here, general = (rate_estimate(table[0], added) for added in (0, ratio))
    ends = np.clip([*here[1:3], *general[1:3]], -100 if baseline else 0, 100)
    return {
        "question": question,
        "protocol": protocol,
        "method": method,
        "baseline": baseline,
        "measure": measure,
        "splits": table.shape[1],
        "estimate": here.mean,
        **dict(zip(("low", "high", "general_low", "general_high"), ends, strict=True)),
    }
