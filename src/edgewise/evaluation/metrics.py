"""How well predictions agree with the truth."""

import numpy as np


def confusion_counts(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """counts[i, j] images of class i were labelled j."""
    pairs = truth * classes + predicted
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes).astype(np.int32)


def mean_class_accuracy(counts: np.ndarray) -> float:
    """From 0 to 1, over the classes that have images; NaN if none has."""
    totals = counts.sum(axis=1)
    tested = totals > 0
    return float(np.mean(counts.diagonal()[tested] / totals[tested])) if tested.any() else np.nan
