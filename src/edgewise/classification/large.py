"""Training in linear time and bounded memory, for sets whose kernel matrix would not fit.

Each row goes through an explicit feature map: Nystroem's for the RBF chi-squared kernel, and none
for the linear one. scikit-learn then fits one-versus-rest logistic regression in minibatches.
"""

import logging
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight

from edgewise.classification.exact import KernelMatrix
from edgewise.classification.scorers import (
    KernelScorer,
    Landmarks,
    LinearScorer,
    Scorer,
    unit_rows,
)
from edgewise.classification.spool import Spool, spool_file
from edgewise.runtime.progress import progress
from edgewise.runtime.threads import one_blas_thread
from edgewise.svm.distances import inner_products
from edgewise.svm.machines import Machines

LANDMARKS = 4096
BATCH = 256
EPOCHS = 6
FINAL_EPOCHS = 3  # With the held-out rows put back.
STEP = 2.0  # Adam's, over the root of the number of features, so that it suits any length.

Rows = Callable[[np.ndarray], Iterable[np.ndarray]]
"""Gives the rows with these numbers, in batches."""


def fit_large(
    rows: Rows,
    labels: np.ndarray,
    held_out: np.ndarray,
    sizes: Sequence[int],
    kernel: str,
    random: np.random.Generator,
    threads: int = 1,
    balanced: bool = True,
) -> tuple[Scorer, np.ndarray]:
    """A scorer fitted on all rows, and the scores that the `held_out` mask's had before joining."""
    everything, train = np.arange(len(labels)), np.flatnonzero(~held_out)
    weights = compute_sample_weight("balanced" if balanced else None, labels)
    feature_map: _Unmapped | _Nystroem
    if kernel == "linear":
        feature_map = _Unmapped(sizes)
    else:
        odds = weights[train] / weights[train].sum()
        chosen = random.choice(train, min(LANDMARKS, len(train)), replace=False, p=odds)
        feature_map = _Nystroem(KernelMatrix(rows(chosen), len(chosen), sizes, kernel, threads))
    with spool_file(len(labels) * feature_map.width) as file:
        spool, total = Spool(file, feature_map.width), np.zeros(feature_map.width)
        for batch in rows(everything):
            features = feature_map.apply(batch, threads)
            spool.append(features)
            total += features.sum(axis=0)
        logging.getLogger("edgewise").info("Fitting a linear model.")
        regression = _Regression(spool, (total / len(labels)).astype(np.float32), labels, weights)
        regression.fit(train, EPOCHS, random)
        scores = regression.scores(np.flatnonzero(held_out))
        regression.fit(everything, FINAL_EPOCHS, random)
    return feature_map.scorer(*regression.solution()), scores


class _Unmapped:
    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes, self.width = list(sizes), sum(sizes)

    def apply(self, rows: np.ndarray, threads: int) -> np.ndarray:
        return unit_rows(rows, self.sizes)

    def scorer(self, weights: np.ndarray, intercepts: np.ndarray) -> Scorer:
        return LinearScorer(self.sizes, weights, intercepts)


class _Nystroem:
    """Coordinates along the principal axes of the landmarks' kernel."""

    def __init__(self, landmarks: KernelMatrix) -> None:
        self.landmarks = Landmarks(landmarks.blocks, landmarks.scales)
        with one_blas_thread():
            values, vectors = np.linalg.eigh(landmarks.gram)
        kept = values > 1e-6 * values[-1]  # The others are rounding error.
        self.axes = np.ascontiguousarray((vectors[:, kept] / np.sqrt(values[kept])).T)
        self.width = len(self.axes)

    def apply(self, rows: np.ndarray, threads: int) -> np.ndarray:
        return inner_products(self.landmarks.kernel(rows, threads), self.axes, threads)

    def scorer(self, weights: np.ndarray, intercepts: np.ndarray) -> Scorer:
        coefficients = inner_products(self.axes.T, weights)
        return KernelScorer(self.landmarks, Machines(coefficients, intercepts))


class _Regression:
    """A perceptron with no hidden layer: the one minibatch solver that fits all classes at once."""

    def __init__(
        self, spool: Spool, mean: np.ndarray, labels: np.ndarray, weights: np.ndarray
    ) -> None:
        self.spool, self.mean, self.labels, self.weights = spool, mean, labels, weights
        shares = np.bincount(labels, weights) / weights.sum()
        self.targets = np.eye(len(shares), dtype=bool)
        step = STEP / len(mean) ** 0.5
        self.model = MLPClassifier(
            (), alpha=0, learning_rate_init=step, shuffle=False, random_state=0
        )
        # A step on zeros makes the weights. The intercepts would take thousands to get here.
        zeros = np.zeros((1, len(mean)), np.float32)
        self.model.partial_fit(zeros, self.targets[:1], classes=np.arange(len(shares)))
        self.model.intercepts_[0][:] = np.log(shares / (1 - shares))

    def fit(self, numbers: np.ndarray, epochs: int, random: np.random.Generator) -> None:
        batches = [b for _ in range(epochs) for b in _batches(random.permutation(numbers))]
        with one_blas_thread():
            for batch in progress(batches, "Fitting"):
                features = self.spool.read(batch)
                features -= self.mean
                self.model.set_params(batch_size=len(batch))
                self.model.partial_fit(
                    features, self.targets[self.labels[batch]], self.weights[batch]
                )

    def scores(self, numbers: np.ndarray) -> np.ndarray:
        weights, intercepts = self.solution()
        scores = [inner_products(self.spool.read(b), weights) for b in _batches(numbers)]
        return np.vstack(scores) + intercepts

    def solution(self) -> tuple[np.ndarray, np.ndarray]:
        weights, intercepts = self.model.coefs_[0].T, self.model.intercepts_[0]
        return np.ascontiguousarray(weights), intercepts - (weights * self.mean).sum(axis=1)


def _batches(numbers: np.ndarray) -> list[np.ndarray]:
    return np.array_split(numbers, 1 + len(numbers) // BATCH)
