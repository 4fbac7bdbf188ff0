"""Chi-squared distances and inner products between all pairs of rows."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edgewise.errors import InputError
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled
from edgewise.runtime.threads import blocks, one_blas_thread, thread_map

_TERMS = 4  # Terms that share one division.
_LANES = simd.NATIVE_LANES
_PANEL = 4 * _LANES  # Rows of Y that meet each row of X together.
_TILE = 128  # Rows of X and of Y in one task: whole panels at any width.
_SPAN = 192  # Columns handled at a time, so that a panel stays in the L1 cache.
# Reciprocals are held within 2**-30 and 2**30, so that a product of four fits a float32.
_RANGE = 2.0**30
# Below this share of the two rows' sums, the fast form has lost six bits to cancellation.
_CLOSE = 1 / 64

_load_terms = simd.loader(_TERMS)


def chi2_distances(X: ArrayLike, Y: ArrayLike | None = None, threads: int = 1) -> np.ndarray:
    """The chi-squared distance between every pair of rows.

    D[i, j] = sum over k of (X[i, k] - Y[j, k])**2 / (X[i, k] + Y[j, k]), with 0/0 = 0.

    Parameters
    ----------
    X : array-like, shape (n, values)
        Finite and not negative.
    Y : array-like, shape (m, values), optional
        Without it, X meets itself, each pair once.
    threads : int, default 1

    Returns
    -------
    ndarray of float32, shape (n, m)

    Examples
    --------
    >>> chi2_distances([[1, 0], [0.5, 0.5]]).round(3)
    array([[0.   , 0.667],
           [0.667, 0.   ]], dtype=float32)
    """
    symmetric = Y is None or Y is X
    x, largest = _histograms(X, "X")
    y, other_largest = (x, largest) if Y is None or Y is X else _histograms(Y, "Y")
    if x.shape[1] != y.shape[1]:
        raise InputError(f"X has {x.shape[1]} columns and Y has {y.shape[1]}.")
    # A power of two, so that no distance depends on which other rows are present.
    unit = 2.0 ** int(np.frexp(max(largest, other_largest))[1])
    a, x_totals = _prepare(x, unit, 1, threads)
    b, y_totals = _prepare(y, unit, _PANEL, threads)

    def tile(down: slice, across: slice) -> np.ndarray:
        sums = _reciprocal_sums(a[down], b[across.start // _PANEL : -(-across.stop // _PANEL)])
        return _finish(sums, unit, x[down], y[across], x_totals[down], y_totals[across])

    return by_tiles(tile, (len(x), len(y)), _TILE, symmetric, threads)


def inner_products(X: np.ndarray, Y: np.ndarray | None = None, threads: int = 1) -> np.ndarray:
    """float32 X @ Y.T. Fixed tiles on one BLAS thread each keep it the same for any `threads`."""
    other = X if Y is None else Y
    with one_blas_thread():
        return by_tiles(
            lambda down, across: X[down] @ other[across].T,
            (len(X), len(other)), 768, Y is None, threads,
        )  # fmt: skip


def by_tiles(
    tile: Callable[[slice, slice], np.ndarray],
    shape: tuple[int, ...],
    side: int,
    symmetric: bool,
    threads: int,
) -> np.ndarray:
    """A float32 matrix, or a stack of them, from square tiles: half of them if `symmetric`."""
    out, (height, width) = np.empty(shape, np.float32), shape[-2:]

    def fill(where: tuple[slice, slice]) -> None:
        down, across = where
        out[..., down, across] = values = tile(down, across)
        if symmetric and down != across:
            out[..., across, down] = values.mT

    places = [
        (down, across)
        for down in blocks(height, side)
        for across in blocks(width, side)
        if not symmetric or across.start <= down.start
    ]
    list(thread_map(fill, places, threads))
    return out


def _histograms(values: ArrayLike, name: str) -> tuple[np.ndarray, float]:
    """Checked float32 rows, and their largest value."""
    try:
        rows = np.ascontiguousarray(values, np.float32).view()
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a dense array of numbers: {error}") from error
    if rows.ndim != 2:
        raise InputError(f"{name} must have one row a sample, not shape {rows.shape}.")
    least, largest = rows.min(initial=0), rows.max(initial=0)
    if not np.isfinite([least, largest]).all():
        raise InputError(f"{name} holds NaN or infinite values.")
    if least < 0:
        raise InputError(f"Chi-squared needs values of 0 or more, and {name} holds {least:g}.")
    rows.flags.writeable = False  # One array type, so one compilation.
    return rows, float(largest)


def _prepare(rows: np.ndarray, unit: float, panel: int, threads: int) -> tuple[np.ndarray, ...]:
    """Scaled reciprocals as (panel, column, row in the panel), padded; and the rows' sums."""
    shape = -(-len(rows) // panel), -(-rows.shape[1] // _TERMS) * _TERMS, panel
    space = np.empty(math.prod(shape) + 16, np.float32)
    start = -space.ctypes.data % 64 // 4  # No vector may straddle two cache lines.
    reciprocals = space[start : start + math.prod(shape)].reshape(shape)
    totals = np.empty(len(rows))

    def fill(part: slice) -> None:
        _invert(rows[part], unit, reciprocals[part.start // panel :], totals[part])

    list(thread_map(fill, blocks(len(rows), 8 * _PANEL), threads))
    return reciprocals, totals


@compiled(fastmath={"reassoc"})
def _invert(rows: np.ndarray, unit: float, out: np.ndarray, totals: np.ndarray) -> None:
    _, width, panel = out.shape
    line = np.full(width, _RANGE, np.float32)
    for i in range(-(-len(rows) // panel) * panel):
        if i < len(rows):  # The last row also fills what is left of its panel.
            total = 0.0
            for k in range(rows.shape[1]):
                line[k] = min(unit / _RANGE / abs(rows[i, k]), _RANGE)
                total += rows[i, k]
            totals[i] = total
        place = out[i // panel, :, i % panel]
        for k in range(width):
            place[k] = line[k]


@compiled(inline="always")
def _four_terms(a: Any, b: np.ndarray, at: int) -> Any:
    """The sum of 1 / (a + b) over four columns, brought to a common denominator."""
    s0 = simd.lane(a, 0) + simd.load_native(b, at)
    s1 = simd.lane(a, 1) + simd.load_native(b, at + _PANEL)
    s2 = simd.lane(a, 2) + simd.load_native(b, at + 2 * _PANEL)
    s3 = simd.lane(a, 3) + simd.load_native(b, at + 3 * _PANEL)
    two = s0 * s1
    three = two * s2
    return simd.fma(simd.fma(s0 + s1, s2, two), s3, three) / (three * s3)


@compiled(inline="always")
def _add(sums: np.ndarray, at: int, values: Any) -> None:
    simd.store(sums, at, simd.load_native(sums, at) + simd.convert(values, np.float64))


@compiled()
def _reciprocal_sums(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """S[i, j] = sum over k of 1 / (a[i, k] + b[j, k]), from rows `a` and panels `b`."""
    width = a.shape[1]
    sums = np.zeros((len(a), len(b) * _PANEL))
    for start in range(0, width, _SPAN):
        for panel in range(len(b)):
            for i in range(len(a)):
                t0 = t1 = t2 = t3 = simd.splat_native(0)
                for k in range(start, min(start + _SPAN, width), _TERMS):
                    row = _load_terms(a, i * width + k)
                    at = (panel * width + k) * _PANEL
                    t0 += _four_terms(row, b, at)
                    t1 += _four_terms(row, b, at + _LANES)
                    t2 += _four_terms(row, b, at + 2 * _LANES)
                    t3 += _four_terms(row, b, at + 3 * _LANES)
                at = (i * len(b) + panel) * _PANEL
                _add(sums, at, t0)
                _add(sums, at + _LANES, t1)
                _add(sums, at + 2 * _LANES, t2)
                _add(sums, at + 3 * _LANES, t3)
    return sums


@compiled(fastmath={"reassoc"})
def _by_definition(x: np.ndarray, y: np.ndarray) -> float:
    distance = 0.0
    for k in range(len(x)):
        gap, total = np.float64(x[k]) - y[k], np.float64(x[k]) + y[k]
        distance += gap * gap / (total if total > 0 else 1.0)
    return distance


@compiled()
def _finish(
    sums: np.ndarray,
    unit: float,
    x: np.ndarray,
    y: np.ndarray,
    x_totals: np.ndarray,
    y_totals: np.ndarray,
) -> np.ndarray:
    """Uses (x - y)**2 / (x + y) = x + y - 4 / (1/x + 1/y), except where that would cancel."""
    out = np.empty((len(x), len(y)), np.float32)
    for i in range(len(x)):
        for j in range(len(y)):
            total = x_totals[i] + y_totals[j]
            distance = total - 4 * unit / _RANGE * sums[i, j]
            if distance < _CLOSE * total + unit / _RANGE:
                distance = _by_definition(x[i], y[j])
            out[i, j] = distance
    return out
