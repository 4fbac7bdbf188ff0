"""From the jobs' rows to the published tables."""

import json
import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from edgewise.evaluation.metrics import confusion_counts

ACCURACY_COLUMNS = ["descriptor", "kernel", "train_per_class", "split", "accuracy"]
ERROR_COLUMNS = ["protocol", "features", "rounds", "split", "fp_at_tp99", "fn_at_tn99", "auc"]

_MARKUP = re.compile(r"[<>&*`$\[\]\\~|\n]|\b_|_\b")


def read_results(files: Iterable[str | Path], splits: int | None = None) -> pd.DataFrame:
    """The rows of the first `splits`, sorted by their keys, with names in order of appearance."""
    rows = pd.DataFrame([row for file in files for row in json.loads(Path(file).read_text())])
    if splits:
        rows = rows[rows["split"] < splits]
    if "kernel" in rows:
        # A descriptor that learns may give negative values, and lose a kernel, on some splits only.
        counts = rows.groupby(["descriptor", "kernel"])["split"].transform("size")
        rows = rows[counts == counts.groupby(rows["descriptor"]).transform("max")]
    return rows.sort_values(
        _columns(rows)[:4],
        key=lambda column: column if column.dtype.kind == "i" else pd.factorize(column)[0],
        ignore_index=True,
    )


def sweep_rows(
    setting: str, results: Sequence[tuple[object, Sequence[str]]], splits: int
) -> pd.DataFrame:
    """The usual table for each value of a setting, with that value in the first column."""
    rows = pd.concat(
        read_results(files, splits).assign(**{setting: value}) for value, files in results
    )
    return rows[[setting, *_columns(rows)]]


def pooled_confusion(rows: pd.DataFrame, classes: int) -> np.ndarray:
    """Counts over all splits, for the last method and kernel at the largest training size."""
    keys = ACCURACY_COLUMNS[:3]
    last = rows[(rows[keys] == rows[keys].iloc[-1]).all(axis=1)]
    true, predicted = (np.concatenate(list(last[name])) for name in ("true", "predicted"))
    return confusion_counts(true, predicted, classes)


def write_table(rows: pd.DataFrame, path: str | Path) -> None:
    rows.round(5).to_csv(path, index=False, lineterminator="\n")


def add_notes(notes: Iterable[str], summary: str | Path) -> None:
    """Put these below a Markdown summary, and into the job's log. Class names stay plain text."""
    with Path(summary).open("a", encoding="utf-8") as file:
        for note in notes:
            logging.getLogger("edgewise").warning(note)
            file.write(f"\n{_MARKUP.sub(lambda found: f'&#{ord(found[0])};', note)}\n")


def _columns(rows: pd.DataFrame) -> list[str]:
    return ACCURACY_COLUMNS if "accuracy" in rows else ERROR_COLUMNS
