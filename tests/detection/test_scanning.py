from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage
from skimage import data

from edgewise.detection.boxes import areas, intersections, iou
from edgewise.detection.pyramid import Strip, resample, strips
from edgewise.detection.scanning import Cascade
from edgewise.detection.suppression import apart, suppress
from edgewise.estimators.detector import Detector
from tests.detection.signs import sign

PHOTO = data.camera()[100:190, 200:330].copy()


@pytest.fixture(scope="module")
def cascade():
    return Detector.load(Path(__file__).with_name("signs-v1.edgewise")).cascade


def without_floors(cascade):
    return Cascade(cascade.ensemble, cascade.window, np.full(len(cascade.ensemble), -np.inf))


@pytest.mark.parametrize("step", [0.4, 1.0, 1.37, 2.0])
def test_resampling_is_bilinear_with_continued_edges(step):
    places = (np.mgrid[-5:70, -3:100] + 0.5) * step - 0.5
    expected = ndimage.map_coordinates(PHOTO.astype(float), places, order=1, mode="nearest")
    np.testing.assert_allclose(resample(PHOTO, step, -5, -3, 75, 103), expected, atol=1.2)


def test_without_rejection_a_window_scores_exactly_as_its_patch(cascade):
    for strip in strips(PHOTO, cascade.window, 40):
        hits = without_floors(cascade).scan(strip)
        assert len(hits.scores) == strip.rows * strip.columns
        patches = [strip.patch(cascade.window, *at) for at in zip(*hits[:2], strict=True)]
        np.testing.assert_array_equal(hits.scores, cascade.ensemble.score(np.array(patches)))


def test_rejection_drops_just_the_windows_that_fall_below_a_floor(cascade):
    image = PHOTO.copy()
    image[20:60, 30:90] = sign(60)
    strip = strips(image, cascade.window, 60)[0]
    patches = np.array([strip.patch(cascade.window, *at) for at in np.ndindex(strip[-2:])])
    sums = np.array([cascade.ensemble.score(patches, t + 1) for t in range(len(cascade.floors))])
    passing = (sums >= cascade.floors[:, None].astype(np.float32)).all(0)
    assert 0 < passing.sum() < len(passing) / 2
    np.testing.assert_array_equal(cascade.scan(strip).scores, sums[-1, passing])


def test_integrals_that_overflow_change_no_score(cascade):
    window = cascade.window
    image = np.full((3300, 3300), 255, np.uint8)
    image[-90:, -130:] = PHOTO
    rows, columns = ((3300 - side) // window.cell + 1 for side in window.shape)
    strip = Strip(image, 1.0, 1.0, 0, 0, rows, columns)
    integrals = cascade.integrals(strip)
    assert integrals.min() < 0
    few = Cascade(cascade.ensemble[:4], window, np.full(4, -np.inf))
    patches = np.array([strip.patch(window, rows - 1, columns - back) for back in range(1, 20)])
    np.testing.assert_array_equal(
        few.scores(strip, integrals)[-1, :-20:-1], few.ensemble.score(patches)
    )


def test_cutting_levels_into_strips_changes_nothing(cascade):
    image = data.camera()[:200, 100:300]
    whole, cut = (strips(image, cascade.window, 30, cells=cells) for cells in (10**6, 1))
    assert len(cut) > len(whole)
    found = [without_floors(cascade).detect(pieces, -np.inf) for pieces in (whole, cut)]
    np.testing.assert_allclose(*found)


def test_every_object_in_range_has_a_window_close_to_it(cascade):
    window, rng = cascade.window, np.random.default_rng(0)
    pieces = strips(np.zeros((200, 300), np.uint8), window, 40)
    windows = np.concatenate([s.boxes(window, *np.indices(s[-2:]).reshape(2, -1)) for s in pieces])
    sizes = rng.uniform(40, 295, (100, 1)) * [1, window.object_height / window.object_width]
    objects = np.hstack([rng.random((100, 2)) * ([300, 200] - sizes), sizes])
    assert iou(objects, windows).max(1).min() > 0.75


def test_neighbours_vote_for_a_box_and_parts_of_it_go():
    boxes = np.array([[0, 0, 20, 20], [2, 0, 20, 20], [5, 5, 6, 6], [18, 0, 20, 20.0]])
    found = suppress(boxes, np.array([4.0, 4, 3, 1]), -np.inf)
    np.testing.assert_allclose(found, [[1, 0, 20, 20, 4 + 2 * np.log(2)], [18, 0, 20, 20, 1]])
    np.testing.assert_array_equal(suppress(boxes, np.array([4.0, 4, 3, 1]), 5), found[:1])


@pytest.mark.parametrize("seed", range(5))
def test_suppression_equals_the_plain_greedy_rule(seed):
    rng = np.random.default_rng(seed)
    sizes = 8 * 2 ** rng.exponential(0.7, (600, 1)) * [1.5, 1]
    boxes, scores = np.hstack([rng.uniform(-20, 150, (600, 2)), sizes]), rng.normal(size=600)
    expected, left = [], np.argsort(-scores)
    while len(left):
        best, area = boxes[left[:1]], areas(boxes[left])
        covered = intersections(best, boxes[left])[0] >= np.minimum(area, area[0]) / 2
        voters = left[iou(best, boxes[left])[0] >= 0.65]
        votes = np.exp(scores[voters] / 2)
        expected.append([*np.average(boxes[voters], 0, votes), 2 * np.log(votes.sum())])
        left = left[~covered]
    np.testing.assert_allclose(
        suppress(boxes, scores, -np.inf), sorted(expected, key=lambda b: -b[4])
    )


def test_apart_agrees_with_the_matrix_of_overlaps():
    boxes, others = np.split(np.random.default_rng(0).uniform(1, 30, (210, 4)), [200])
    np.testing.assert_array_equal(apart(boxes, others, 0.35), iou(boxes, others).max(1) < 0.35)
