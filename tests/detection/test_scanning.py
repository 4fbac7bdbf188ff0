from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage
from skimage import data

from edgewise.boosting.ensemble import Ensemble
from edgewise.boosting.ensemble import Trees as PatchTrees
from edgewise.boosting.settings import Settings
from edgewise.detection.boxes import areas, intersections, iou
from edgewise.detection.cascade import Cascade, Trees
from edgewise.detection.pyramid import Pyramids, plane_for, resample
from edgewise.detection.rectangle_features import Features
from edgewise.detection.suppression import NEVER, Suppression, nearest_objects
from edgewise.detection.warping import cut_out, plain_warps, samples_of, turned_back
from edgewise.detection.window import Window, strips
from edgewise.estimators.detector import Detector
from tests.detection.signs import sign

PHOTO = data.camera()[100:190, 200:330].copy()
COLOUR = data.astronaut()[60:200, 150:310].copy()


@pytest.fixture(scope="module")
def cascade():
    return Detector.load(Path(__file__).with_name("signs-v1.edgewise")).record.model.cascade


def without_floors(cascade):
    return Cascade(cascade.trees, cascade.window, np.full(len(cascade.floors), -np.inf))


def patch_sums(cascade, image, rows, columns):
    """The running sums that the patch classifier gives the windows of an image at its own scale."""
    window = cascade.window
    settings = Settings(orientations=6, normalise=True, learner="tree", depth=2, cell=window.cell)
    ensemble = Ensemble(settings, window.shape, PatchTrees(*cascade.trees))
    views = np.lib.stride_tricks.sliding_window_view(image, window.shape)
    patches = views[:: window.cell, :: window.cell][rows, columns].reshape(-1, *window.shape)
    return np.array([ensemble.score(patches, count + 1) for count in range(len(ensemble))])


