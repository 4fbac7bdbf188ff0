"""The root of each tool's export gives the same pictures, classes and splits."""

import json

import numpy as np
import pytest

from edgewise.detection.annotations import read_annotations, read_held_out, read_splits
from edgewise.errors import InputError
from tests import exports
from tests.exports import SPLITS, picture, put

ROBOFLOW = "yolo polygons obb darknet keras coco voc createml tensorflow retinanet"
WITH_SPLITS = [
    *((exports.roboflow, flavour) for flavour in ROBOFLOW.split()),
    *((exports.cvat, flavour) for flavour in ("xml", "coco", "masks", "yolo", "ultralytics")),
    *((exports.tree, flavour) for flavour in ("voc", "coco", "ultralytics", "dlib")),
]
WITHOUT_SPLITS = [
    *(f"studio {flavour}" for flavour in ("json", "json-min", "csv", "yolo", "coco", "voc")),
    *(f"labelimg {flavour}" for flavour in ("voc", "yolo", "createml")),
    "labelme",
    "labelme xml",
]


def objects(found):
    return [
        sorted((label, *box) for label, box in zip(labels.tolist(), boxes.tolist(), strict=True))
        for labels, boxes in zip(found.labels, found.boxes, strict=True)
    ]


def expected(split):
    return [sorted(boxes) for boxes in SPLITS[split].values()]


def only_box(root):
    return np.vstack(read_annotations(root).boxes).tolist()


@pytest.mark.parametrize(("write", "flavour"), WITH_SPLITS)
@pytest.mark.parametrize("named", ["in full", "as a dot", "by the folder above"])
def test_exports_with_splits(tmp_path, write, flavour, named, caplog, monkeypatch):
    root = tmp_path / "Bob's test set"
    write(root, flavour)
    monkeypatch.chdir(root)
    source = {"in full": root, "as a dot": ".", "by the folder above": tmp_path}[named]
    train, held_out = read_splits(source)
    assert (objects(train), objects(held_out)) == (expected("train"), expected("test"))
    assert train.classes == held_out.classes == ["no", "red cell"]
    assert len({path.resolve() for path in train.paths + held_out.paths}) == 5
    assert {path.suffix for path in train.paths} == {".jpg"}
    assert read_held_out(source).paths == held_out.paths
    assert len(read_annotations(source).paths) == 6
    assert not caplog.text


@pytest.mark.parametrize("flavour", WITHOUT_SPLITS)
def test_exports_without_splits(tmp_path, flavour, caplog):
    exports.unsplit(tmp_path, flavour)
    train, held_out = read_splits(tmp_path)
    assert (objects(train), held_out) == (expected("train"), None)
    assert read_held_out(tmp_path).paths == train.paths
    assert not caplog.text


def test_val_is_measured_on_if_test_has_no_boxes(tmp_path):
    exports.roboflow(tmp_path, "coco")
    put(tmp_path / "test/_annotations.coco.json", exports.coco({"a": [], "c": []}))
    assert objects(read_splits(tmp_path)[1]) == expected("valid")
    put(tmp_path / "test/_annotations.coco.json", "{")
    with pytest.raises(InputError, match="not valid JSON"):
        read_splits(tmp_path)


def test_one_split_may_be_named_by_its_folder_its_list_or_a_config(tmp_path):
    exports.roboflow(tmp_path / "r", "yolo")
    exports.tree(tmp_path / "v", "voc")
    exports.cvat(tmp_path / "c", "yolo")
    for source in ("r/valid", "r/valid/labels", "v/VOCdevkit/VOC2007/ImageSets/Main/val.txt"):
        found, held_out = read_splits(tmp_path / source)
        assert (objects(found), held_out) == (expected("valid"), None)
    for source in ("r/data.yaml", "c/obj.data"):
        assert objects(read_held_out(tmp_path / source)) == expected("test")
    assert objects(read_annotations(tmp_path / "c/Validation.txt")) == expected("valid")
    apart = f"path: ../r\ntrain: train/images\nval: valid/images\nnames: {exports.CLASSES}"
    assert objects(read_held_out(put(tmp_path / "configs/a.yaml", apart))) == expected("valid")


def test_no_picture_is_both_trained_and_measured_on(tmp_path, caplog):
    exports.tree(tmp_path, "voc")
    lists = tmp_path / "VOCdevkit/VOC2007/ImageSets/Main"
    (lists / "test.txt").unlink()
    (lists / "train.txt").unlink()
    put(lists / "trainval.txt", "5.a\n5.b é\n5.empty\n3.a")
    assert list(map(objects, read_splits(tmp_path))) == [expected("train"), expected("valid")]
    put(lists / "train.txt", "5.a\n3.a")
    assert read_splits(tmp_path)[1] is None
    assert "also in 'train'" in caplog.text


