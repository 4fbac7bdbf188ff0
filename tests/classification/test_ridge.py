"""The closed forms and the batched solver against plain refitting."""

import io

import numpy as np
import pytest

from edgewise.classification import weighing
from edgewise.classification.batches import Batch, Features
from edgewise.classification.ridge import Targets, inverse_of
from edgewise.classification.solver import Solver
from edgewise.classification.survey import spread_sample

RANDOM = np.random.default_rng(0)
LABELS, GROUPS = np.arange(60) % 3, RANDOM.integers(0, 35, 60)
TARGETS = Targets(LABELS, GROUPS, np.bincount(LABELS), np.ones(60, bool))
NOISE = RANDOM.normal(size=(2, 60, 200)) / 200**0.5
BLOCKS = NOISE + np.array([RANDOM.normal(size=(3, 200))[LABELS] / 40, np.zeros((60, 200))])
GRAMS = np.float32(BLOCKS @ BLOCKS.transpose(0, 2, 1))


def test_held_out_scores_equal_refitting_without_each_group():
    inverse = inverse_of(GRAMS[0], 0.1)
    scores = TARGETS.held_out_scores(inverse, inverse @ TARGETS.values)
    for out in (group == GROUPS for group in np.unique(GROUPS)):
        kernel = GRAMS[0][:, ~out] + 1
        fitted = np.linalg.solve(kernel[~out] + 0.1 * np.eye(sum(~out)), TARGETS.values[~out])
        fall = 1 / 3 - np.bincount(LABELS[~out]) / sum(~out)
        np.testing.assert_allclose(scores[out], kernel[out] @ fitted + fall, atol=1e-4)


@pytest.mark.parametrize("size", [1, 64, 300])
def test_the_inverse_of_a_kernel_of_low_rank_under_the_least_ridge(size):
    rows = RANDOM.normal(size=(size, 3))
    gram = np.float32(rows @ rows.T)
    expected = np.linalg.inv(gram.astype(float) + 1 + 0.001 * np.eye(size))
    np.testing.assert_allclose(inverse_of(gram, 0.001), expected, atol=1e-3)
    with pytest.raises(np.linalg.LinAlgError):
        inverse_of(-gram - 2, 0.001)


def test_the_slopes_are_the_derivatives_and_lead_to_the_block_that_knows_the_labels():
    shares = np.array([0.3, 0.7])
    _, slopes = weighing.loss_and_slopes(GRAMS, shares, TARGETS, 0.1)
    for slope, step in zip(slopes, 0.005 * np.eye(2), strict=True):
        low, high = (
            weighing.loss_and_slopes(GRAMS, shares + s, TARGETS, 0.1)[0] for s in (-step, step)
        )
        assert slope == pytest.approx((high - low) / 0.01, rel=0.02)
    assert (
        weighing.weigh(weighing.Kernels(GRAMS, LABELS, GROUPS), shares, np.arange(2), 0.1)[0] > 0.6
    )


def test_a_view_that_looks_like_another_class_is_dropped():
    images = BLOCKS[0]
    rows = np.vstack([images, images + NOISE[1] / 3, np.roll(images, 1, axis=0)])
    views = np.arange(3).repeat(60)
    ridges = weighing.view_ridges(
        rows @ rows.T, np.tile(LABELS, 3), np.tile(GROUPS, 3), views, 0.01
    )
    assert (ridges < weighing.UNUSED).tolist() == [True, True, False, False]


def test_several_batches_converge_to_the_exact_solution():
    rows, columns = np.hstack(BLOCKS), [slice(0, 200), slice(200, 400)]
    whole, factors, ridges = (
        Batch.packed(np.float32(rows), columns),
        np.array([0.8, 0.2]),
        np.full(20, 0.1),
    )
    features = Features(whole, columns, threads=1)
    solver = Solver(features, factors, 3, io.BytesIO())
    for part in np.split(np.arange(60), 3):
        batch = whole.of(part)
        (gram,) = features.kernels(batch, factors[np.newaxis])
        solver.take(batch, inverse_of(gram, ridges), ridges, TARGETS.values[part])
    list(solver.refine(40))
    centred = rows - rows.mean(axis=0)
    scaled = centred * factors.repeat(200)
    exact = scaled.T @ np.linalg.solve(scaled @ centred.T + 1 + 0.1 * np.eye(60), TARGETS.values)
    assert np.linalg.norm(solver.weights - exact.T) < 0.03 * np.linalg.norm(exact)


def test_a_sample_spreads_over_classes_and_groups():
    labels = np.repeat([0, 1, 2], [100, 10, 3])
    groups = np.r_[np.zeros(95), 1:19]
    chosen = spread_sample(labels, groups, 15, RANDOM)
    assert np.bincount(labels[chosen]).tolist() == [6, 6, 3] and len(set(groups[chosen])) == 15
    few = spread_sample(np.arange(100) // 10, np.arange(100), 16, RANDOM, least=8)
    assert np.unique(few // 10, return_counts=True)[1].tolist() == [8, 8]
