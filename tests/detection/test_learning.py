import numpy as np
import pytest
from skimage import data

from edgewise.detection.calibration import Calibration, probabilities
from edgewise.detection.cells import CELL, describe_boxes, leave_edges
from edgewise.detection.layers import Layers
from edgewise.detection.pyramid import Pyramids
from edgewise.detection.scenes import Scene, Scenes
from edgewise.detection.symmetries import learn_symmetries
from edgewise.detection.tree_growing import boost, scores_of
from edgewise.detection.validation import split
from edgewise.detection.warping import plain_warps, samples_of
from edgewise.runtime.workers import Workers

PLAN = [(3, 1, 32), (3, 2, 64), (0, 1, 32), (0, 1, 32)]


def slow_outputs(cells, weights):
    for number, (side, stride, parts) in enumerate(PLAN):
        shape = (side, side) if side else cells.shape[1:3]
        views = np.lib.stride_tricks.sliding_window_view(cells, shape, (1, 2))[
            :, ::stride, ::stride
        ]
        taps = np.moveaxis(views, 3, -1).reshape(*views.shape[:3], -1)
        own, weights = np.split(weights, [(taps.shape[-1] + 1) * parts])
        cells = taps @ own[:-parts].reshape(-1, parts) + own[-parts:]
        cells = cells.clip(0) if number < len(PLAN) - 1 else cells
    return cells.reshape(len(cells), -1)


def test_layers_and_their_gradient_agree_with_plain_numpy():
    rng, layers = np.random.default_rng(0), Layers((9, 11, 10), PLAN)
    weights = layers.random_weights(rng) + rng.normal(0, 0.02, layers.weight_count).astype("f")
    (values, cells, outputs), (errors, _, slopes) = layers.buffer(5), layers.buffer(5)
    cells[:], slopes[:] = rng.normal(size=cells.shape), rng.normal(size=slopes.shape)
    layers.forward(weights, values)
    np.testing.assert_allclose(outputs, slow_outputs(cells, weights), atol=1e-4)
    layers.backward(weights, values, errors, gradient := np.empty_like(weights))
    for part in np.array_split(np.arange(len(weights)), 12):
        step = np.zeros(len(weights))
        step[part] = rng.normal(0, 1e-8, len(part))
        change = slow_outputs(cells, weights + step) - slow_outputs(cells, weights - step)
        assert gradient @ step == pytest.approx((change * slopes).sum() / 2, rel=1e-3)


def test_cells_agree_with_plain_numpy():
    image, cells = data.camera()[100:132, 200:238].copy(), np.empty((1, 10, 12, 10), np.float32)
    warps = plain_warps(samples_of(0, np.array([[1.0, 1, 36, 30]]), 0))
    describe_boxes(*Pyramids.of(image, False), warps, (10, 12, 10.0, 12.0), cells)
    dy, dx = (2 * each[1:-1, 1:-1, None] for each in np.gradient(image.astype(float)))
    angles = np.arange(8) * np.pi / 4
    votes = (dx * np.cos(angles) + dy * np.sin(angles) - np.hypot(dx, dy) / 2**0.5).clip(0)
    votes = votes.reshape(10, CELL, 12, CELL, 8).sum((1, 3))
    energy = votes.sum(2, keepdims=True)
    expected = np.sqrt(6 * votes / (energy + energy.mean() + 13.5)) - 0.3
    np.testing.assert_allclose(cells[0, ..., :8], expected, atol=0.01)
    light = image[1:-1, 1:-1].reshape(10, CELL, 12, CELL).mean((1, 3))
    np.testing.assert_allclose(cells[0, ..., 9], light / 128 - 1, atol=0.01)


def test_bare_edges_have_no_polarity_light_or_colour():
    cells = np.random.default_rng(0).random((3, 2, 4, 12), np.float32)
    expected = cells.copy()
    expected[1, ..., :8] = np.tile(cells[1, ..., :4] + cells[1, ..., 4:8], 2) / 2
    expected[1, ..., 8:] = 0
    leave_edges(cells, np.array([False, True, False]))
    np.testing.assert_array_equal(cells, expected)


