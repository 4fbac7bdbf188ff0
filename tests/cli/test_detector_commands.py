import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from edgewise.cli import main
from edgewise.detection.annotations import read_annotations
from edgewise.detection.boxes import iou
from edgewise.estimators import detector
from tests.detection.signs import write_shapes
from tests.pictures import write_examples


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def boxes(result):
    header, *rows = csv.reader(io.StringIO(result.stdout))
    assert header == ["path", "x", "y", "width", "height", "score", "label"]
    return np.array([row[1:6] for row in rows], float).reshape(-1, 5)


@pytest.fixture(scope="module", autouse=True)
def root(tmp_path_factory):
    """The examples' folder as the working directory, with a model of few trees."""
    folder = tmp_path_factory.mktemp("detector")
    write_examples(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(detector.Detector.__init__, "__defaults__", (True, 32, -1, 0))
        assert "12 boxes" in run("train-detector", "--boxes", "boxes.csv", "-o", "model").stderr
        yield folder


def test_detect_prints_the_object_first():
    truth = read_annotations("test-boxes.csv")
    for path, box in zip(truth.paths, truth.boxes, strict=True):
        assert iou(boxes(run("detect", "model", path))[:1], box) > 0.5


def test_training_on_crops_without_mirroring():
    crops = "--positives", "positives", "--negatives", "negatives"
    run("train-detector", *crops, "--no-mirror", "-o", "crops")
    assert not detector.Detector.load("crops").mirror
    found = boxes(run("detect", "crops", "test-scenes/0.png", "--threshold=-inf"))
    assert iou(found[:1], read_annotations("test-boxes.csv").boxes[0]) > 0.4


def test_threads_change_nothing():
    one, two = (run("detect", "model", "test-scenes", "-j", jobs).stdout for jobs in (1, 2))
    assert one == two and "test-scenes/2.png" in one


def test_threshold_and_size_range():
    assert len(boxes(run("detect", "model", "test-scenes", "--threshold", 1e9))) == 0
    sizes = "--min-size", 22, "--max-size", 26
    widths = boxes(run("detect", "model", "test-scenes", "--threshold=-inf", *sizes))[:, 2]
    assert len(widths) and ((widths > 19) & (widths < 30)).all()


def test_boxes_are_in_the_upright_frame(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    turned = Image.open("test-scenes/0.png").transpose(Image.Transpose.ROTATE_90)
    turned.save(tmp_path / "turned.png", exif=exif)
    found = boxes(run("detect", "model", tmp_path / "turned.png", "--draw", tmp_path / "drawn"))
    np.testing.assert_array_equal(found, boxes(run("detect", "model", "test-scenes/0.png")))
    assert Image.open(tmp_path / "drawn/turned.png").size == (128, 96)


def test_evaluate(tmp_path):
    arguments = "evaluate", "model", "--boxes", "test-boxes.csv"
    report = json.loads(run(*arguments, "--json", "--plots", tmp_path).stdout)
    assert (report["objects"], report["found"], report["average_precision"]) == (3, 3, 100)
    assert {path.name for path in tmp_path.iterdir()} == {"precision-recall.png", "detections.png"}
    assert "3 of 3 objects found" in run(*arguments).stdout


def test_evaluate_one_class_of_several():
    header, *rows = Path("test-boxes.csv").read_text().split()
    lines = [
        f"{header},class",
        *(f"{row},disc" for row in rows),
        "test-scenes/0.png,90,30,24,24,tile",
    ]
    Path("two.csv").write_text("\n".join(lines))
    arguments = "evaluate", "model", "--boxes", "two.csv"
    assert "--label" in run(*arguments, code=1).stderr
    assert "0 of 1 objects found" in run(*arguments, "--label", "tile").stdout


def test_evaluate_names_training_images():
    result = run("evaluate", "model", "--boxes", "boxes.csv", "--json")
    assert "also trained on" in result.stderr
    assert len(json.loads(result.stdout)["also_trained_on"]) == json.loads(result.stdout)["images"]


def test_an_export_is_trained_on_one_split_and_measured_on_the_other(tmp_path):
    write_shapes(tmp_path / "train", 12, seed=0)
    table = write_shapes(tmp_path / "valid", 4, seed=1)
    table.write_text(table.read_text().replace("red ring", "red disc", 1))
    result = run("train-detector", tmp_path, "-o", "shapes")
    assert "36 boxes in 12 images" in result.stderr and "held out of training" in result.stderr
    assert "red disc taken for red ring: 1" in result.stdout
    arguments = "evaluate", "shapes", "--boxes", tmp_path, "--json"
    report = json.loads(run(*arguments, "--plots", tmp_path / "plots").stdout)
    precisions = [own["average_precision"] for own in report["classes"].values()]
    assert (report["images"], report["found"], precisions[0]) == (4, 11, 100)
    assert report["average_precision"] == pytest.approx(np.mean(precisions))
    narrowed = json.loads(run(*arguments, "--label", "green disc").stdout)
    assert (narrowed["objects"], narrowed["found"], narrowed["false"]) == (4, 4, 0)
    assert "names must agree" in run("evaluate", "shapes", "--boxes", "boxes.csv", code=1).stderr


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("train-detector -o new", 2, "is a directory"),
        ("train-detector -o other", 2, "Give either"),
        ("train-detector --positives positives -o other", 2, "Give either"),
        ("train-detector --boxes boxes.csv -o model", 1, "exists"),
        ("train-detector --boxes boxes.csv --negatives scenes -o other", 1, "also negatives"),
        ("train-detector --positives positives --negatives . -o other", 1, "also negatives"),
        ("detect model boxes.csv", 1, "Cannot read boxes.csv"),
        ("detect boxes.csv scenes", 1, "not an edgewise file"),
        ("detect model scenes --threshold nan", 2, "must be numbers"),
        ("detect model scenes --min-size 50 --max-size 40", 2, "larger than"),
        ("detect model scenes --min-size 1", 1, "pixels wide"),
    ],
)
def test_bad_input_is_named_before_any_output(line, code, cause):
    result = run(*line.split(), code=code)
    assert cause in result.stderr and not result.stdout
