import csv
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from sklearn.datasets import load_svmlight_file

import edgewise
from edgewise.cli import main
from edgewise.io import decoding
from tests.networks import write_network
from tests.pictures import SHAPES, write_classes


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    root = tmp_path_factory.mktemp("trained")
    write_classes(root / "train", 4)
    write_classes(root / "test", 2, seed=1)
    result = run("train", root / "train", "-o", root / "model", "--preset", "fast")
    assert result.stdout.startswith("Accuracy: 100.0%") and "12 images" in result.stderr
    return root


@pytest.fixture(autouse=True)
def in_a_copy(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained, tmp_path / "Bob's data"))


def test_predict_gives_what_the_api_gives():
    paths, labels, classes = edgewise.list_classes("train")
    fitted = edgewise.ImageClassifier("fast").fit(paths, np.array(classes)[labels])
    rows = table(run("predict", "model", "test").stdout)
    assert [row["label"] for row in rows] == [Path(row["path"]).parent.name for row in rows]
    expected = fitted.predict_proba(edgewise.list_images("test")).max(axis=1)
    assert [float(row["score"]) for row in rows] == pytest.approx(expected, abs=1e-4)


def test_the_default_marks_strangers_and_shows_what_it_chose_and_why():
    Image.effect_noise((64, 64), 80).save("test/circles/stranger.png")
    Path("test/squares/2.png").rename("test/triangles/misfiled.png")
    trained = run("train", "train", "-o", "strong", "--network", write_network("net.onnx"))
    assert "95% interval" in trained.stdout and "groups" in trained.stderr
    rows = table(run("predict", "strong", "test/circles").stdout)
    assert [row["unfamiliar"] for row in rows] == ["false", "false", "true"]
    shown = run("show", "strong").stdout
    assert "at any angle" in shown and "network" in shown and trained.stdout in shown
    assert "'circles'" in run("show", "strong", "test/circles/0.png").stdout
    run("evaluate", "strong", "test", "--plots", "plots")
    assert Path("0-shown.png").exists() and Path("plots/mistakes.png").exists()
    run("show", "strong", "--parts", "-o", "shares.svg")
    assert "Share of the kernel" in Path("shares.svg").read_text()
    assert "preset strong" in run("show", "model", "test/circles/1.png", code=1).stderr


def test_a_model_of_format_version_1_leaves_unfamiliar_empty():
    old = Path(__file__).parents[1] / "fixtures/v1/strong.edgewise"
    assert {row["unfamiliar"] for row in table(run("predict", old, "test").stdout)} == {""}
    assert "mirror images" in run("show", old).stdout


def test_top_k_as_json():
    records = json.loads(run("predict", "model", "test/squares/2.png", "-k", 9, "--json").stdout)
    scores = [record["score"] for record in records]
    assert list(records[0].values()) == ["test/squares/2.png", "squares", scores[0], False]
    assert list(records[0]) == ["path", "label", "score", "unfamiliar"]
    assert scores == sorted(scores, reverse=True) and sum(scores) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    "names", [("NA", "None", "007"), ("1e3", "<b>", "$x_^$"), ("=1+1", "-1", '猫, "a"')]
)
def test_class_names_stay_text(names):
    for shape, name in zip(SHAPES, names, strict=True):
        Path("train", shape).rename(Path("train", name))
    run("train", "train", "-o", "odd", "--preset", "fast")
    rows = table(run("predict", "odd", "train").stdout)
    assert {row["label"] for row in rows} == {name.replace("=", "'=") for name in names}
    assert all(Path(row["path"]).exists() for row in rows)
    report = json.loads(run("evaluate", "odd", "train", "--json").stdout)
    assert [row["class"] for row in report["classes"]] == sorted(names)
    run("show", "odd", "-o", "odd.svg")


def test_evaluate_finds_mistakes_and_images_that_were_trained_on():
    Image.open("train/circles/0.png").save("test/circles/again.bmp")
    Path("test/squares/2.png").rename("test/triangles/$misfiled^$.png")
    result = run("evaluate", "model", "test", "--plots", "plots")
    assert "again.bmp" in result.stderr and "66.7%        2       3  triangles" in result.stdout
    assert sorted(os.listdir("plots")) == ["confusion.png", "mistakes.png"]  # noqa: PTH208
    assert "exists" in run("evaluate", "model", "test", "--plots", "plots", code=1).stderr
    report = json.loads(run("evaluate", "model", "test", "--json").stdout)
    assert report["also_trained_on"] == ["test/circles/again.bmp"]
    assert [(m["class"], m["label"]) for m in report["mistakes"]] == [("triangles", "squares")]
    assert (report["accuracy"], report["mean_class_accuracy"]) == pytest.approx((600 / 7, 800 / 9))


def test_evaluate_matches_classes_by_name():
    shutil.rmtree("test/circles")
    assert "Accuracy: 100.0%" in run("evaluate", "model", "test", "--plots", "none wrong").stdout
    Path("test/squares").rename("test/boxes")
    assert "boxes" in run("evaluate", "model", "test", code=1).stderr


