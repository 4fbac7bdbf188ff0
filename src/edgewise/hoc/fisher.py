"""Fisher vectors: how the points in each region of an image depart from a vocabulary's words."""

import math

import numpy as np

from edgewise.hoc.neighbourhoods import embed, neighbourhoods, product
from edgewise.hoc.vocabulary import Codebook
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

SHARPNESS = 10.0  # A point's two nearest words share it in the ratio of exp(-5 distance^2).
BURST_POWER = 0.7  # Each word's block is divided by its norm to this power.


class Moments:
    """Running sums for each grid region and word: of weights, of residuals and of their squares."""

    def __init__(self, book: Codebook, grid: int) -> None:
        self._book, self._columns = book, np.ascontiguousarray(book.words.T)
        count, dimensions = book.words.shape
        self._masses = np.zeros((grid, grid, count), np.float32)
        self._sums = np.zeros((grid * grid, count, 2, dimensions), np.float32)

    def add(self, cells: np.ndarray, stride: int) -> None:
        """Share each neighbourhood between its two nearest words and, bilinearly, four regions."""
        book = self._book
        if book.reduction is not None:
            cells = product(cells.reshape(-1), book.reduction).reshape(*cells.shape[:2], -1)
        learnt = book.projection, book.origin, book.words, self._columns
        _add(cells, book.side, stride, book.faint, *learnt, self._masses, self._sums)

    def gradients(self) -> np.ndarray:
        """(region, word, mean or variance, dimension), the whole image being region 0."""
        return _gradients(
            self._masses.reshape(-1, len(self._book.words)), self._sums, self._book.variances
        )


def normalised(gradients: np.ndarray, whole_weight: float) -> np.ndarray:
    """(region, values) of norm 1, or zeros, in which no repeated texture or busy region dominates.

    The norm of region 0 is `whole_weight` times that of all the others together.
    """
    return _normalised(
        np.ascontiguousarray(gradients).reshape(*gradients.shape[:2], -1), float(whole_weight)
    )


@compiled()
def _normalised(blocks: np.ndarray, whole_weight: float) -> np.ndarray:
    regions, words, width = blocks.shape
    scales, weights = np.empty((regions, words)), np.empty(regions)
    total = 1e-30
    for region in range(regions):
        square = 0.0
        for word in range(words):
            at, squares = (region * words + word) * width, simd.splat(0)
            for k in range(at, at + width, simd.LANES):
                squares = simd.fma(simd.load(blocks, k), simd.load(blocks, k), squares)
            scales[region, word] = (simd.total(squares) + 1e-12) ** (-BURST_POWER / 2)
            square += simd.total(squares) * scales[region, word] ** 2
        share = 0.0 if square == 0 else 1 / (regions - 1) if region else whole_weight**2
        weights[region] = share / (square + 1e-30)
        total += share
    out = np.empty((regions, words * width), np.float32)
    for region in range(regions):
        for word in range(words):
            at = (region * words + word) * width
            scale = scales[region, word] * math.sqrt(weights[region] / total)
            for k in range(at, at + width, simd.LANES):
                simd.store(out, k, simd.load(blocks, k) * scale)
    return out


@compiled()
def _gradients(masses: np.ndarray, sums: np.ndarray, variances: np.ndarray) -> np.ndarray:
    regions, words, _, dimensions = sums.shape
    out = np.zeros((1 + regions, words, 2, dimensions), np.float32)
    for region in range(regions):
        for word in range(words):
            for k in range(0, dimensions, simd.LANES):
                whole = 2 * word * dimensions + k
                at = region * 2 * variances.size + whole
                variance = simd.load(variances, word * dimensions + k)
                first = simd.load(sums, at) / simd.sqrt(variance)
                second = simd.load(sums, at + dimensions) / variance - masses[region, word]
                for step, term in (0, first), (dimensions, second * math.sqrt(0.5)):
                    simd.store(out, 2 * variances.size + at + step, term)
                    simd.store(out, whole + step, simd.load(out, whole + step) + term)
    return out


@compiled()
def _add(
    cells: np.ndarray,
    side: int,
    stride: int,
    faint: float,
    projection: np.ndarray,
    origin: np.ndarray,
    words: np.ndarray,
    columns: np.ndarray,
    masses: np.ndarray,
    sums: np.ndarray,
) -> None:
    # One kernel for all these steps: threads would queue for the GIL between them.
    found = neighbourhoods(cells, side, stride)
    points = embed(found, projection, origin)
    nearest, shares = _two_nearest(product(points.reshape(-1), columns), words)
    grid, width = len(masses), points.shape[1]
    for i in range(len(points)):
        strength = np.float32(found.contrasts[i] / (found.contrasts[i] + faint + 1e-12))
        x = min(max(found.places[i, 0] * grid - 0.5, 0), grid - 1)
        y = min(max(found.places[i, 1] * grid - 0.5, 0), grid - 1)
        for row in range(int(y), math.ceil(y) + 1):
            for column in range(int(x), math.ceil(x) + 1):
                here = np.float32((1 - abs(y - row)) * (1 - abs(x - column))) * strength
                for rank in range(2):
                    word, weight = nearest[i, rank], here * shares[i, rank]
                    block = (row * grid + column) * len(words) + word
                    masses.flat[np.uint64(block)] += weight
                    for k in range(0, width, simd.LANES):
                        point = simd.load(points, i * width + k)
                        residual = point - simd.load(words, word * width + k)
                        weighted, at = residual * weight, 2 * block * width + k
                        simd.store(sums, at, simd.load(sums, at) + weighted)
                        squares = simd.fma(weighted, residual, simd.load(sums, at + width))
                        simd.store(sums, at + width, squares)


@compiled(inline="always")
def _two_nearest(products: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's two nearest of at most 256 words, and their shares."""
    count = len(products)
    half_squares = np.zeros(len(words), np.float32)
    for word in range(len(words)):
        for value in words[word]:
            half_squares[word] += value * value / 2
    nearest, shares = np.empty((count, 2), np.int64), np.empty((count, 2), np.float32)
    # Closeness in the high bits and the word in the low ones: a plain maximum finds both.
    keys, unit = np.empty(len(words), np.int32), np.float32(2**21)
    for i in range(count):
        first = second = np.int32(-(2**31))
        for word in range(len(words)):
            keys[word] = np.int32((products[i, word] - half_squares[word]) * unit) << 8 | word
        for word in range(len(words)):
            second = max(second, min(first, keys[word]))
            first = max(first, keys[word])
        odds = math.exp(np.float32((second >> 8) - (first >> 8)) * np.float32(SHARPNESS / unit))
        nearest[i, 0], nearest[i, 1] = first & 255, second & 255
        shares[i, 0], shares[i, 1] = 1 / (1 + odds), odds / (1 + odds)
    return nearest, shares
