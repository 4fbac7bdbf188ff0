"""What lies behind the rates: each test image's prediction, and the points of the ROC curves."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from edgewise.evaluation.rates import ROC_RATES
from edgewise.io.tables import safe_cell
from edgewise.reproduction.datasets.index import ImageIndex


def roc_points(rows: pd.DataFrame) -> pd.DataFrame:
    """Each split's curve at the most rounds, in percent."""
    keys = ["protocol", "features", "rounds", "split"]
    longest = rows[rows["rounds"] == rows["rounds"].max()]
    curves = longest[keys].assign(tp=[100 * ROC_RATES] * len(longest), fp=longest["roc"])
    return curves.explode(["tp", "fp"]).astype({"tp": float, "fp": float})


def patch_scores(results: Iterable[str], splits: int) -> pd.DataFrame:
    """A row for each split's test patch, with a column of scores for each kind of feature.

    `results` are the jobs' files, METHOD/PROTOCOL/splits-START-STOP.json. A patch is known by its
    place in the data set, and a score above 0 calls it positive.
    """
    tables: dict[tuple[str, int], dict[str, np.ndarray]] = {}
    for file in map(Path, results):
        start, stop = map(int, file.stem.split("-")[1:])
        for number in range(start, min(stop, splits)):
            with np.load(file.with_suffix("") / f"split-{number}.npz") as found:
                columns = {"patch": found["patch"], "positive": found["positive"].astype(int)}
                columns[file.parents[1].name.split("-")[0]] = found["score"]
            tables.setdefault((file.parent.name, number), {}).update(columns)
    return pd.concat(
        pd.DataFrame({"protocol": protocol, "split": number} | columns)
        for (protocol, number), columns in tables.items()
    )


def write_predictions(rows: pd.DataFrame, index: ImageIndex, path: str) -> None:
    """A row for each split's test image at the largest training size.

    Each method and kernel has a column of the classes that it predicted.
    """
    largest = rows[rows["train_per_class"] == rows["train_per_class"].max()]
    root = Path(os.path.commonpath(index.paths))
    images = np.array([safe_cell(image.relative_to(root)) for image in index.paths], object)
    classes = np.array([safe_cell(name) for name in index.classes], object)
    tables = []
    for split, part in largest.groupby("split"):
        first, methods = part.iloc[0], part["descriptor"] + " " + part["kernel"]
        columns = {"split": split, "image": images[first["test"]], "true": classes[first["true"]]}
        predicted = dict(zip(methods, classes[list(part["predicted"])], strict=True))
        tables.append(pd.DataFrame(columns | predicted))
    pd.concat(tables).to_csv(path, index=False, lineterminator="\n", errors="surrogateescape")
