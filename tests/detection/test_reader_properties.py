"""Any boxes survive every format, and no damage to a file gives anything but boxes or a message."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgewise.detection.annotations import read_annotations, read_splits
from edgewise.detection.box_checks import SAME_OBJECT, BoxChecker
from edgewise.detection.boxes import iou
from edgewise.errors import InputError
from edgewise.io.boxes.entries import Box, Entry
from edgewise.io.boxes.files import label_files
from edgewise.io.boxes.writing import Detection, PreLabels, Scanned, write_boxes
from tests import exports

quick = settings(max_examples=30, deadline=None, derandomize=True, database=None)

NAMES = st.sampled_from(["NA", "007", "no", "1e3", "=1+1", "<b>", "$x$", "a, 'b'", "#1: x"]) | (
    st.text(st.characters(categories=["Lu", "Lo", "Nd", "Po"], max_codepoint=0x2FF), min_size=1)
).filter(lambda name: not name.startswith("'"))
PLACES = st.tuples(st.integers(0, 150), st.integers(0, 50), st.integers(2, 50), st.integers(2, 50))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=5,
)
SCRAPS = st.sampled_from(
    [b"", b"\n", b",", b'"', b" ", b"-", b"nan", b"1e999", b"\0", b"\xff", b"/", b"[", b"9" * 400]
)
EXPORTS = [
    *((exports.roboflow, f) for f in ("yolo", "obb", "keras", "voc", "tensorflow", "retinanet")),
    *((exports.cvat, flavour) for flavour in ("xml", "yolo", "ultralytics")),
    *((exports.tree, flavour) for flavour in ("voc", "dlib")),
    *((exports.unsplit, flavour) for flavour in ("studio csv", "studio yolo", "labelme xml")),
]
JSON_EXPORTS = [
    *((exports.roboflow, flavour) for flavour in ("coco", "createml")),
    *((exports.unsplit, flavour) for flavour in ("studio json", "studio json-min", "labelme")),
]


@pytest.mark.parametrize("name", ["yolo", "voc", "coco", "csv"])
@quick
@given(objects=st.dictionaries(NAMES, PLACES, min_size=1, max_size=4))
def test_what_is_written_is_read_back(name, objects):
    with tempfile.TemporaryDirectory() as folder:
        path = exports.picture(Path(folder, "pictures/a b.png"))
        detections = [Detection(*place, 0.5, label) for label, place in objects.items()]
        scanned, source = [Scanned(path, None, *exports.SIZE, detections)], Path(folder, "out")
        if name == "csv":
            with (source := source.with_suffix(".csv")).open("w", encoding="utf-8") as file:
                write_boxes(file, scanned, frames=False)
        else:
            PreLabels(source, name, [path], list(objects), overwrite=False).write(scanned)
        found = read_annotations(source)
    assert dict(zip(found.labels[0], map(tuple, found.boxes[0]), strict=True)) == objects


def check_reading(root, file, content):
    original = file.read_bytes()
    file.write_bytes(content)
    try:
        for part in filter(None, read_splits(root)):
            boxes = np.vstack(part.boxes)
            assert np.isfinite(boxes).all() and (boxes[:, 2:] > 0).all()
            assert list(map(len, part.labels)) == list(map(len, part.boxes))
    except InputError as error:
        assert str(root) in str(error)
    finally:
        file.write_bytes(original)


@pytest.mark.parametrize(("write", "flavour"), EXPORTS)
def test_damaged_text(tmp_path, write, flavour):
    write(tmp_path, flavour)
    configs = [f for pattern in ("*.yaml", "obj.*", "notes.json") for f in tmp_path.glob(pattern)]

    @quick
    @given(
        st.sampled_from([*label_files(tmp_path), *configs]), st.data(), st.integers(0, 9), SCRAPS
    )
    def check(file, data, length, scrap):
        content = file.read_bytes()
        at = data.draw(st.integers(0, len(content)))
        check_reading(tmp_path, file, content[:at] + scrap + content[at + length :])

    check()


def slots(value):
    """Every container in a JSON value, with each of its keys."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [slot for key in keys for slot in [(value, key), *slots(value[key])]]


@pytest.mark.parametrize(("write", "flavour"), JSON_EXPORTS)
def test_wrong_values_in_json(tmp_path, write, flavour):
    write(tmp_path, flavour)
    file = label_files(tmp_path)[0]

    @quick
    @given(st.sampled_from(range(len(slots(json.loads(file.read_bytes()))))), JSON, st.booleans())
    def check(number, value, remove):
        content = json.loads(file.read_bytes())
        container, key = slots(content)[number]
        container[key] = value
        if remove:
            del container[key]
        check_reading(tmp_path, file, json.dumps(content).encode())

    check()


@quick
@given(st.integers(0, 2**32 - 1), st.integers(2, 300))
def test_merging_agrees_with_comparing_all_pairs(seed, count):
    rng = np.random.default_rng(seed)
    places = np.c_[rng.integers(0, 150, (count, 2)), rng.integers(15, 40, (count, 2))].astype(float)
    remaining, expected = sorted(places.tolist()), []
    while remaining:
        rest = np.array(remaining)
        same = iou(rest[:1], rest)[0] >= SAME_OBJECT
        expected.append(rest[same].mean(axis=0))
        remaining = rest[~same].tolist()
    entry = Entry(Path(), "", boxes=[Box("", *place) for place in places.tolist()])
    merged = BoxChecker().boxes(Path(), (200, 200), [entry])
    np.testing.assert_allclose([box[1:5] for box in merged], expected, atol=0.01)
