"""Edge energy at six orientations, from even and odd Gabor filters.

x runs right and y runs down. Orientation k answers to an edge whose normal is 30k degrees from
the x axis, turning toward y: 0 is a vertical edge and 3 a horizontal one.
"""

from typing import Any

import numpy as np

from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

ORIENTATIONS = 6
RADIUS = 7
WAVELENGTH = 6.0
SIGMA_ACROSS = 2.08
SIGMA_ALONG = 2.77
_TAPS = RADIUS + 1
_LANES = simd.NATIVE_LANES
_BLOCK = 2 * _LANES  # Pixels filtered together.


def gabor_filters() -> np.ndarray:
    """(6, 15, 15) complex: the even filter is the real part and the odd one the imaginary."""
    y, x = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1]
    angles = np.arange(ORIENTATIONS)[:, None, None] * np.pi / ORIENTATIONS
    across = x * np.cos(angles) + y * np.sin(angles)
    along = y * np.cos(angles) - x * np.sin(angles)
    envelope = np.exp(-((across / SIGMA_ACROSS) ** 2 + (along / SIGMA_ALONG) ** 2) / 2)
    filters = envelope * np.exp(2j * np.pi * across / WAVELENGTH)
    return filters - filters.mean(axis=(1, 2), keepdims=True)


def edge_energy(grey: np.ndarray) -> np.ndarray:
    """The magnitude of each filter pair on a uint8 image mirrored at its border.

    float32 (height, 6, width rounded up to whole vectors). The surplus columns are zero.
    """
    height, width = grey.shape
    energy = np.empty((height, ORIENTATIONS, width + -width % _LANES), np.float32)
    _filter(mirrored_border(grey, RADIUS), width, *_FOLDED, energy)
    return energy


def mirrored_border(grey: np.ndarray, border: int) -> np.ndarray:
    """`np.pad(grey, border, "symmetric")` for a border up to 8, continued to whole blocks."""
    pixels = np.ascontiguousarray(grey).view()
    pixels.flags.writeable = False  # One array type, so one compilation.
    return _padded(pixels, border)


def _folded_filters() -> tuple[np.ndarray, np.ndarray]:
    """Weights that do the twelve filters' work with a fifth of their multiplications.

    A filter is a sum of terms that are each even or odd in x and in y, and a term needs only one
    quadrant of weights once the image is folded the same way. Orientations 5 and 4 mirror 1 and
    2, so they share those terms with other signs. Orientations 0 and 3 are separable but for
    their means, so a few filtered rows serve them in place of all the folded ones.

    Returns the weights that make four filtered rows from 8 row sums and 8 row differences, and
    for each of those 20 rows the weights of two terms even in x and two odd in x.
    """
    filters = gabor_filters()
    mirrored = filters[:, :, ::-1]
    even, odd = ((filters + sign * mirrored)[:, RADIUS:, RADIUS:] / 2 for sign in (1, -1))
    for terms in even, odd:  # Folding counts the middle row and column twice.
        terms[:, 0, :] /= 2
        terms[:, :, 0] /= 2
    none = np.zeros((_TAPS, _TAPS))
    on_sums = np.dstack([*even.real[1:3], *odd.imag[1:3]])
    on_differences = np.dstack([*even.imag[1:3], *odd.real[1:3]])
    upright_on_sums = np.dstack([even.real[0], even.real[3], odd.imag[0], none])
    upright_on_differences = np.dstack([even.imag[3], none, none, none])
    down, across = [], [on_sums, on_differences]
    for terms, rank in (upright_on_sums, 3), (upright_on_differences, 1):
        basis = np.linalg.svd(terms.reshape(_TAPS, -1))[0][:, :rank].T
        down.append(basis)
        across.append(np.tensordot(basis, terms, 1))
    return np.concatenate(down, dtype=np.float32), np.concatenate(across, dtype=np.float32)


_FOLDED = tuple(map(np.ascontiguousarray, _folded_filters()))


@compiled(inline="always")
def _mirrored(index: int, size: int) -> int:
    index %= 2 * size
    return min(index, 2 * size - 1 - index)


@compiled()
def _padded(grey: np.ndarray, border: int) -> np.ndarray:
    height, width = grey.shape
    span = width + -width % _BLOCK + 2 * _TAPS
    padded = np.empty((height + 2 * border, span), np.uint8)
    margin = [(x, _mirrored(x - border, width)) for x in range(span) if not 0 <= x - border < width]
    for y in range(len(padded)):
        source, target = grey[_mirrored(y - border, height)], padded[y, border:]
        for x in range(width):
            target[x] = source[x]
        for x, original in margin:
            padded[y, x] = source[original]
    return padded


