import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from edgewise.detection import uiuc
from edgewise.detection.boxes import iou
from edgewise.detection.evaluation import Curve, evaluate, evaluate_classes, mean_average_precision
from edgewise.errors import InputError
from edgewise.figures.detection import precision_recall_figure, samples_figure
from edgewise.figures.style import save_figure

NOTHING = np.empty((0, 5))


def random_scenes(seed):
    random = np.random.default_rng(seed)

    def boxes(count):
        return np.hstack([random.uniform(0, 60, (count, 2)), random.uniform(20, 50, (count, 2))])

    truths = [boxes(random.integers(5)) for _ in range(25)]
    crowds = [boxes(random.integers(2)) for _ in truths]
    detections = []
    for truth in truths:
        found = np.vstack([truth, truth, boxes(random.integers(4))])
        found += random.normal(0, 3, found.shape)
        detections.append(np.column_stack([found, random.random(len(found)).round(1)]))
    return detections, truths, crowds


def labels_of(boxes, classes):
    return (boxes[:, 2] // 8 % classes).astype(int)


def coco_precisions(detections, truths, crowds, classes):
    objects = [
        {"image_id": image, "bbox": box, "area": 1, "category_id": label, "iscrowd": crowd}
        for crowd, groups in enumerate([truths, crowds])
        for image, boxes in enumerate(groups)
        for box, label in zip(boxes.tolist(), labels_of(boxes, classes), strict=True)
    ]
    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": image} for image in range(len(truths))],
        "categories": [{"id": label} for label in range(classes)],
        "annotations": [{"id": number, **each} for number, each in enumerate(objects, 1)],
    }
    truth.createIndex()
    results = [
        {"image_id": image, "bbox": box, "score": score, "category_id": label}
        for image, found in enumerate(detections)
        for (*box, score), label in zip(found.tolist(), labels_of(found, classes), strict=True)
    ]
    peer = COCOeval(truth, truth.loadRes(results), "bbox")
    peer.evaluate()
    peer.accumulate()
    precisions = peer.eval["precision"][:, :, :, 0, -1].mean(axis=(1, 2))
    return dict(zip(peer.params.iouThrs, precisions, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_average_precision_matches_pycocotools(seed):
    detections, truths, crowds = random_scenes(seed)
    for overlap, expected in coco_precisions(detections, truths, crowds, 1).items():
        curve = evaluate(detections, truths, overlap, crowds)
        assert curve.average_precision == pytest.approx(expected, abs=1e-9)


def test_mean_average_precision_matches_pycocotools():
    detections, truths, crowds = scenes = random_scenes(0)
    named, true, crowded = ([labels_of(boxes, 3) for boxes in each] for each in scenes)
    for overlap, expected in coco_precisions(*scenes, 3).items():
        curves = evaluate_classes(detections, named, truths, true, overlap, crowds, crowded)
        assert mean_average_precision(curves) == pytest.approx(expected, abs=1e-9)


def test_iou():
    others = np.array([[0, 0, 2, 2], [1, 0, 2, 2], [5, 5, 1, 1], [0, 0, 0, 0]])
    np.testing.assert_allclose(iou(others[:1], others), [[1, 1 / 3, 0, 0]])


@pytest.mark.parametrize(
    ("scores", "correct", "expected"),
    [
        ([4, 3, 2, 1], [1, 0, 1, 0], 0.5),
        ([4], [1], 0.5),
        ([4, 3, 3], [1, 1, 0], 0.75),
        ([4, 3, 3], [1, 0, 1], 0.75),
        ([], [], 0),
    ],
)
def test_recall_at_equal_error(scores, correct, expected):
    curve = Curve(np.array(scores, float), np.array(correct, bool), objects=2)
    assert curve.recall_at_equal_error == expected


def test_no_detections_and_no_objects():
    curve = evaluate([NOTHING], [np.ones((1, 4))])
    assert (curve.average_precision, curve.counts_at(0)) == (0, (0, 0))
    with pytest.raises(InputError, match="no true boxes"):
        evaluate([NOTHING], [np.empty((0, 4))])


def test_uiuc_locations_are_row_then_column():
    scenes = uiuc.parse_locations("0: (48,26)\r\n1: (56,-10) (60,92)\r\n2:\r\n\r\n")
    assert [scene.tolist() for scene in scenes] == [
        [[26, 48, 100, 40]],
        [[-10, 56, 100, 40], [92, 60, 100, 40]],
        [],
    ]


@pytest.mark.parametrize(
    ("box", "right"),
    [
        ((25, 0, 100, 40), True),
        ((26, 0, 100, 40), False),
        ((0, -10, 100, 40), True),
        ((0, -11, 100, 40), False),
        ((20, 8, 100, 40), False),
        ((-25, -10, 150, 60), True),
    ],
)
def test_uiuc_ellipse(box, right):
    assert uiuc.matches(np.array([[*box, 1.0]]), np.array([[0, 0, 100, 40]])) == [right]


def test_uiuc_counts_a_car_once():
    found = np.array([[0, 0, 100, 40, 1.0], [5, 0, 100, 40, 2.0]])
    curve = uiuc.evaluate([found, NOTHING], uiuc.parse_locations("0: (0,0)\n1: (0,0)"))
    assert (curve.correct.tolist(), curve.recall.tolist()) == ([True, False], [0.5, 0.5])


def test_figures_show_every_box_and_take_any_title(tmp_path):
    found = np.array([[0, 0, 5, 5, 1.0], [4, 4, 5, 5, 0.5]])
    truth, right = np.array([[0, 0, 5, 5]]), np.array([True, False])
    sheet = samples_figure([np.zeros((9, 12), np.uint8)], [found], [right], [truth], [r"$\x$"])
    assert len(sheet.axes[0].patches) == 3
    save_figure(sheet, tmp_path / "sheet.png")
    for detections in found, NOTHING:
        save_figure(precision_recall_figure(evaluate([detections], [truth]), 0), tmp_path / "c.png")
