"""Layer 3's input: small grids of cells, each turned into a short unit vector."""

import math
from typing import NamedTuple

import numpy as np

from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

GAP = 2  # Cells from one member of a neighbourhood to the next.
COLUMNS = 2 * simd.LANES  # Every matrix here has a multiple of this many columns.


class Neighbourhoods(NamedTuple):
    """Neighbourhood i holds the values `cells.flat[starts[i] + taps]`."""

    cells: np.ndarray  # float32, with a margin of zeros
    starts: np.ndarray
    taps: np.ndarray
    places: np.ndarray  # float32 (n, 2): x and y of its middle, from 0 to 1
    contrasts: np.ndarray  # float32 (n,): the root mean square of its cells' norms


@compiled()
def neighbourhoods(cells: np.ndarray, side: int, stride: int) -> Neighbourhoods:
    """`side` x `side` cells around every `stride`-th cell."""
    rows, columns, channels = cells.shape
    margin = (side - 1) * GAP // 2
    span = columns + 2 * margin
    padded = np.zeros((rows + 2 * margin, span, channels), np.float32)
    squares = np.zeros((rows + 2 * margin, span), np.float32)
    for y in range(rows):
        for x in range(columns):
            down, across, square = np.uint64(y + margin), np.uint64(x + margin), np.float32(0)
            for channel in range(channels):
                padded[down, across, channel] = value = cells[y, x, channel]
                square += value * value
            squares[down, across] = square
    taps = np.empty(side * side * channels, np.uint64)
    for tap in range(len(taps)):
        member, channel = divmod(tap, channels)
        taps[tap] = (member // side * span + member % side) * GAP * channels + channel
    ys = range((rows - 1) % stride // 2, rows, stride)
    xs = range((columns - 1) % stride // 2, columns, stride)
    starts = np.empty(len(ys) * len(xs), np.uint64)
    places, contrasts = np.empty((len(starts), 2), np.float32), np.empty(len(starts), np.float32)
    count = 0
    for y in ys:
        for x in xs:
            square = np.float32(0)
            for dy in range(side):
                for dx in range(side):
                    square += squares[np.uint64(y + dy * GAP), np.uint64(x + dx * GAP)]
            starts[count], contrasts[count] = (y * span + x) * channels, math.sqrt(square) / side
            places[count, 0], places[count, 1] = (x + 0.5) / columns, (y + 0.5) / rows
            count += 1
    return Neighbourhoods(padded.reshape(-1), starts, taps, places, contrasts)


@compiled()
def embed(found: Neighbourhoods, projection: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """values / sqrt(contrast^2 + 1) @ projection - origin, scaled to unit length.

    The division brings strong neighbourhoods to one contrast, and leaves faint ones faint.
    """
    points = _multiply(found.cells, found.starts, found.taps, projection)
    count, width = points.shape
    for i in range(count):
        gain, squares = 1 / math.sqrt(found.contrasts[i] ** 2 + 1), simd.splat(0)
        for k in range(0, width, simd.LANES):
            centred = simd.load(points, i * width + k) * gain - simd.load(origin, k)
            simd.store(points, i * width + k, centred)
            squares = simd.fma(centred, centred, squares)
        scale = np.float32(1) / math.sqrt(simd.total(squares) + np.float32(1e-12))
        for k in range(i * width, (i + 1) * width, simd.LANES):
            simd.store(points, k, simd.load(points, k) * scale)
    return points


@compiled()
def product(values: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Flat rows times a matrix, on this thread alone whatever BLAS is set to."""
    starts = np.empty(len(values) // len(matrix), np.uint64)
    taps = np.empty(len(matrix), np.uint64)
    for row in range(len(starts)):
        starts[row] = row * len(taps)
    for tap in range(len(taps)):
        taps[tap] = tap
    return _multiply(values, starts, taps, matrix)


@compiled()
def _multiply(
    values: np.ndarray, starts: np.ndarray, taps: np.ndarray, matrix: np.ndarray
) -> np.ndarray:
    """out[i] = values[starts[i] + taps] @ matrix, four rows at a time."""
    count, width = len(starts), matrix.shape[1]
    out = np.empty((count + 3, width), np.float32)
    for i in range(0, count, 4):
        a, b = starts[i], starts[min(i + 1, count - 1)]
        c, d = starts[min(i + 2, count - 1)], starts[min(i + 3, count - 1)]
        for column in range(0, width, COLUMNS):
            a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = simd.splat(0)
            for k in range(len(taps)):
                at, tap = k * width + column, taps[k]
                low, high = simd.load(matrix, at), simd.load(matrix, at + simd.LANES)
                a0, a1 = simd.fma(low, values[a + tap], a0), simd.fma(high, values[a + tap], a1)
                b0, b1 = simd.fma(low, values[b + tap], b0), simd.fma(high, values[b + tap], b1)
                c0, c1 = simd.fma(low, values[c + tap], c0), simd.fma(high, values[c + tap], c1)
                d0, d1 = simd.fma(low, values[d + tap], d0), simd.fma(high, values[d + tap], d1)
            for k, sums in enumerate((a0, a1, b0, b1, c0, c1, d0, d1)):
                simd.store(out, (i + k // 2) * width + column + k % 2 * simd.LANES, sums)
    return out[:count]