@compiled()
def _filter(
    padded: np.ndarray, width: int, down: np.ndarray, across: np.ndarray, energy: np.ndarray
) -> None:
    height, _, stride = energy.shape
    span = padded.shape[1]
    rows = np.empty((len(across), span), np.float32)
    terms = np.empty((16, _BLOCK), np.float32)
    bounds = (0, _TAPS, 2 * _TAPS, 2 * _TAPS + 3, 2 * _TAPS + 4)
    for y in range(height):
        _fold_rows(padded, y + RADIUS, down, rows)
        for left in range(0, stride, _BLOCK):
            for group in range(4):
                _four_terms(rows, across, bounds[group], bounds[group + 1], left, terms, 4 * group)
            for x in range(0, min(_BLOCK, stride - left), _LANES):
                at = y * ORIENTATIONS * stride + left + x
                for k in range(2):
                    # The letters are each term's parity in x and in y.
                    ee, oe = _term(terms, k, x), _term(terms, 2 + k, x)
                    eo, oo = _term(terms, 4 + k, x), _term(terms, 6 + k, x)
                    simd.store(energy, at + (1 + k) * stride, _magnitude(ee + oo, eo + oe))
                    simd.store(energy, at + (5 - k) * stride, _magnitude(ee - oo, eo - oe))
                    upright = _magnitude(_term(terms, 8 + k, x), _term(terms, 10 + 2 * k, x))
                    simd.store(energy, at + 3 * k * stride, upright)
        for orientation in range(ORIENTATIONS):
            for x in range(width, stride):
                energy[y, orientation, x] = 0


@compiled(inline="always")
def _fold_rows(padded: np.ndarray, y: int, down: np.ndarray, rows: np.ndarray) -> None:
    """The sums, then the differences, of rows y + dy and y - dy; then the four filtered rows."""
    span = padded.shape[1]
    for x in range(0, span, _LANES):
        first = second = third = fourth = simd.splat_native(0)
        for dy in range(_TAPS):
            below = simd.convert(simd.load_native(padded, (y + dy) * span + x), np.float32)
            above = simd.convert(simd.load_native(padded, (y - dy) * span + x), np.float32)
            total, difference = below + above, below - above
            simd.store(rows, dy * span + x, total)
            simd.store(rows, (_TAPS + dy) * span + x, difference)
            first = simd.fma(total, down[0, dy], first)
            second = simd.fma(total, down[1, dy], second)
            third = simd.fma(total, down[2, dy], third)
            fourth = simd.fma(difference, down[3, dy], fourth)
        for k, filtered in enumerate((first, second, third, fourth)):
            simd.store(rows, (2 * _TAPS + k) * span + x, filtered)


@compiled(inline="always")
def _four_terms(
    rows: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
    left: int,
    terms: np.ndarray,
    first: int,
) -> None:
    """Two terms even in x and two odd, summed over these rows, for one block of pixels."""
    a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = simd.splat_native(0)
    for row in range(start, stop):
        at = row * rows.shape[1] + left + RADIUS
        for dx in range(_TAPS):
            r, l, tap = at + dx, at - dx, np.uint64((row * _TAPS + dx) * 4)  # noqa: E741
            a, b = weights.flat[tap], weights.flat[tap + 1]
            c, d = weights.flat[tap + 2], weights.flat[tap + 3]
            p, q = simd.load_native(rows, r), simd.load_native(rows, l)
            a0, b0 = simd.fma(p + q, a, a0), simd.fma(p + q, b, b0)
            c0, d0 = simd.fma(p - q, c, c0), simd.fma(p - q, d, d0)
            p, q = simd.load_native(rows, r + _LANES), simd.load_native(rows, l + _LANES)
            a1, b1 = simd.fma(p + q, a, a1), simd.fma(p + q, b, b1)
            c1, d1 = simd.fma(p - q, c, c1), simd.fma(p - q, d, d1)
    for k, term in enumerate((a0, a1, b0, b1, c0, c1, d0, d1)):
        simd.store(terms, first * _BLOCK + k * _LANES, term)


@compiled(inline="always")
def _term(terms: np.ndarray, number: int, x: int) -> simd.Vector:
    return simd.load_native(terms, number * _BLOCK + x)


@compiled(inline="always")
def _magnitude(even: Any, odd: Any) -> simd.Vector:
    return simd.sqrt(even * even + odd * odd)