def whole_strip(image, window):
    sides = (np.subtract(image.shape, window.shape) // window.cell + 1).tolist()
    return np.array([[1.0, 0, 0, *sides]])


@pytest.mark.parametrize("step", [0.4, 1.0, 1.37, 2.0])
def test_resampling_is_bilinear_with_continued_edges(step):
    places = (np.mgrid[-5:70, -3:100] + 0.5) * step - 0.5
    expected = ndimage.map_coordinates(PHOTO.astype(float), places, order=1, mode="nearest")
    resample(PHOTO, step, -5.0, -3.0, pixels := np.empty((75, 103), np.uint8))
    np.testing.assert_allclose(pixels, expected, atol=1.2)


def test_octaves_are_means_of_brightness_and_opponent_colours():
    pyramid = Pyramids.of(COLOUR[:139, :157], colour=True)
    r, g, b = (
        np.pad(COLOUR[:139, :157], [(0, 1), (0, 1), (0, 0)], "edge")
        .astype(float)
        .transpose(2, 0, 1)
    )
    planes = 0.3 * r + 0.587 * g + 0.113 * b, 128 + (r - g) / 2, 128 + (2 * b - r - g) / 4
    for number, plane in enumerate(planes):
        half, size = plane_for(*pyramid, 0, number, 3.9)
        assert size == 2
        np.testing.assert_allclose(half, plane.reshape(70, 2, 79, 2).mean((1, 3)), atol=1.3)


def test_a_window_scores_as_its_patch_and_goes_only_below_a_floor(cascade):
    image = PHOTO.copy()
    image[20:60, 30:90] = sign(60)
    sums = patch_sums(cascade, image, slice(None), slice(None))
    scanned = Pyramids.of(image, False), whole_strip(image, cascade.window)
    np.testing.assert_array_equal(without_floors(cascade).scan(*scanned)[:, 4], sums[-1])
    passing = (sums >= cascade.floors[:, None].astype(np.float32)).all(0)
    assert 0 < passing.sum() < len(passing) / 2
    np.testing.assert_array_equal(cascade.scan(*scanned)[:, 4], sums[-1, passing])


def test_integrals_that_overflow_change_no_score(cascade):
    image = np.full((3300, 3300), 255, np.uint8)
    image[-90:, -130:] = PHOTO
    few = Cascade(Trees(*(each[:4] for each in cascade.trees)), cascade.window, np.full(4, -np.inf))
    found = few.scan(Pyramids.of(image, False), whole_strip(image, few.window))
    np.testing.assert_array_equal(found[-20:, 4], patch_sums(few, image, -1, slice(-20, None))[-1])


@pytest.mark.parametrize("turn", [0, 3, 5])
def test_training_sees_the_values_that_a_scan_in_colour_sees(turn):
    window, pyramid = Window.for_objects(1, 40, 1), Pyramids.of(COLOUR[:128, :160], True)
    features = Features.draw(120, window, True, True, np.random.default_rng(0))
    shaped = features.rectangles.reshape(-1, 3, 2, 5), features.weights.reshape(-1, 3, 2)
    trees = Trees(*shaped, np.full((40, 3), 0.37), np.tile([0.0, 1, 2, 3], (40, 1)))
    turned = pyramid.turned(0, turn)
    found = Cascade(trees, window, np.full(40, -np.inf)).scan(
        turned, strips(turned.shape(0), window, 50)
    )
    samples = samples_of(0, turned_back(found, pyramid.shape(0), turn), turn)
    above = features.values(pyramid, plain_warps(samples)).reshape(40, 3, -1) >= 0.37
    sums = np.where(above[:, 0], 2 + above[:, 2], above[:, 1]).sum(0)
    # Rounding moves a few values across a threshold.
    assert abs(sums - found[:, 4]).mean() < 0.1 * found[:, 4].std()


@pytest.mark.parametrize("turn", range(8))
def test_a_cut_out_is_the_box_in_its_turn(turn):
    warp = plain_warps(samples_of(0, np.array([[30.0, 20, 40, 24]]), turn))[0]
    expected = PHOTO[20:44, 30:70][:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]
    expected = expected.T if turn & 4 else expected
    size, patch = tuple(map(float, expected.shape)), np.empty(expected.shape, np.uint8)
    cut_out(*Pyramids.of(PHOTO, False), warp, size, 4, patch, np.empty((0, 1, 1), np.uint8))
    np.testing.assert_allclose(patch, expected, atol=1)


@pytest.mark.parametrize("seed", range(6))
def test_a_turned_cut_out_is_bilinear_up_to_and_beyond_the_edges(seed):
    rng = np.random.default_rng(seed)
    image = rng.integers(256, size=[(1, 1), (9, 1), (30, 21)][seed % 3], dtype=np.uint8)
    shape, centre, angle = rng.integers(1, 40, 2), rng.random(2) * image.shape, rng.uniform(0, 7)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    warp = plain_warps(samples_of(0, np.array([[*centre[::-1] - 10, 20, 20]]), 0))[0]
    warp[3:7], patch = 20 * turn.ravel(), np.empty(shape, np.uint8)
    cut_out(*Pyramids.of(image, False), warp, (20.0, 20.0), 4, patch, np.empty((0, 1, 1), np.uint8))
    places = (np.indices(shape).T - (shape - 1) / 2) @ turn + centre - 0.5
    expected = ndimage.map_coordinates(image.astype(float), places.T, order=1, mode="nearest")
    np.testing.assert_allclose(patch, expected, atol=2.5)


def test_cutting_levels_into_strips_changes_nothing(cascade):
    pyramid = Pyramids.of(data.camera()[:400, 100:200], False)
    whole, cut = (strips((400, 100), cascade.window, 30, cells=cells) for cells in (10**6, 1))
    assert len(cut) > len(whole)
    np.testing.assert_allclose(
        *(without_floors(cascade).scan(pyramid, each) for each in (whole, cut))
    )


def test_every_object_in_range_has_a_window_close_to_it(cascade):
    window, rng = cascade.window, np.random.default_rng(0)
    blank = Pyramids.of(np.zeros((200, 300), np.uint8), False)
    windows = without_floors(cascade).scan(blank, strips((200, 300), window, 40))
    sizes = rng.uniform(40, 295, (100, 1)) * [1, 1 / window.aspect]
    objects = np.hstack([rng.random((100, 2)) * ([300, 200] - sizes), sizes])
    assert iou(objects, windows).max(1).min() > 0.72


@pytest.mark.parametrize(("overlap", "cover"), [(NEVER, 0.5), (0.4, NEVER), (0.3, 0.8)])
def test_suppression_equals_the_plain_greedy_rule(overlap, cover):
    rng = np.random.default_rng(0)
    sizes = 8 * 2 ** rng.exponential(0.7, (600, 1)) * [1.5, 1]
    boxes, scores = np.hstack([rng.uniform(-20, 150, (600, 2)), sizes]), rng.normal(size=600)
    expected, left = [], np.argsort(-scores)
    while len(left):
        best, area = boxes[left[:1]], areas(boxes[left])
        overlaps = iou(best, boxes[left])[0]
        covered = intersections(best, boxes[left])[0] >= np.minimum(area, area[0]) * cover
        votes = np.exp(scores[voters := left[overlaps >= 0.65]] / 2)
        expected.append([*np.average(boxes[voters], 0, votes), 2 * np.log(votes.sum()), left[0]])
        left = left[~covered & (overlaps < overlap)]
    found = Suppression(overlap, cover, 0.65, 2.0).apply(np.column_stack([boxes, scores]))
    np.testing.assert_allclose(np.column_stack(found), expected)


def test_nearest_objects_agrees_with_the_matrix_of_overlaps():
    boxes, objects = np.split(np.random.default_rng(0).uniform(1, 30, (210, 4)), [200])
    scenes = np.arange(200) % 2
    table = iou(boxes, objects) * (scenes[:, None] == (np.arange(10) >= 4))
    nearest, overlaps = nearest_objects(boxes, scenes, objects, np.array([0, 4, 10]), True)
    np.testing.assert_array_equal(nearest, table.argmax(1))
    np.testing.assert_allclose(overlaps, table.max(1))
