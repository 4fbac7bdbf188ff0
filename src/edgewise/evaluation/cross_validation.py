"""Cross-validate one-versus-rest machines on a ready kernel, and choose their C."""

from collections.abc import Sequence

import numpy as np

from edgewise.errors import InputError
from edgewise.evaluation.splits import held_out_folds
from edgewise.svm.gram import submatrix
from edgewise.svm.one_vs_rest import fit_one_vs_rest


def choose_c(
    gram: np.ndarray,
    labels: np.ndarray,
    candidates: Sequence[float],
    folds: int = 3,
    seed: int | Sequence[int] = 0,
    threads: int = 1,
    balanced: bool = False,
    groups: np.ndarray | None = None,
) -> float:
    """The C with the best cross-validated mean per-class accuracy; the smallest, if tied."""
    if len(candidates) == 1:
        return candidates[0]
    weights = 1 / np.bincount(labels)[labels]

    def accuracy(C: float) -> float:
        values = held_out_decisions(gram, labels, C, folds, seed, threads, balanced, groups)
        right = (values.argmax(axis=1) == labels) & ~np.isnan(values[:, 0])
        return round(weights[right].sum(), 9)

    return max(sorted(candidates), key=accuracy)


def held_out_decisions(
    gram: np.ndarray,
    labels: np.ndarray,
    C: float,
    folds: int = 3,
    seed: int | Sequence[int] = 0,
    threads: int = 1,
    balanced: bool = False,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """Each image's decision values from machines that trained on nothing of its group.

    They are NaN for an image that is in none of `held_out_folds`, such as a class's only group.
    """
    counts = np.bincount(labels)
    if counts.min() < 2:
        raise InputError("Cross-validation needs at least two training images in every class.")
    values = np.full((len(labels), len(counts)), np.nan, np.float32)
    for held in filter(np.any, held_out_folds(labels, groups, folds, np.random.default_rng(seed))):
        train, test = np.flatnonzero(~held), np.flatnonzero(held)
        fitted = fit_one_vs_rest(submatrix(gram, train, train), labels[train], C, threads, balanced)
        values[test] = fitted.decision(submatrix(gram, test, train), threads)
    return values
