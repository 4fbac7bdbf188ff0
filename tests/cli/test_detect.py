"""edgewise detect, with a stand-in for the scan that finds each red and each blue patch."""

import csv
import io
import json
import shutil
import sys
from pathlib import Path

import av
import numpy as np
import pytest
import tifffile
from click.testing import CliRunner
from PIL import Image
from pycocotools.coco import COCO

from edgewise.cli import main
from edgewise.detection.annotations import read_annotations
from edgewise.estimators.detector import Detector
from edgewise.io import images
from edgewise.io.intensity import learn_scale
from tests.exports import put
from tests.pictures import write

BLUE, RED = CLASSES = ["=blue", "red <é>"]
SCENES = {
    "in/a.png": [(RED, 10, 20, 30, 24)],
    "in/none.png": [],
    "in/sub/a.png": [(BLUE, 60, 0, 40, 16), (RED, 4, 40, 20, 20)],
}


class Patches:
    classes, scale = CLASSES, None

    def read(self, path):
        return images.read_image(path, colour=True, scale=self.scale)

    def detect(self, image, *limits):
        return np.empty((0, 5))

    def detect_labelled(self, image, *limits):
        found = {}
        for name, channel in zip(CLASSES, (2, 0), strict=True):
            ys, xs = np.nonzero((image[..., channel] > 160) & (image[..., 1] < 80))
            if len(xs):
                found[name] = [xs.min(), ys.min(), np.ptp(xs) + 1, np.ptp(ys) + 1, 0.75]
        return np.array(list(found.values())).reshape(-1, 5), np.array(list(found), str)


def scene(objects, height=64):
    image = np.full((height, 100, 3), 110, np.uint8)
    for label, x, y, w, h in objects:
        image[y : y + h, x : x + w] = (255, 0, 0) if label == RED else (0, 0, 255)
    return image


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patches = Patches()
    monkeypatch.setattr(Detector, "load", lambda path: patches)
    Path("model").touch()
    for name, objects in SCENES.items():
        write(Path(name), scene(objects))
    return patches