def test_a_training_split_without_labels_is_not_replaced_by_the_others(tmp_path, caplog):
    exports.roboflow(tmp_path, "tensorflow")
    put(tmp_path / "train/_annotations.csv", "")
    with pytest.raises(InputError, match="no labelled images in a training split"):
        read_splits(tmp_path)
    assert "_annotations.csv" in caplog.text
    assert objects(read_held_out(tmp_path)) == expected("test")


def test_a_voc_tree_may_hold_a_conversion_of_itself(tmp_path):
    exports.tree(tmp_path, "voc")
    put(tmp_path / "VOCdevkit/VOC2007/test.csv", "path,x,y,w,h,class\n4.a.jpg,1,1,9,9,other")
    assert objects(read_held_out(tmp_path)) == expected("test")


def test_another_splits_namesake_never_stands_in_for_a_missing_picture(tmp_path):
    exports.roboflow(tmp_path, "voc")
    for split in ("valid", "test"):
        (tmp_path / split / "a.jpg").unlink()
    with pytest.raises(InputError, match=r"test.a\.xml: cannot find"):
        read_splits(tmp_path)


def test_names_that_only_look_like_splits(tmp_path):
    for folder in ("test_tubes", "beakers"):
        for name in ("train_1", "test_1"):
            put(picture(tmp_path / folder / f"{name}.png").with_suffix(".txt"), "0 .5 .5 .2 .2")
    train, held_out = read_splits(tmp_path)
    assert (len(train.paths), held_out) == (4, None)
    put(picture(tmp_path / "train/1.png").with_suffix(".txt"), "0 .5 .5 .2 .2")
    (tmp_path / "test_tubes").rename(tmp_path / "bus")
    assert len(read_splits(tmp_path)[0].paths) == 5


def test_a_table_may_have_a_column_of_splits(tmp_path):
    exports.pictures(tmp_path, "ab")
    file = put(tmp_path / "all.csv", "file,x,y,w,h,Split\na.jpg,1,1,9,9,val\nb.jpg,1,1,9,9,TRAIN")
    assert [part.paths[0].name for part in read_splits(file)] == ["b.jpg", "a.jpg"]


def test_labels_narrow_the_classes_by_name_or_number(tmp_path):
    exports.roboflow(tmp_path, "yolo")
    for label in ("no", "1", ["no"]):
        train, held_out = read_splits(tmp_path, label=label)
        assert train.classes == ["no"] and objects(held_out) == expected("valid")
    assert read_annotations(tmp_path, label=("no", "0")).classes == ["no", "red cell"]


def test_label_studios_numbers_may_have_gaps(tmp_path):
    put(picture(tmp_path / "a.png").with_suffix(".txt"), "5 .5 .5 .2 .2")
    put(tmp_path / "classes.txt", "cat\ndog\n")
    put(
        tmp_path / "notes.json",
        {"categories": [{"id": 0, "name": "cat"}, {"id": 5, "name": "dog"}]},
    )
    assert read_annotations(tmp_path).classes == ["dog"]


def test_yolo_with_confidences_key_points_and_a_class_without_a_name(tmp_path, caplog):
    file = put(picture(tmp_path / "a.png").with_suffix(".txt"), "0 .5 .5 .2 .2 .93")
    assert only_box(tmp_path) == [[80, 40, 40, 20]]
    put(file, "1 .5 .5 .2 .2 .45 .45 2 .55 .55 2")
    put(tmp_path / "data.yaml", "names: [007]\nkpt_shape: [2, 3]")
    assert only_box(tmp_path) == [[80, 40, 40, 20]]
    assert "no name for class 1" in caplog.text


@pytest.mark.parametrize("degrees", [30, 90, 200])
@pytest.mark.parametrize("flavour", ["cvat", "coco", "voc", "studio"])
def test_a_turned_box_gives_the_box_around_it(tmp_path, flavour, degrees):
    picture(tmp_path / "a.jpg")
    box, pivot = (80, 40, 40, 10), (100, 45)
    if flavour == "cvat":
        shape = f'<box label="no" xtl="80" ytl="40" xbr="120" ybr="50" rotation="{degrees}"/>'
        put(tmp_path / "annotations.xml", exports.cvat_xml([('name="a.jpg"', shape)]))
    elif flavour == "coco":
        put(
            tmp_path / "a.json",
            exports.coco({"a": [("no", *box)]}, attributes={"rotation": degrees}),
        )
    elif flavour == "voc":
        exports.voc(tmp_path, {"a": [("no", *box)]})
        attribute = f"<attribute><name>rotation</name><value>{degrees}</value></attribute>"
        text = (tmp_path / "a.xml").read_text()
        put(
            tmp_path / "a.xml",
            text.replace("</bndbox>", f"</bndbox><attributes>{attribute}</attributes>"),
        )
    else:
        put(tmp_path / "a.json", [exports.task(1, "a.jpg", [exports.region("no", *box, degrees)])])
        pivot = box[:2]
    points = np.array(exports.turned_corners(box, degrees, pivot))
    around = [points.real.min(), points.imag.min(), np.ptp(points.real), np.ptp(points.imag)]
    np.testing.assert_allclose(only_box(tmp_path), [around], atol=0.01)


