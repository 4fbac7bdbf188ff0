"""From the jobs' rows to the published tables."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from edgewise.evaluation.metrics import confusion_counts

ACCURACY_COLUMNS = ["descriptor", "kernel", "train_per_class", "split", "accuracy"]
ERROR_COLUMNS = ["protocol", "features", "rounds", "split", "fp_at_tp99", "fn_at_tn99", "auc"]


def read_results(files: Iterable[str | Path]) -> pd.DataFrame:
    """All rows, sorted by their keys, with names in the order that they first appear."""
    rows = pd.DataFrame([row for file in files for row in json.loads(Path(file).read_text())])
    return rows.sort_values(
        _columns(rows)[:4],
        key=lambda column: column if column.dtype.kind == "i" else pd.factorize(column)[0],
        ignore_index=True,
    )


def sweep_rows(setting: str, results: Sequence[tuple[object, Sequence[str]]]) -> pd.DataFrame:
    """The usual table for each value of a setting, with that value in the first column."""
    rows = pd.concat(read_results(files).assign(**{setting: value}) for value, files in results)
    return rows[[setting, *_columns(rows)]]


def pooled_confusion(rows: pd.DataFrame, classes: int) -> np.ndarray:
    """Counts over all splits, for the last method and kernel at the largest training size."""
    keys = ACCURACY_COLUMNS[:3]
    last = rows[(rows[keys] == rows[keys].iloc[-1]).all(axis=1)]
    true, predicted = (np.concatenate(list(last[name])) for name in ("true", "predicted"))
    return confusion_counts(true, predicted, classes)


def write_table(rows: pd.DataFrame, path: str | Path) -> None:
    rows.round(5).to_csv(path, index=False, lineterminator="\n")


def _columns(rows: pd.DataFrame) -> list[str]:
    return ACCURACY_COLUMNS if "accuracy" in rows else ERROR_COLUMNS
