"""How well predictions agree with the truth."""

import numpy as np

_Z = 1.96
# In cross-validation two alike images each decide the other's prediction, which up to doubles the
# variance. docs/held-out.md has the simulation.
_FOLD_INFLATION = 1.6


def confusion_counts(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """counts[i, j] images of class i were labelled j."""
    pairs = truth * classes + predicted
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes).astype(np.int32)


def mean_class_accuracy(counts: np.ndarray) -> float:
    """From 0 to 1, over the classes that have images; NaN if none has."""
    totals = counts.sum(axis=1)
    tested = totals > 0
    return float(np.mean(counts.diagonal()[tested] / totals[tested])) if tested.any() else np.nan


def accuracy_interval(
    truth: np.ndarray,
    predicted: np.ndarray,
    groups: np.ndarray | None = None,
    cross_validated: bool = False,
) -> tuple[float, float]:
    """A 95% interval for the mean per-class accuracy, from 0 to 1; all of that with no images.

    It is Wilson's interval at an effective number of trials, in which a group of related images
    counts once, and a small class limits what is known however large the others are.
    Set `cross_validated` if each image also trained the models that predicted the others.
    """
    if not len(truth):
        return 0.0, 1.0
    right = np.asarray(truth) == np.asarray(predicted)
    _, label, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    group = np.arange(len(right)) if groups is None else np.unique(groups, return_inverse=True)[1]
    weights = 1 / (len(sizes) * sizes[label])
    recalls = np.bincount(label, right) / sizes
    accuracy = recalls.mean()
    trials = 1 / np.square(np.bincount(group, weights)).sum()  # Kish's effective sample size.
    # Errors that gather in the small classes vary more than that many trials would.
    variance = np.square(np.bincount(group, weights * (right - recalls[label]))).sum()
    if variance > 0:
        trials = min(trials, accuracy * (1 - accuracy) / variance)
    pull = _Z**2 / trials * (_FOLD_INFLATION if cross_validated else 1)
    centre = accuracy + pull / 2
    margin = np.sqrt(pull * accuracy * (1 - accuracy) + pull**2 / 4)
    low, high = (centre - margin) / (1 + pull), (centre + margin) / (1 + pull)
    return float(np.clip(low, 0, accuracy)), float(np.clip(high, accuracy, 1))
