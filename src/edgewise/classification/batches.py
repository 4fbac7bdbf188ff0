"""Ridge regression on any number of rows in bounded memory, a batch of them at a time.

Each batch is solved exactly for what the others leave unexplained (block Gauss-Seidel on the dual
problem). So one batch is the exact solution, and more take time in proportion to their number.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, NamedTuple, Self

import numpy as np

from edgewise.runtime.threads import blocks
from edgewise.svm.distances import inner_products

_COLUMNS = 4096  # Unpacked at a time.


class Batch(NamedTuple):
    """Rows at a byte a value."""

    codes: np.ndarray  # int8 (rows, columns)
    steps: np.ndarray  # float32 (rows, blocks)

    @classmethod
    def packed(cls, parts: Iterable[np.ndarray], count: int, columns: Sequence[slice]) -> Self:
        """From `count` rows in all. Only these blocks of columns are kept."""
        batch = cls(
            np.zeros((count, max(block.stop for block in columns)), np.int8),
            np.empty((count, len(columns)), np.float32),
        )
        start = 0
        for rows in parts:
            here = slice(start, start := start + len(rows))
            for number, block in enumerate(columns):
                steps = np.abs(rows[:, block]).max(axis=1, keepdims=True) / 127 + 1e-20
                batch.codes[here, block] = np.rint(rows[:, block] / steps)
                batch.steps[here, number] = steps[:, 0]
        return batch

    def of(self, chosen: np.ndarray) -> "Batch":
        return Batch(self.codes[chosen], self.steps[chosen])


class Features:
    """Unpacks batches, as departures from the mean of some first rows."""

    def __init__(self, first: Batch, columns: Sequence[slice], threads: int) -> None:
        self.columns, self.threads = columns, threads
        self.mean = np.zeros(first.codes.shape[1], np.float32)
        self.variances = np.zeros(len(columns))
        for number in range(len(columns)):
            for where, values in self._pieces(first, number):
                self.mean[where] = values.mean(axis=0)
                values -= self.mean[where]
                self.variances[number] += np.einsum("ij,ij->i", values, values).mean()

    def gram(self, batch: Batch, number: int) -> np.ndarray:
        """One block's inner products."""
        gram = np.zeros((len(batch.codes),) * 2, np.float32)
        for _, values in self._pieces(batch, number):
            gram += inner_products(values, None, self.threads)
        return gram

    def scores(self, batch: Batch, weights: np.ndarray, used: np.ndarray) -> np.ndarray:
        """(rows, classes), from (classes, columns) weights on the `used` blocks."""
        scores = np.zeros((len(batch.codes), len(weights)), np.float32)
        for number in np.flatnonzero(used).tolist():
            for where, values in self._pieces(batch, number):
                scores += inner_products(values, weights[:, where], self.threads)
        return scores

    def add(
        self, weights: np.ndarray, batch: Batch, coefficients: np.ndarray, factors: np.ndarray
    ) -> None:
        """Add the rows to `weights`, times (rows, classes) coefficients and the blocks' factors."""
        for number in np.flatnonzero(factors).tolist():
            scaled = coefficients.T * np.float32(factors[number])
            for where, values in self._pieces(batch, number):
                weights[:, where] += inner_products(scaled, values.T, self.threads)

    def _pieces(self, batch: Batch, number: int) -> Iterator[tuple[slice, np.ndarray]]:
        block = self.columns[number]
        for piece in blocks(block.stop - block.start, _COLUMNS):
            where = slice(block.start + piece.start, block.start + piece.stop)
            values = batch.codes[:, where].astype(np.float32)
            values *= batch.steps[:, number, np.newaxis]
            values -= self.mean[where]
            yield where, values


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