def detect(line, code=0):
    result = CliRunner().invoke(main, ["detect", "model", *line.split()], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def rows(line):
    return list(csv.reader(io.StringIO(detect(line).stdout)))


def read_back(source):
    found = read_annotations(source)
    return {
        path.resolve().relative_to(Path.cwd()).as_posix(): sorted(
            (label, *box) for label, box in zip(labels.tolist(), boxes.tolist(), strict=True)
        )
        for path, labels, boxes in zip(found.paths, found.labels, found.boxes, strict=True)
    }


def film(name, frames, rotation=0, times=None):
    with av.open(name, "w") as video:
        stream = video.add_stream("libx264rgb", 10, {"qp": "0"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = "rgb24"
        stream.set_display_rotation(rotation)
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24")
            frame.pts = times[number] if times else number
            video.mux(stream.encode(frame))
        video.mux(stream.encode())


def test_a_row_for_each_object():
    assert rows("in -j 1") == rows("in in/a.png -j 2")
    assert rows("in")[:3] == [
        ["path", "x", "y", "width", "height", "score", "label"],
        ["in/a.png", "10.0", "20.0", "30.0", "24.0", "0.75", RED],
        ["in/sub/a.png", "60.0", "0.0", "40.0", "16.0", "0.75", "'=blue"],
    ]


def test_counts_include_zeros():
    assert rows("in --counts") == [
        ["path", "'=blue", RED],
        ["in/a.png", "0", "1"],
        ["in/none.png", "0", "0"],
        ["in/sub/a.png", "1", "1"],
    ]


def test_what_is_printed_is_read_back():
    assert read_back(put(Path("found.json"), detect("in --coco").stdout)) == SCENES
    assert [each["name"] for each in COCO("found.json").cats.values()] == CLASSES
    with_objects = {name: objects for name, objects in SCENES.items() if objects}
    assert read_back(put(Path("found.csv"), detect("in").stdout)) == with_objects


@pytest.mark.parametrize("folder", ["in", "labels", "far/away"])
@pytest.mark.parametrize("name", ["yolo", "voc", "coco"])
def test_pre_labels_are_read_back_and_replaced_only_when_asked(name, folder):
    line = f"in -o {folder} --format {name}"
    assert rows(line) == rows("in")
    assert read_back(folder) == SCENES
    written = {path: path.read_bytes() for path in Path(folder).rglob("*.*")}
    write(Path("in/none.png"), scene(SCENES["in/a.png"]))
    written.pop(Path("in/none.png"), None)
    result = detect(line, code=1)
    assert "--overwrite" in result.stderr and not result.stdout
    assert all(path.read_bytes() == content for path, content in written.items())
    detect(f"{line} --overwrite")
    assert read_back(folder)["in/none.png"] == SCENES["in/a.png"]


def test_pre_labels_keep_the_class_numbers_of_labels_beside_them():
    put(Path("in/a.txt"), "0 .5 .5 .2 .25")
    line = "in/sub/a.png in/none.png -o in --format yolo"
    assert "No classes.txt" in detect(line, code=1).stderr
    put(Path("in/classes.txt"), f"mine\n{RED}\n")
    assert "classes.txt exists" in detect(line, code=1).stderr
    put(Path("in/classes.txt"), f"mine\n{RED}\n{BLUE}\n")
    detect(line)
    assert read_back("in") == {**SCENES, "in/a.png": [("mine", 40, 24, 20, 16)]}


def test_pre_labels_stay_inside_the_picture(monkeypatch):
    found = np.array([[-5, 50, 20, 20, 1.0]]), np.array([RED])
    monkeypatch.setattr(Patches, "detect_labelled", lambda *_: found)
    detect("in/a.png -o out --format yolo")
    assert read_back("out") == {"in/a.png": [(RED, 0, 50, 15, 14)]}


def test_drawn_copies_are_upright_with_a_colour_for_each_class():
    exif = Image.Exif()
    exif[274] = 6
    Image.open("in/sub/a.png").transpose(Image.Transpose.ROTATE_90).save("in/sub/a.png", exif=exif)
    detect("in --draw out")
    first, second = (np.asarray(Image.open(f"out/{name}")) for name in ("a.png", "sub/a.png"))
    assert second.shape == (64, 100, 3)
    assert first[40, 10].tolist() == second[55, 4].tolist() != second[15, 60].tolist()
    assert first[40, 10].tolist() != [255, 0, 0]
    assert "exists" in detect("in --draw out", code=1).stderr
    detect("in --draw out --overwrite")


def test_drawing_never_replaces_an_input():
    before = Path("in/a.png").read_bytes()
    Path("link").symlink_to("in")
    for target in ("in", "link"):
        assert "would replace the input" in detect(f"in --draw {target} --overwrite", 1).stderr
    assert Path("in/a.png").read_bytes() == before


@pytest.mark.parametrize("options", ["", "--draw out"])
def test_each_picture_is_decoded_once_with_the_models_scale(model, monkeypatch, options):
    deep = scene(SCENES["in/a.png"]).astype(np.uint16)
    model.scale = learn_scale([deep * 16])
    tifffile.imwrite("bright.tif", deep * 16)
    tifffile.imwrite("dim.tif", deep * 6)
    decoded, decode = [], images.samples_of
    monkeypatch.setattr(images, "samples_of", lambda *args: decoded.append(args) or decode(*args))
    assert [row[2] for row in rows(f"bright.tif dim.tif --counts {options}")[1:]] == ["1", "0"]
    assert len(decoded) == 2


def test_all_unreadable_files_are_named_in_one_message():
    bad = ["in/0.png", "in/z.jpg", "cut.mp4"]
    for name in bad:
        Path(name).write_bytes(b"not a picture")
    result = detect("in cut.mp4", code=1)
    assert all(name in result.stderr for name in bad) and not result.stdout
    detect("in -o out --format voc", code=1)
    assert not Path("out").exists()
    result = detect("in cut.mp4 --skip-unreadable --counts")
    assert all(name in result.stderr for name in bad) and len(result.stdout.splitlines()) == 4


@pytest.mark.parametrize("rotation", [0, -90, 180])
def test_a_video_is_scanned_and_drawn_as_a_player_shows_it(rotation):
    upright = [scene([(RED, 10 * n, 30, 20, 10)] * (n != 1), height=63) for n in range(3)]
    film("clip.MOV", [np.rot90(each, -rotation // 90) for each in upright], rotation, [0, 1, 5])
    header, *found = rows("clip.MOV --draw out -j 2")
    assert header[:3] == ["path", "frame", "x"]
    assert [row[1:6] for row in found] == [
        ["0", "0.0", "30.0", "20.0", "10.0"],
        ["2", "20.0", "30.0", "20.0", "10.0"],
    ]
    with av.open("out/clip.MOV.mp4") as video:
        drawn = list(video.decode(video=0))
    assert [(f.width, f.height, f.rotation) for f in drawn] == [(100, 64, 0)] * 3
    assert [frame.time for frame in drawn] == pytest.approx([0, 0.1, 0.5])
    captions = [frame.to_ndarray(format="rgb24")[20:28, 20:60].std() for frame in drawn]
    assert captions[1] < 5 < min(captions[0], captions[2])


def test_videos_and_pictures_together():
    film("clip.mkv", [scene([]), scene(SCENES["in/a.png"])])
    assert rows("in/a.png clip.mkv --counts")[1:] == [
        ["in/a.png", "", "0", "1"],
        ["clip.mkv", "0", "0", "0"],
        ["clip.mkv", "1", "0", "1"],
    ]
    assert json.loads(detect("clip.mkv --coco").stdout)["images"][1]["frame"] == 1
    assert "for images" in detect("clip.mkv -o out --format yolo", code=2).stderr


def test_a_video_without_pyav_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    Path("clip.mp4").touch()
    assert "`video` extra" in detect("clip.mp4", code=1).stderr
    detect("in")


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("in --counts --coco", 2, "not both"),
        ("in -o out", 2, "--format"),
        ("in --threshold nan", 2, "must be numbers"),
        ("in --min-size 50 --max-size 40", 2, "larger than"),
        ("in/a.png in/a.bmp -o out --format voc", 1, "would both be written"),
        ("in/classes.png -o out --format yolo", 1, "Rename it"),
    ],
)
def test_bad_input_is_named_before_any_output(line, code, cause):
    for name in ("in/a.bmp", "in/classes.png"):
        shutil.copy("in/a.png", name)
    result = detect(line, code)
    assert cause in result.stderr and not result.stdout
