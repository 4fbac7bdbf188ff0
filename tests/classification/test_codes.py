"""Arithmetic on rows of bytes against the same on floats."""

import numpy as np
import pytest

from edgewise.classification.batches import Batch, Features
from edgewise.classification.codes import add_products, pack


@pytest.mark.parametrize("seed", range(8))
def test_products_are_exact_for_any_shape(seed):
    random = np.random.default_rng(seed)
    width = (5, 64, 9000)[seed % 3]
    a, b = (random.integers(-127, 128, (n, width), np.int8) for n in random.integers(1, 12, 2))
    start, stop = np.sort(random.integers(width + 1, size=2))
    out = np.ones((12, 12))
    add_products(a, b, start, stop, out)
    expected = 1 + a[:, start:stop].astype(int) @ b[:, start:stop].T
    np.testing.assert_array_equal(out[: len(a), : len(b)], expected)


def test_products_of_long_rows_do_not_overflow():
    rows, out = np.full((1, 2**18), -127, np.int8), np.zeros((4, 4))
    add_products(rows, rows, 0, 2**18, out)
    assert out[0, 0] == 127**2 * 2**18


@pytest.mark.parametrize("size", [0, 1e-6, -3.0])
def test_packing_rounds_to_the_nearest_of_127_steps(size):
    values, codes = np.float32(size * np.linspace(-0.3, 1, 101)), np.empty(101, np.int8)
    step = pack(values, codes)
    assert step == pytest.approx(abs(size) / 127)
    np.testing.assert_array_equal(codes, np.rint(values / np.float32(step)))


def test_kernels_scores_and_weights_are_those_of_the_centred_rows():
    random = np.random.default_rng(0)
    columns, factors = [slice(3, 1500), slice(1500, 1537)], np.array([[0.5, 2], [0, 1]])
    batch = Batch.packed(np.float32(random.normal(3, 1, (150, 1537)) / 40), columns)
    rows = batch.codes * np.repeat(batch.steps, [1500, 37], axis=1).astype(float)
    rows -= rows[:50].mean(axis=0)
    scaled = rows * np.repeat(factors, [1500, 37], axis=1)[:, np.newaxis]
    features = Features(batch.of(np.arange(50)), columns, threads=2)
    kernels = features.kernels(batch, factors)
    np.testing.assert_allclose(kernels, scaled @ rows.T, atol=2e-5)
    alone = Features(batch.of(np.arange(50)), columns, threads=1)
    np.testing.assert_array_equal(kernels, alone.kernels(batch, factors))
    weights, coefficients = np.zeros((2, 1537), "f"), np.float32(random.normal(size=(150, 2)))
    features.add(weights, batch, coefficients, factors[0])
    np.testing.assert_allclose(weights, coefficients.T @ scaled[0], atol=2e-5)
    scores = features.scores(batch, weights, factors[0])
    np.testing.assert_allclose(scores, rows @ weights.T, atol=1e-4)
