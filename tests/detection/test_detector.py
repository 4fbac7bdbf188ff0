import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

from edgewise.detection.boxes import iou
from edgewise.detection.evaluation import evaluate, evaluate_classes
from edgewise.errors import InputError
from edgewise.estimators.detector import Detector
from edgewise.io import storage
from tests.detection.signs import SHAPES, clutter, scenes, shapes, sign

STORED = Path(__file__).with_name("signs-v1.edgewise")
TRAINING = scenes([54, 60, 66, 72, 78, 84], seed=0)
TEST = scenes([40, 48, 60, 75, 96, 120, 150, 180], seed=1)


@pytest.fixture(scope="module")
def detector():
    return Detector(mirror=False, rounds=48, n_jobs=1).fit(*TRAINING)


def counts(detector):
    curve = evaluate([detector.detect(image) for image in TEST[0]], TEST[1], overlap=0.65)
    return curve.counts_at(detector.threshold)


def test_a_few_boxes_teach_it_smaller_and_larger_objects(detector):
    assert counts(detector) == (8, 0)


def test_crops_and_small_negatives_teach_it_too():
    rng = np.random.default_rng(0)
    crops = [sign(54, 190 + 10 * n, 15 * n) for n in range(6)]
    detector = Detector(rounds=48, n_jobs=1).fit_crops(
        crops, [clutter(rng, 90, 120) for _ in range(20)]
    )
    right, false = counts(detector)
    assert right == 8
    assert false <= 1
    assert len(detector.detect(np.pad(sign(60)[:, ::-1], 20, "edge"))) == 1


def test_without_mirroring_a_mirror_image_is_not_found(detector):
    image, box = np.pad(sign(60), 20, "edge"), np.array([[20.0, 20, 60, 40]])
    assert iou(detector.detect(image), box).max() > 0.8
    assert iou(detector.detect(image[:, ::-1]), box).max(initial=0) < 0.5


def test_threads_storage_and_pickling_change_nothing(tmp_path):
    detector = Detector(rounds=4, n_jobs=1).fit(*TRAINING)
    Detector(rounds=4, n_jobs=2).fit(*TRAINING).save(tmp_path / "model")
    loaded = pickle.loads(pickle.dumps(Detector.load(tmp_path / "model")))
    loaded.n_jobs = 2
    image = np.block([TEST[0][:4], TEST[0][4:]])
    assert loaded.threshold == detector.threshold
    np.testing.assert_array_equal(loaded.detect(image, -np.inf), detector.detect(image, -np.inf))


def test_a_file_of_format_version_1_detects_as_it_did():
    found = Detector.load(STORED).detect(np.pad(sign(60), 20, "edge"))
    np.testing.assert_allclose(found, [[19.336, 19.285, 59.508, 39.672, 9.431]], atol=0.01)


def test_the_size_range_limits_what_is_found(detector):
    image = np.hstack([TEST[0][2], TEST[0][6]])
    assert detector.detect(image, max_size=80)[:, 2] == pytest.approx([60], rel=0.15)
    assert detector.detect(image, min_size=110)[:, 2] == pytest.approx([150], rel=0.15)
    for sizes in ({"min_size": 90, "max_size": 50}, {"min_size": 1}, {"max_size": np.nan}):
        with pytest.raises(InputError):
            detector.detect(image, **sizes)


@pytest.mark.parametrize("shape", [(1, 1), (15, 20), (5, 10_000), (10_000, 20)])
def test_an_image_smaller_than_the_window_has_no_boxes(detector, shape):
    assert detector.detect(np.zeros(shape, np.uint8), -np.inf).shape == (0, 5)


def test_the_far_corner_of_a_huge_white_image_scores_as_a_small_image(detector):
    found = []
    for side in (200, 5000):
        image = np.full((side, side), 255, np.uint8)
        image[-80:-20, -110:-20] = sign(90, 255)
        (box,) = detector.detect(image, min_size=60)
        assert iou(box[None], np.array([[side - 110, side - 80, 90, 60]])) > 0.8
        found.append(box[4])
    # The two grids of windows meet the object at different fractions of a step.
    assert found[1] == pytest.approx(found[0], rel=0.1)


def test_an_object_partly_off_the_image_is_found(detector):
    (box,) = detector.detect(np.pad(sign(90), 30, "edge")[:, 39:])
    assert box[0] < 0


def test_odd_boxes_are_used_where_they_can_be_and_otherwise_named(caplog):
    images, boxes = TRAINING[0][:4], TRAINING[1][:4]
    odd = [[10, 10, 3, 2], [10, 10, 90, 8], [180, 10, 60, 40], [-10, 100, 60, 40]]
    Detector(rounds=2, n_jobs=1).fit(images, [*boxes[:3], np.vstack([boxes[3], odd])])
    named = [message for message in caplog.messages if message.startswith("image 3: ")]
    for message, cause in zip(named, ["3x2 box", "outside"], strict=True):
        assert cause in message


