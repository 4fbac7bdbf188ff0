"""Kernels for rows that are kept at a byte a value."""

from typing import Any

import numpy as np

from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

_SPAN = 4096  # Columns at a time, so that four rows stay in the L1 cache and no sum overflows.
_WIDTH = simd.PRODUCT_LANES
_load = simd.loader(_WIDTH)


@compiled(_nrt=False)
def pack(values: np.ndarray, codes: np.ndarray) -> np.float32:
    """Fill int8 `codes` with float32 `values` in steps of the size that is returned."""
    largest = np.int32(0)
    for bits in values.view(np.int32):  # Without its sign, a float orders as an integer does.
        largest = max(largest, np.int32(bits & 0x7FFFFFFF))
    step = np.int32(largest).view(np.float32) / np.float32(127) + np.float32(1e-20)
    for k in range(len(values)):
        codes[k] = np.int32(np.rint(values[k] / step))
    return step


@compiled(_nrt=False)
def add_products(a: np.ndarray, b: np.ndarray, start: int, stop: int, out: np.ndarray) -> None:
    """`out += a[:, start:stop] @ b[:, start:stop].T` for int8 rows, exactly.

    `out` is float64, with its sides rounded up to multiples of 4.
    """
    whole = stop - (stop - start) % _WIDTH
    for left in range(start, whole, _SPAN):
        for i in range(0, len(a), 4):
            a0, a1, a2, a3 = _four_rows(a, i)
            for j in range(0, len(b), 4):
                b0, b1, b2, b3 = _four_rows(b, j)
                zero = simd.byte_products(_load(a, start), _load(b, start)) * 0
                s0 = s1 = s2 = s3 = (zero, zero, zero, zero)
                for k in range(left, min(left + _SPAN, whole), _WIDTH):
                    four = _load(b, b0 + k), _load(b, b1 + k), _load(b, b2 + k), _load(b, b3 + k)
                    s0, s1 = _added(s0, _load(a, a0 + k), four), _added(s1, _load(a, a1 + k), four)
                    s2, s3 = _added(s2, _load(a, a2 + k), four), _added(s3, _load(a, a3 + k), four)
                for down, sums in enumerate((s0, s1, s2, s3)):
                    for across in range(4):
                        out[i + down, j + across] += simd.total(sums[across])
    for k in range(whole, stop):
        for i in range(len(a)):
            for j in range(len(b)):
                out[i, j] += a[i, k] * b[j, k]


@compiled(forceinline=True, _nrt=False)
def _four_rows(codes: np.ndarray, first: int) -> tuple[int, int, int, int]:
    """Where they start. The last row stands in for those beyond it."""
    last, width = len(codes) - 1, codes.shape[1]
    second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
    return first * width, second * width, third * width, fourth * width


@compiled(inline="always")
def _added(sums: tuple, a: Any, b: tuple) -> tuple:
    return (
        sums[0] + simd.byte_products(a, b[0]),
        sums[1] + simd.byte_products(a, b[1]),
        sums[2] + simd.byte_products(a, b[2]),
        sums[3] + simd.byte_products(a, b[3]),
    )