def test_trees_depend_on_neither_threads_nor_spare_columns():
    rng = np.random.default_rng(0)
    bins = np.tile(rng.integers(64, size=(10, 600), dtype=np.uint8), (30, 1))  # So features tie.
    positive = rng.random(500) < bins[3, :500] / 64
    plain = boost(bins[:, :500].copy(), positive, np.zeros(500), 5, np.random.default_rng(1))
    shared = boost(bins, positive, np.zeros(500), 5, np.random.default_rng(1), Workers(3))
    np.testing.assert_equal(shared, plain)


def test_boosting_learns_a_conjunction_through_wrong_labels():
    rng = np.random.default_rng(0)
    bins = rng.integers(64, size=(20, 3000), dtype=np.uint8)
    truth = (bins[3] >= 20) & (bins[7] < 41)
    scores = np.zeros(3000)
    trees = boost(bins, truth & (rng.random(3000) < 0.8), scores, 10, rng)
    np.testing.assert_allclose(scores_of(bins, *trees), scores)
    assert ((scores > 0) == truth).mean() > 0.98


def scenes_of(patterns, groups=None, count=30):
    """A scene for each noisy copy of each class's pattern."""
    rng, scenes = np.random.default_rng(0), []
    for number in range(count):
        kind = number % len(patterns)
        image = np.kron(patterns[kind], np.full((8, 8), 150)) + rng.integers(100, size=(24, 24))
        pyramid, box = Pyramids.of(image.astype(np.uint8), False), np.array([[0.0, 0, 24, 24]])
        scenes.append(Scene(pyramid, box, np.array([kind]), groups[number] if groups else number))
    return Scenes.of(scenes)


DOT, LEFT = np.diag([0, 1, 0]), np.array([[1, 1, 0], [1, 0, 0], [1, 0, 0]])
TOP = DOT + 0.25 * np.outer([1, 0, 0], [0, 1, 0])  # A faint detail, which alone tells the class.


@pytest.mark.parametrize(
    ("patterns", "mirror", "expected"),
    [
        ([DOT], True, range(8)),
        ([DOT], False, [0, 3, 5, 6]),
        ([LEFT], True, [0, 1]),
        ([LEFT, DOT], False, [0]),
        ([LEFT, LEFT[:, ::-1]], True, [0]),
        ([TOP, TOP[::-1]], True, [0, 1]),
    ],
)
def test_turns_suit_unless_they_can_be_told_or_change_the_class(patterns, mirror, expected):
    turns, _ = learn_symmetries(scenes_of(patterns, count=60), 1, mirror, np.random.default_rng(0))
    assert turns.tolist() == list(expected)


def test_groups_are_held_out_whole_or_else_it_is_said(caplog):
    scenes = scenes_of([DOT], [number // 3 for number in range(30)])
    training, held_out = split(scenes, np.random.default_rng(0))
    assert len(held_out.objects) == 6 and not caplog.text
    assert not set(scenes.groups[training.numbers]) & set(scenes.groups[held_out.numbers])
    training, held_out = split(scenes_of([DOT], [0] * 30), np.random.default_rng(0))
    assert len(held_out.objects) == 6 and "flatter" in caplog.text


def test_calibration_recovers_true_probabilities():
    rng = np.random.default_rng(0)
    evidence, classes = rng.normal(0, 2, (5000, 3)), rng.integers(2, size=5000)
    truth = probabilities(evidence @ [0.6, 0.4, 0.1] - 1 - classes)
    prior = Calibration.before_fitting(np.ones((2, 4)), np.arange(2), 2, sized=False)
    fitted = prior.fitted(classes, evidence, np.zeros(5000), rng.random(5000) < truth)
    assert abs(probabilities(fitted.log_odds(classes, evidence)) - truth).mean() < 0.02