def test_too_little_background_is_reported(caplog):
    images = [np.pad(sign(30), 1, "edge")] * 3
    Detector(rounds=2, n_jobs=1).fit(images, [[1, 1, 30, 20]] * 3)
    assert "Add images that do not show the object" in caplog.text


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda d: d.fit(TRAINING[0], TRAINING[1][:2]), "6 images but 2"),
        (lambda d: d.fit(TRAINING[0][:2], TRAINING[1][:2]), "at least 3"),
        (lambda d: d.fit(*TRAINING, labels=[["a", "b"]] * 6), "1 boxes but 2 labels"),
        (lambda d: d.fit(*TRAINING, groups=[1, 2]), "6 images but 2 groups"),
        (lambda d: d.fit([], []), "at least 3"),
        (lambda d: d.fit(TRAINING[0][:1], [[[0, 0, np.nan, 9]]]), "image 0"),
        (lambda d: d.fit_crops([sign(30)] * 3, []), "negative"),
        (lambda d: d.fit_crops([sign(30)] * 3, ["missing.png"]), "missing.png"),
        (lambda d: d.fit_crops([sign(30, 9, 9)] * 3, [sign(300, 9, 9)]), "blank"),
        (lambda d: d.detect(sign(30)), "not trained"),
    ],
)
def test_bad_input_is_named(fit, message):
    with pytest.raises(InputError, match=message):
        fit(Detector(rounds=2, n_jobs=1))


@pytest.fixture(scope="module")
def of_shapes():
    images, boxes, labels = shapes(16, seed=0)
    # A quarter of the red discs have no box.
    boxes[:4], labels[:4] = [some[1:] for some in boxes[:4]], [some[1:] for some in labels[:4]]
    return Detector(rounds=48, n_jobs=1).fit(images, boxes, labels=labels)


def test_classes_of_one_shape_or_one_colour_get_their_own_tight_boxes(of_shapes):
    images, boxes, labels = shapes(8, seed=1)
    found, named = zip(*map(of_shapes.detect_labelled, images), strict=True)
    curves = evaluate_classes(found, named, boxes, labels, overlap=0.75)
    assert list(curves) == of_shapes.classes == sorted(SHAPES) == list(of_shapes.held_out_precision)
    assert sum(curve.counts_at(0)[0] for curve in curves.values()) >= 22
    assert sum(map(len, found)) <= 25


def test_scores_are_probabilities_and_a_threshold_only_filters(of_shapes):
    (image,), _, _ = shapes(1, seed=2)
    every = of_shapes.detect(image, 0)
    assert (every[:, 4] >= 0).all() and (np.diff([1, *every[:, 4]]) <= 0).all()
    np.testing.assert_array_equal(of_shapes.detect(image, -np.inf), every)
    np.testing.assert_array_equal(
        of_shapes.detect(image), every[every[:, 4] >= of_shapes.threshold]
    )
    assert of_shapes.detect(image[..., 0]).shape[1] == 5


def test_a_class_that_cannot_be_learnt_is_named(caplog):
    images, boxes = scenes([60] * 10, seed=3)
    places = np.random.default_rng(0).integers(90, size=(10, 2))
    boxes = [[*some, [*place, 45, 30]] for some, place in zip(boxes, places, strict=True)]
    Detector(rounds=16, n_jobs=1).fit(images, boxes, labels=[["sign", "nothing"]] * 10)
    assert "'nothing' was not learnt" in caplog.text and "'sign' was not" not in caplog.text


def test_deep_images_are_read_on_the_stored_scale(tmp_path):
    def deep(image):
        return 30_000 + 3 * image.astype(np.uint16)

    Detector(rounds=16, n_jobs=1).fit(list(map(deep, TRAINING[0])), TRAINING[1]).save(
        tmp_path / "m"
    )
    image = deep(TEST[0][3])
    image[0, 0] = 65_535
    assert iou(Detector.load(tmp_path / "m").detect(image)[:1], TEST[1][3]) > 0.65


def test_one_large_image_is_cut_into_tiles_and_ignored_regions_teach_nothing():
    image = np.block([[np.tile(each, (1, 8))] for each in TRAINING[0][:3]])
    boxes = np.concatenate(
        [TRAINING[1][row] + [200 * column, 150 * row, 0, 0] for row, column in np.ndindex(3, 8)]
    )
    left = boxes[:, 0] < 400
    detector = Detector(rounds=16, n_jobs=1).fit(
        [image], [boxes[left]], ignored=[[400, 0, 1200, 450]]
    )
    assert iou(boxes[~left], detector.detect(image)).max(1).min() > 0.6


@pytest.mark.parametrize(
    "damage",
    [
        lambda state: state["model"]["cascade"]["trees"]["rectangles"].fill(99),
        lambda state: state["model"]["cascade"]["window"].update(cell=0),
        lambda state: state["model"]["refinement"]["second_look"]["weights"].fill(np.nan),
        lambda state: state["model"]["refinement"]["second_look"]["layers"].pop(),
        lambda state: state["model"]["refinement"].update(turns=[8]),
        lambda state: state["model"].update(colour=False),
        lambda state: state["model"].update(scale_step=1),
        lambda state: state.update(names=["one"]),
        lambda state: state.update(min_size=0),
    ],
)
def test_a_damaged_model_is_refused(of_shapes, damage, tmp_path):
    damage(state := copy.deepcopy(of_shapes.to_state()))
    storage.save(tmp_path / "model", "detector", state)
    with pytest.raises(InputError, match="damaged"):
        Detector.load(tmp_path / "model")


def test_it_draws_itself(detector):
    assert detector.draw().axes[0].get_title() == "mean object"
