"""Training on the whole kernel matrix, with LIBSVM."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np

from edgewise.classification.scorers import (
    KernelScorer,
    Landmarks,
    LinearScorer,
    Scorer,
    unit_blocks,
)
from edgewise.svm.distances import inner_products
from edgewise.svm.gram import combine, pairwise, submatrix, training_scales
from edgewise.svm.machines import Machines
from edgewise.svm.one_vs_rest import fit_one_vs_rest

MAX_ROWS = 10_000
MAX_BYTES = 4 * 10**9


def row_limit(sizes: Sequence[int]) -> int:
    """The most rows of these descriptors that we hold in memory along with their kernel."""
    return min(MAX_ROWS, MAX_BYTES // (4 * sum(sizes)))


class KernelMatrix:
    """The kernel between `count` rows, computed once for any number of fits on some of them."""

    def __init__(
        self,
        batches: Iterable[np.ndarray],
        count: int,
        sizes: Sequence[int],
        kernel: str,
        threads: int = 1,
    ) -> None:
        self.sizes, self.kernel, self.threads = list(sizes), kernel, threads
        self.blocks = [np.empty((count, size), np.float32) for size in sizes]
        start = 0
        for batch in batches:
            for block, rows in zip(self.blocks, unit_blocks(batch, sizes, kernel), strict=True):
                block[start : start + len(batch)] = rows
            start += len(batch)
        if count > 2000:  # Long enough a pause to explain.
            logging.getLogger("edgewise").info("Comparing all pairs of %s rows.", f"{count:,}")
        matrices = [pairwise(block, None, kernel, threads) for block in self.blocks]
        self.scales = training_scales(matrices, kernel)
        self.gram = combine(matrices, self.scales, kernel, in_place=True)

    def held_out_scores(
        self, train: np.ndarray, labels: np.ndarray, test: np.ndarray, C: float
    ) -> np.ndarray:
        """The scores of the rows `test`, after fitting the rows `train`, which have `labels`."""
        machines = fit_one_vs_rest(
            submatrix(self.gram, train, train), labels, C, self.threads, True
        )
        return machines.decision(submatrix(self.gram, test, train), self.threads)

    def fit(self, labels: np.ndarray, C: float, balanced: bool = True) -> Scorer:
        """On all the rows."""
        machines = fit_one_vs_rest(self.gram, labels, C, self.threads, balanced)
        coefficients = machines.coefficients
        if self.kernel == "linear":
            coefficients = coefficients / len(self.blocks) ** 0.5
            weights = [inner_products(coefficients.T, b.T, self.threads) for b in self.blocks]
            return LinearScorer(self.sizes, np.hstack(weights), machines.intercepts)
        support = coefficients.any(axis=1)
        landmarks = Landmarks([block[support] for block in self.blocks], self.scales)
        return KernelScorer(landmarks, Machines(coefficients[support], machines.intercepts))
