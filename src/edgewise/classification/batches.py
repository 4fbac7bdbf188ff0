"""Batches of rows at a byte a value, and the products that training needs of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from edgewise.classification.codes import add_products, pack
from edgewise.runtime.threads import thread_map
from edgewise.svm.distances import by_tiles

_COLUMNS = 1024  # Unpacked at a time.
_TILE = 128  # Rows and columns of a kernel in one task.


class Batch(NamedTuple):
    """Rows at a byte a value."""

    codes: np.ndarray  # int8 (rows, columns)
    steps: np.ndarray  # float32 (rows, blocks)

    @classmethod
    def packed(cls, rows: np.ndarray, columns: Sequence[slice]) -> Self:
        """From float32 rows. Only these blocks of columns are kept."""
        codes = np.zeros((len(rows), max(block.stop for block in columns)), np.int8)
        steps = [
            [pack(row[block], coded[block]) for block in columns]
            for row, coded in zip(rows, codes, strict=True)
        ]
        return cls(codes, np.array(steps, np.float32))

    @classmethod
    def joined(cls, parts: Iterable["Batch"], count: int) -> Self:
        """Of `count` rows in all, without holding them twice."""
        start = 0
        for part in parts:
            if not start:
                whole = cls(*(np.empty((count, each.shape[1]), each.dtype) for each in part))
            here = slice(start, start := start + len(part.codes))
            whole.codes[here], whole.steps[here] = part
        return whole

    def of(self, chosen: np.ndarray) -> "Batch":
        return Batch(self.codes[chosen], self.steps[chosen])


class Features:
    """Computes with batches' rows as departures from the mean of some first rows.

    Call it with one BLAS thread.
    """

    def __init__(self, first: Batch, columns: Sequence[slice], threads: int) -> None:
        self.columns, self.threads = columns, threads
        self.mean = np.zeros(first.codes.shape[1], np.float32)
        self.variances = np.zeros(len(columns))

        def measure(number: int, where: slice, codes: np.ndarray, steps: np.ndarray) -> float:
            codes *= steps
            self.mean[where] = codes.mean(axis=0)
            codes -= self.mean[where]
            return float(np.einsum("ij,ij->i", codes, codes).mean())

        for number, variance in self._by_pieces(measure, first, np.ones(len(columns))):
            self.variances[number] += variance

    def kernels(self, batch: Batch, factors: np.ndarray) -> np.ndarray:
        """(kernels, rows, rows): the blocks' inner products, summed by each row of `factors`."""
        used, count = np.flatnonzero(factors.any(axis=0)).tolist(), len(batch.codes)
        shifts, steps = self._shifts(batch, factors.sum(axis=0)), batch.steps.T.astype(float)

        def mixed(down: slice, across: slice) -> np.ndarray:
            these, those = batch.codes[down], batch.codes[across]
            tiles = np.zeros((len(used), _TILE, _TILE))
            for tile, number in zip(tiles, used, strict=True):
                add_products(
                    these, those, self.columns[number].start, self.columns[number].stop, tile
                )
            tiles = tiles[:, : len(these), : len(those)]
            tiles *= steps[used, down, np.newaxis] * steps[used, np.newaxis, across]
            tiles -= shifts[used, down, np.newaxis] + shifts[used, np.newaxis, across]
            return np.tensordot(factors[:, used], tiles, 1)

        return by_tiles(mixed, (len(factors), count, count), _TILE, True, self.threads)

    def scores(self, batch: Batch, weights: np.ndarray, used: np.ndarray) -> np.ndarray:
        """(rows, classes), from (classes, columns) weights on the `used` blocks."""

        def score(number: int, where: slice, codes: np.ndarray, steps: np.ndarray) -> np.ndarray:
            return codes @ weights[:, where].T * steps - weights[:, where] @ self.mean[where]

        scores = np.zeros((len(batch.codes), len(weights)), np.float32)
        for _, part in self._by_pieces(score, batch, used):
            scores += part
        return scores

    def add(
        self, weights: np.ndarray, batch: Batch, coefficients: np.ndarray, factors: np.ndarray
    ) -> None:
        """Add the rows to `weights`, times (rows, classes) coefficients and the blocks' factors."""
        totals = coefficients.sum(axis=0)

        def add(number: int, where: slice, codes: np.ndarray, steps: np.ndarray) -> None:
            sums = (coefficients * steps).T @ codes - np.outer(totals, self.mean[where])
            weights[:, where] += np.float32(factors[number]) * sums

        list(self._by_pieces(add, batch, factors))

    def _shifts(self, batch: Batch, used: np.ndarray) -> np.ndarray:
        """(blocks, rows): what centring takes from an inner product, for each of its two rows."""

        def shift(number: int, where: slice, codes: np.ndarray, steps: np.ndarray) -> np.ndarray:
            mean = self.mean[where]
            return codes @ mean * steps[:, 0].astype(float) - np.square(mean, dtype=float).sum() / 2

        shifts = np.zeros((len(self.columns), len(batch.codes)))
        for number, part in self._by_pieces(shift, batch, used):
            shifts[number] += part
        return shifts

    def _by_pieces(
        self, work: Callable[..., Any], batch: Batch, used: np.ndarray
    ) -> Iterator[tuple[int, Any]]:
        """Each block's number, and the result of `work` on a few of its columns as float32."""

        def unpack(piece: tuple[int, slice]) -> tuple[int, Any]:
            number, where = piece
            codes = batch.codes[:, where].astype(np.float32)
            return number, work(number, where, codes, batch.steps[:, number, np.newaxis])

        pieces = [
            (number, slice(start, min(start + _COLUMNS, block.stop)))
            for number, block in enumerate(self.columns)
            for start in range(block.start, block.stop, _COLUMNS)
            if used[number]
        ]
        return thread_map(unpack, pieces, min(self.threads, 8))  # Waiting results are large.
