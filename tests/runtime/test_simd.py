import numba
import numpy as np
import pytest

from edgewise.runtime import simd

load16 = simd.loader(16)
last_and_second = simd.shuffler([7, 1])


def test_float_lanes_match_numpy():
    @numba.njit
    def run(values, out):
        a, b = simd.load(values, 1), simd.load(values, 11)
        simd.store(out, 0, (a + b) * 2 - 1 / b)
        simd.store(out, 8, simd.fma(a, 3, simd.sqrt(simd.absolute(b))))
        simd.store(out, 16, simd.select((a < b) & (a >= 0), simd.minimum(a, 0.5), -1))
        a += simd.splat(1)
        simd.store(out, 24, simd.maximum(a, b))
        return simd.total(b), simd.bits(b > 0)

    values = np.random.default_rng(0).normal(size=(2, 10)).astype(np.float32)
    a, b = values[:, 1:9]
    out = np.empty((4, 8), np.float32)
    total, bits = run(values, out)
    expected = [
        (a + b) * 2 - 1 / b,
        a * 3 + np.sqrt(abs(b)),
        np.where((a < b) & (a >= 0), np.minimum(a, 0.5), -1),
        np.maximum(a + 1, b),
    ]
    np.testing.assert_allclose(out, expected, rtol=1e-5)
    assert total == pytest.approx(b.sum(), rel=1e-5)
    assert bits == np.packbits(b > 0, bitorder="little")[0]


def test_integer_lanes_keep_their_sign():
    @numba.njit
    def run(pixels, out):
        wide = simd.convert(load16(pixels, 0), np.int16)
        simd.store(out, 0, simd.convert((wide - 200) >> 1, np.float32))
        return simd.bits(load16(pixels, 0) > 100)

    pixels = np.arange(0, 256, 16, dtype=np.uint8)
    out = np.empty(16, np.float32)
    assert run(pixels, out) == 0b1111_1111_1000_0000
    np.testing.assert_array_equal(out, (pixels.astype(int) - 200) >> 1)


def test_picking_lanes():
    @numba.njit
    def run(values):
        picked = last_and_second(simd.load(values, 0))
        return simd.lane(picked, 0), simd.lane(picked, 1)

    assert run(np.arange(10, 18)) == (17, 11)


def test_strided_arrays_do_not_compile():
    with pytest.raises(numba.TypingError):
        numba.njit(lambda values: simd.total(simd.load(values, 0)))(np.ones(16)[::2])


def test_loads_are_checked_when_numba_checks_bounds(monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    last = numba.njit(lambda values, at: simd.lane(simd.load(values, at), 7))
    values = np.arange(10, dtype=np.float32)
    assert last(values, 2) == 9
    for at in -1, 3:
        with pytest.raises(IndexError):
            last(values, at)


def test_running_totals_and_the_largest():
    @numba.njit
    def run(values, out):
        simd.store(out, 0, simd.running_total(load16(values, 0)))
        return simd.largest(load16(values, 0))

    values, out = np.random.default_rng(0).integers(-99, 9, 16, np.int32), np.empty(16, np.int32)
    assert run(values, out) == values.max()
    np.testing.assert_array_equal(out, values.cumsum())
