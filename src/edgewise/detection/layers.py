"""Layers of parts, each composed of a neighbourhood of the parts below, learnt by gradient descent.

In other words a small convolutional network with rectified units. The last layer is linear.
"""

import math
from collections.abc import Sequence

import numpy as np

from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

BLOCK = 32
"""Every layer has a multiple of this many parts."""
_LANES = simd.NATIVE_LANES
_TILE = 6  # rows of a product that are summed in registers together


class Layers:
    """The shapes of the layers over a grid of cells. The weights are one flat array beside it.

    Each of `plan` is a neighbourhood's side (0 for the whole grid), a stride and a part count.
    """

    def __init__(self, shape: tuple[int, int, int], plan: Sequence[Sequence[int]]) -> None:
        self.shape, self.plan, table = shape, [list(layer) for layer in plan], []
        weights = values = 0
        for side, stride, parts in plan:
            rows, columns, channels = shape
            high, wide = side or rows, side or columns
            if (
                not (0 < high <= rows and 0 < wide <= columns and stride > 0 < parts)
                or parts % BLOCK
            ):
                raise ValueError("The layers do not fit one another.")
            below, shape = (
                shape,
                ((rows - high) // stride + 1, (columns - wide) // stride + 1, parts),
            )
            table.append((*below, high, wide, stride, *shape, weights, values))
            weights += (high * wide * channels + 1) * parts
            values += math.prod(below)
        self._table = np.array(table, np.int64)
        self.weight_count, self.outputs = weights, math.prod(shape)
        self._value_count = values + self.outputs

    def random_weights(self, rng: np.random.Generator) -> np.ndarray:
        """He's initialisation, with a last layer near zero."""
        weights = np.zeros(self.weight_count, np.float32)
        for _, _, channels, high, wide, *_, parts, start, _ in self._table:
            taps = high * wide * channels
            weights[start : start + taps * parts] = rng.normal(0, (2 / taps) ** 0.5, taps * parts)
        weights[start:] *= 0.05
        return weights

    def buffer(self, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Room for every layer's values on so many boxes, and views of its cells and outputs."""
        values = np.empty(count * self._value_count, np.float32)
        cells = values[: count * math.prod(self.shape)].reshape(count, *self.shape)
        return values, cells, values[len(values) - count * self.outputs :].reshape(count, -1)

    def forward(self, weights: np.ndarray, values: np.ndarray) -> None:
        """Fill a buffer from its cells."""
        _forward(self._table, weights, values, len(values) // self._value_count)

    def backward(
        self, weights: np.ndarray, values: np.ndarray, errors: np.ndarray, gradient: np.ndarray
    ) -> None:
        """Fill `gradient`. `errors` is a buffer whose outputs hold the loss's derivatives."""
        _backward(self._table, weights, values, errors, gradient, len(values) // self._value_count)


@compiled(fastmath=True)
def adam_step(
    weights: np.ndarray, gradients: np.ndarray, moments: np.ndarray, rate: float, decay: float
) -> None:
    """AdamW on the sum of two gradients. The caller's warm-up stands in for bias correction."""
    f = np.float32
    step, kept = f(rate), f(1 - rate * decay)
    for i in range(len(weights)):
        # The tiny term keeps an idle part's moments from decaying into slow subnormal numbers.
        gradient = gradients[0, i] + gradients[1, i] + f(1e-12)
        moments[0, i] = mean = f(0.9) * moments[0, i] + f(0.1) * gradient
        moments[1, i] = square = f(0.99) * moments[1, i] + f(0.01) * gradient * gradient
        weights[i] = weights[i] * kept - step * mean / (np.sqrt(square) + f(1e-6))


@compiled()
def _neighbourhoods(layer: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Neighbourhood i holds `values[starts[i] + taps]`."""
    rows, columns, channels, high, wide, stride, down, across, _, _, below = layer
    starts = np.empty(count * down * across, np.uint64)
    taps = np.empty(high * wide * channels, np.uint64)
    for box in range(count):
        for y in range(down):
            first = below * count + (box * rows + y * stride) * columns * channels
            for x in range(across):
                starts[(box * down + y) * across + x] = first + x * stride * channels
    for y in range(high):
        for k in range(wide * channels):
            taps[y * wide * channels + k] = y * columns * channels + k
    return starts, taps


@compiled()
def _forward(table: np.ndarray, weights: np.ndarray, values: np.ndarray, count: int) -> None:
    for number in range(len(table)):
        layer = table[number]
        starts, taps = _neighbourhoods(layer, count)
        parts, own = layer[8], weights[layer[9] :]
        out = values[(layer[10] + layer[0] * layer[1] * layer[2]) * count :]
        _multiply(values, starts, taps, own, parts, out)
        least = 0 if number < len(table) - 1 else -np.inf
        for i in range(len(starts)):
            for k in range(0, parts, _LANES):
                bias = simd.load_native(own, len(taps) * parts + k)
                total = simd.load_native(out, i * parts + k) + bias
                simd.store(out, i * parts + k, simd.maximum(total, least))


@compiled()
def _backward(
    table: np.ndarray,
    weights: np.ndarray,
    values: np.ndarray,
    errors: np.ndarray,
    gradient: np.ndarray,
    count: int,
) -> None:
    for number in range(len(table) - 1, -1, -1):
        layer = table[number]
        starts, taps = _neighbourhoods(layer, count)
        parts, first = layer[8], layer[10] * count
        last = first + layer[0] * layer[1] * layer[2] * count
        above, own = errors[last:], gradient[layer[9] :]
        # With starts and taps exchanged, the product sums over the neighbourhoods.
        _multiply(values, taps, starts, above, parts, own)
        for k in range(0, parts, _LANES):
            total = simd.splat_native(0)
            for i in range(len(starts)):
                total += simd.load_native(above, i * parts + k)
            simd.store(own, len(taps) * parts + k, total)
        if number:
            errors[first:last] = 0
            _pass_down(weights[layer[9] :], parts, starts, taps, above, errors)
            for at in range(first, last, _LANES):
                active = simd.load_native(values, at) > 0
                simd.store(errors, at, simd.select(active, simd.load_native(errors, at), 0))


@compiled()
def _pass_down(
    weights: np.ndarray,
    parts: int,
    starts: np.ndarray,
    taps: np.ndarray,
    above: np.ndarray,
    errors: np.ndarray,
) -> None:
    """Add each neighbourhood's errors, times the transposed weights, to its members."""
    rows, columns = np.empty(len(starts), np.uint64), np.empty(parts, np.uint64)
    for i in range(len(rows)):
        rows[i] = i * parts
    for k in range(parts):
        columns[k] = k
    transposed, shares = (
        np.empty(parts * BLOCK, np.float32),
        np.empty(len(rows) * BLOCK, np.float32),
    )
    for tap in range(0, len(taps), BLOCK):
        for k in range(parts):
            for lane in range(BLOCK):
                transposed[np.uint64(k * BLOCK + lane)] = weights[
                    np.uint64((tap + lane) * parts + k)
                ]
        _multiply(above, rows, columns, transposed, np.int64(BLOCK), shares)
        for i in range(len(rows)):
            for lane in range(0, BLOCK, _LANES):
                at = np.int64(starts[i] + taps[tap]) + lane
                share = simd.load_native(shares, i * BLOCK + lane)
                simd.store(errors, at, simd.load_native(errors, at) + share)


@compiled(_nrt=False)
def _multiply(
    values: np.ndarray,
    starts: np.ndarray,
    taps: np.ndarray,
    matrix: np.ndarray,
    width: int,
    out: np.ndarray,
) -> None:
    """out[i] = values[starts[i] + taps] @ matrix. Both are flat, with `width` columns."""
    last = len(starts) - 1
    for column in range(0, width, 2 * _LANES):
        for i in range(0, len(starts), _TILE):
            a, b, c = starts[i], starts[min(i + 1, last)], starts[min(i + 2, last)]
            d, e, f = starts[min(i + 3, last)], starts[min(i + 4, last)], starts[min(i + 5, last)]
            a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = e0 = e1 = f0 = f1 = simd.splat_native(0)
            for k in range(len(taps)):
                at, tap = k * width + column, taps[k]
                low, high = simd.load_native(matrix, at), simd.load_native(matrix, at + _LANES)
                a0, a1 = simd.fma(low, values[a + tap], a0), simd.fma(high, values[a + tap], a1)
                b0, b1 = simd.fma(low, values[b + tap], b0), simd.fma(high, values[b + tap], b1)
                c0, c1 = simd.fma(low, values[c + tap], c0), simd.fma(high, values[c + tap], c1)
                d0, d1 = simd.fma(low, values[d + tap], d0), simd.fma(high, values[d + tap], d1)
                e0, e1 = simd.fma(low, values[e + tap], e0), simd.fma(high, values[e + tap], e1)
                f0, f1 = simd.fma(low, values[f + tap], f0), simd.fma(high, values[f + tap], f1)
            for k, sums in enumerate((a0, a1, b0, b1, c0, c1, d0, d1, e0, e1, f0, f1)):
                simd.store(out, min(i + k // 2, last) * width + column + k % 2 * _LANES, sums)