def test_cvats_other_shapes(tmp_path, caplog):
    picture(tmp_path / "images/a.jpg")
    shapes = (
        '<polygon label="p" points="1,2;11,2;5,22"/><tag label="sunny"/>'
        '<ellipse label="p" cx="50" cy="50" rx="20" ry="10" rotation="90"/>'
        '<mask label="p" rle="0, 4" left="100" top="5" width="30" height="40"/>'
        '<points label="p" points="5,5"/>'
    )
    put(tmp_path / "annotations.xml", exports.cvat_xml([('name="a.jpg"', shapes)]))
    assert only_box(tmp_path) == [[1, 2, 10, 20], [40, 30, 20, 40], [100, 5, 30, 40]]
    assert "shape 5: a shape of the kind 'points'" in caplog.text


def test_cvats_tracks(tmp_path):
    for frame in range(3):
        picture(tmp_path / f"images/frame_00000{frame}.PNG")
    box = '<box frame="{0}" outside="{1}" xtl="{0}" ytl="0" xbr="20" ybr="20"/>'
    track = "".join(box.format(frame, int(frame == 2)) for frame in range(3))
    put(
        tmp_path / "annotations.xml",
        f'<annotations><track label="car">{track}</track></annotations>',
    )
    assert only_box(tmp_path) == [[0, 0, 20, 20], [1, 0, 19, 20]]


def test_labelmes_other_shapes(tmp_path, caplog):
    picture(tmp_path / "a.jpg")
    shapes = [
        {"label": "p", "shape_type": "circle", "points": [[50, 50], [53, 54]]},
        {"label": "p", "group_id": 0, "points": [[100, 10], [110, 10], [105, 20]]},
        {"label": "p", "group_id": 0, "points": [[130, 30], [140, 30], [135, 40]]},
        {"label": "p", "shape_type": "line", "points": [[1, 1], [9, 9]]},
        {"label": "__ignore__", "shape_type": "rectangle", "points": [[0, 0], [9, 9]]},
    ]
    found = read_annotations(put(tmp_path / "a.json", exports.labelme("a", shapes)))
    assert found.boxes[0].tolist() == [[45, 45, 10, 10], [100, 10, 40, 30]]
    assert (found.crowds[0].tolist(), found.classes) == ([[0, 0, 9, 9]], ["p"])
    assert "'line' gives no box" in caplog.text


def test_dlibs_ignored_boxes_are_no_objects(tmp_path):
    picture(tmp_path / "a.jpg")
    boxes = (
        "<box top='2' left='1' width='30' height='40'><label>face</label><part name='0'/></box>"
        "<box top='5' left='90' width='9' height='9' ignore='1'/>"
    )
    file = put(
        tmp_path / "b.xml",
        f"<dataset><images><image file='a.jpg'>{boxes}</image></images></dataset>",
    )
    for label in (None, "face"):
        found = read_annotations(file, label=label)
        assert (found.boxes[0].tolist(), found.crowds[0].tolist()) == (
            [[1, 2, 30, 40]],
            [[90, 5, 9, 9]],
        )
        assert found.crowd_labels[0].tolist() == ["face"]


def test_a_mask_among_cocos_polygons_is_still_a_crowd(tmp_path):
    picture(tmp_path / "a.jpg")
    content = exports.coco({"a": [("no", 1, 1, 9, 9), ("no", 50, 50, 40, 40)]}, iscrowd=0)
    content["annotations"][0] |= {"bbox": [], "segmentation": [[1, 1, 10, 1, 5, 10]]}
    content["annotations"][1] |= {"iscrowd": 1, "segmentation": {"counts": [], "size": [100, 200]}}
    found = read_annotations(put(tmp_path / "b.json", content))
    assert (found.boxes[0].tolist(), len(found.crowds[0])) == ([[1, 1, 9, 9]], 1)


def test_label_studio_counts_only_what_people_submitted(tmp_path):
    exports.pictures(tmp_path / "my photos", "abc")
    address = "/data/local-files/?d=my%20photos/{}.jpg"
    a, b, c = (
        exports.task(i, address.format(name), [exports.region("no", 10, 10, 20, 20)])
        for i, name in enumerate("abc")
    )
    shape = {"id": "r", **exports.region("no", 50, 50, 20, 20)}
    del shape["value"]["rectanglelabels"]
    label = {**shape, "value": {**shape["value"], "labels": ["later"]}}
    a["annotations"].append({"result": [shape, label, {"type": "relation"}]})
    b["annotations"][0]["was_cancelled"] = True
    c["predictions"], c["annotations"] = c["annotations"], []
    found = read_annotations(put(tmp_path / "tasks.json", json.dumps([a, b, c])))
    assert objects(found) == [[("later", 50, 50, 20, 20)]]
