"""Ridge regression on any number of rows in bounded memory, a batch of them at a time.

Each batch is solved exactly for what the others leave unexplained (block Gauss-Seidel on the dual
problem). So one batch is the exact solution, and more take time in proportion to their number.
"""

from collections.abc import Iterator
from typing import IO

import numpy as np

from edgewise.classification.batches import Batch, Features


class Solver:
    """`weights` and `intercepts` apply to centred rows."""

    def __init__(
        self, features: Features, factors: np.ndarray, classes: int, file: IO[bytes] | None
    ) -> None:
        """The kernel sums the blocks' inner products times `factors`. `refine` needs the file."""
        self.features, self.factors, self._file = features, factors, file
        self.weights = np.zeros((classes, len(features.mean)), np.float32)
        self.intercepts = np.zeros(classes, np.float32)
        self._stored = 0

    def take(
        self, batch: Batch, inverse: np.ndarray, ridges: np.ndarray, targets: np.ndarray
    ) -> np.ndarray:
        """Fit a new batch, given the `inverse_of` its kernel and ridges. Returns coefficients."""
        coefficients = self._fit(batch, inverse, targets)
        if self._file:
            for array in *batch, inverse, ridges.astype(np.float32), targets, coefficients:
                np.save(self._file, array)
        self._stored += 1
        return coefficients

    def refine(self, passes: int) -> Iterator[None]:
        """Go over the stored batches again, yielding after each.

        The result is the mean over the last pass, since each step favours its own batch.
        """
        assert self._file is not None
        for remaining in reversed(range(passes)):
            self._file.seek(0)
            mean = None if remaining else (self.weights.copy(), self.intercepts.copy())
            for number in range(self._stored):
                codes, steps, inverse, ridges, targets = (np.load(self._file) for _ in range(5))
                place, coefficients = self._file.tell(), np.load(self._file)
                wanted = targets - ridges[:, np.newaxis] * coefficients
                coefficients += self._fit(Batch(codes, steps), inverse, wanted)
                self._file.seek(place)
                np.save(self._file, coefficients)
                for average, now in zip(mean or (), (self.weights, self.intercepts), strict=False):
                    average *= number
                    average += now
                    average /= number + 1
                del codes, inverse
                yield
            if mean:
                self.weights, self.intercepts = mean

    def _fit(self, batch: Batch, inverse: np.ndarray, targets: np.ndarray) -> np.ndarray:
        if self._stored:
            targets = targets - self.features.scores(batch, self.weights, self.factors)
        coefficients = inverse @ (targets - self.intercepts)
        self.features.add(self.weights, batch, coefficients, self.factors)
        self.intercepts += coefficients.sum(axis=0)
        return coefficients