@pytest.mark.parametrize(
    "command",
    [
        "train train -o out --preset fast",
        "predict model train",
        "evaluate model train",
        "describe train -o out --format npz",
        "learn-parts train -o out --size 5",
    ],
)
def test_unreadable_images_are_all_named_and_can_be_skipped(command):
    Path("train/circles/empty.jpg").touch()
    Path("train/squares/phone.heic").write_bytes(b"\0\0\0\x18ftypheic")
    refused = run(*command.split(), code=1)
    assert not refused.stdout and not Path("out").exists() and "--skip-unreadable" in refused.stderr
    for result in (refused, run(*command.split(), "--skip-unreadable")):
        assert "empty.jpg" in result.stderr and "phone.heic" in result.stderr


def test_describe_writes_the_same_rows_in_every_format():
    paths = edgewise.list_images("test")
    expected = np.hstack([edgewise.HoC().transform(paths), edgewise.HOG().transform(paths)])
    for name in ("a.npz", "a.csv", "a.libsvm"):
        run("describe", "test", "-d", "hoc+hog", "-o", name)
    with np.load("a.npz") as arrays:
        assert np.array_equal(arrays["descriptors"], expected)
        assert arrays["paths"].tolist() == list(map(str, paths))
        assert arrays["labels"].tolist() == np.repeat(SHAPES, 2).tolist()
    text = Path("a.csv").read_text()
    assert np.array_equal(np.float32([list(row.values())[2:] for row in table(text)]), expected)
    assert run("describe", "test", "-d", "hoc+hog").stdout == text
    rows, labels = load_svmlight_file("a.libsvm", dtype=np.float32, zero_based=False)
    assert np.array_equal(rows.toarray(), expected) and labels.tolist() == [0, 0, 1, 1, 2, 2]


def test_learnt_parts_serve_the_other_commands():
    run("learn-parts", "train", "-o", "parts", "--size", 6, "--max-images", 9)
    assert len(table(run("describe", "test", "--library", "parts").stdout)[0]) == 2 + 72
    run("train", "train", "-o", "own", "--preset", "fast", "--library", "parts")
    Path("parts").rename("moved")
    assert "6 parts" in run("show", "own", "--parts").stdout
    run("show", "moved")
    run("show", "test/circles/0.png", "--library", "moved")
    shown = {path.name for path in Path().glob("*.png")}
    assert shown == {"own-shown.png", "moved-shown.png", "0-shown.png"}
    assert "holds a library" in run("predict", "moved", "test", code=1).stderr


def test_a_model_is_replaced_only_on_request():
    before = Path("model").read_bytes()
    assert "--overwrite" in run("train", "test", "-o", "model", code=1).stderr
    assert Path("model").read_bytes() == before
    assert not run("-q", "train", "test", "-o", "model", "--preset", "fast", "--overwrite").stderr
    assert Path("model").read_bytes() != before


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("train train/circles -o out", 1, "no subfolders"),
        ("describe test -d hoc+sift", 2, "joined by +"),
        ("train train -o model/out", 1, "Cannot write"),
        ("train train -o out -C nan", 1, "C must be"),
        ("train missing -o out", 2, "does not exist"),
        ("predict test/circles/0.png test", 1, "not an edgewise file"),
        ("evaluate model", 2, "FOLDER"),
        ("describe test -o out.xlsx", 2, "--format"),
        ("show model -o out.txt", 2, ".png"),
        ("retrain", 2, "No such command"),
    ],
)
def test_bad_input_gets_a_message_and_an_exit_code(command, code, message):
    result = run(*command.split(), code=code)
    assert message in result.stderr and not result.stdout


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "edgewise", "-q", "predict", "model", "test"]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, b"")


def test_a_root_with_splits_trains_on_train_and_measures_on_test():
    Path("test/squares/2.png").rename("test/triangles/misfiled.png")
    result = run("train", ".", "-o", "split", "--preset", "fast")
    assert "12 images" in result.stderr
    assert result.stdout.startswith("Accuracy: 88.9% (mean per class, on 6 images")
    assert json.loads(run("evaluate", "split", ".", "--json").stdout)["images"] == 6


@pytest.mark.parametrize("command", ["predict model test", "evaluate model test", "describe test"])
@pytest.mark.parametrize("options", [[], ["--skip-unreadable"]])
def test_each_image_is_decoded_once(command, options, monkeypatch):
    opened, real = [], decoding._read
    monkeypatch.setattr(decoding, "_read", lambda f, side: opened.append(f.name) or real(f, side))
    run(*command.split(), *options)
    assert sorted(map(Path, opened)) == edgewise.list_images("test")


@pytest.mark.parametrize(
    ("training", "folder", "options"),
    [("train", "test", []), ("photos", "new", []), ("train", "far/away", ["--classes", "train"])],
)
def test_libsvm_labels_follow_the_training_folder(training, folder, options):
    shutil.rmtree("test/circles")
    Path("train").rename(training)
    Path("far").mkdir()
    Path("test").rename(folder)
    lines = run("describe", folder, "--format", "libsvm", *options).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["1", "1", "2", "2"]


def test_sigterm_leaves_no_partial_file():
    command = [sys.executable, "-m", "edgewise", "describe", *["train"] * 2000, "-o", "out/a.csv"]
    with subprocess.Popen([*command, "-d", "hog", "-j", "1"], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not list(Path().glob("out/.partial-*")):
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM and not list(Path("out").iterdir())
