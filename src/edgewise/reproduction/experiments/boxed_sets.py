"""Train and score a detector on a user's boxed data set."""

from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from edgewise.detection.annotations import Annotations, read_splits
from edgewise.detection.loading import Survey
from edgewise.detection.validation import HELD_OUT_SHARE
from edgewise.errors import InputError
from edgewise.evaluation.groups import find_groups
from edgewise.evaluation.splits import hold_out


def training_and_test(
    source: Path, seed: int, threads: int, skip_unreadable: bool
) -> tuple[Annotations, Annotations]:
    """The data set's own splits, or else a fifth of its images held out, with their near copies."""
    whole, test = read_splits(source, threads=threads, skip_unreadable=skip_unreadable)
    if test is not None:
        return whole, test
    groups = find_groups(Survey.of(whole.paths, threads).signatures, None, whole.paths, threads)
    counts = np.array([[(some == name).sum() for name in whole.classes] for some in whole.labels])
    held = hold_out(counts, groups, HELD_OUT_SHARE, np.random.default_rng(seed))
    if not counts[held].any():
        raise InputError(
            f"{source} has no test split, and its images are too few or too alike to hold any out. "
            "Arrange them in `train` and `test`."
        )
    return _chosen(whole, ~held), _chosen(whole, held)


def class_table(report: dict[str, Any]) -> pd.DataFrame:
    """A row for each class of an assessment's report and, of several, one for all together."""
    rows = [{"class": name, **own} for name, own in report["classes"].items()]
    if len(rows) > 1:
        rows.append({key: report.get(key, "all classes") for key in rows[0]})
    return pd.DataFrame(rows)


def _chosen(whole: Annotations, mask: np.ndarray) -> Annotations:
    fields = {name: values for name, values in whole._asdict().items() if name != "classes"}
    return whole._replace(**{name: list(compress(values, mask)) for name, values in fields.items()})
