"""Classes and splits for a classifier, from folders and from each tool's export."""

import numpy as np
import pytest
from PIL import Image

from edgewise.errors import InputError
from edgewise.io.folders import list_classes, read_class_splits, read_held_out_classes
from tests import exports
from tests.exports import picture, put, table
from tests.pictures import shapes, write

SPLITS = {
    "train": {"a": "NA", "b é": "007", "c": "NA"},
    "valid": {"a": "007"},
    "test": {"a": "NA", "d": "NA"},
}


def classes_of(found):
    return {p.stem: found.classes[i] for p, i in zip(found.paths, found.labels, strict=True)}


def write_splits(root, flavour):
    images = []
    for split, classes in SPLITS.items():
        for name, label in classes.items():
            folder = {
                "folders": f"{split}/{label}",
                "doubled": f"seg_{split}/seg_{split}/{label}",
                "classes first": f"{label}/{split}",
                "cvat": f"images/{split}",
            }.get(flavour, split)
            picture(root / folder / f"{name}.jpg")
            images.append((f'name="{name}.jpg" subset="{split}"', f'<tag label="{label}"/>'))
        if flavour == "roboflow":
            rows = (f"{n}.jpg, {c == '007':d}, {c == 'NA':d}, 0\n" for n, c in classes.items())
            put(root / split / "_classes.csv", "filename, 007, NA, Unlabeled\n" + "".join(rows))
        elif flavour == "tables":
            table(root / f"{split}.csv", [("Image", "Class"), *classes.items()])
        elif flavour == "cvat":
            put(root / "annotations.xml", exports.cvat_xml(images))


@pytest.mark.parametrize(
    "flavour", ["folders", "doubled", "classes first", "roboflow", "tables", "cvat"]
)
def test_exports_with_splits(tmp_path, flavour, caplog):
    write_splits(root := tmp_path / "export", flavour)
    for source in (root, tmp_path) if flavour != "classes first" else (root,):
        train, held_out = read_class_splits(source)
        assert (classes_of(train), classes_of(held_out)) == (SPLITS["train"], SPLITS["test"])
        assert train.classes == held_out.classes == ["007", "NA"]
        assert all("test" in str(path.relative_to(root)) for path in held_out.paths)
        assert list_classes(source).paths == train.paths
        assert read_held_out_classes(source).paths == held_out.paths
    assert not caplog.text


@pytest.mark.parametrize("flavour", ["json", "json-min", "csv", "labelme"])
def test_exports_without_splits(tmp_path, flavour, caplog):
    classes = SPLITS["train"]
    exports.pictures(tmp_path / "pictures", [*classes, "undone"])
    flat = [
        {"image": f"/data/upload/1/0a1b2c3d-{n}.jpg", "id": i, "annotation_id": i, "choice": c}
        for i, (n, c) in enumerate(classes.items())
    ]
    if flavour == "json":
        tasks = [
            exports.task(r["id"], r["image"], [{"value": {"choices": [r["choice"]]}}]) for r in flat
        ]
        put(tmp_path / "project.json", tasks)
    elif flavour == "json-min":
        put(tmp_path / "project.json", flat)
    elif flavour == "csv":
        table(tmp_path / "project.csv", [flat[0].keys(), *(each.values() for each in flat)])
    for name, label in classes.items() if flavour == "labelme" else ():
        flags = {"__ignore__": False, **{each: each == label for each in ("007", "NA")}}
        put(tmp_path / f"pictures/{name}.json", exports.labelme(name, flags=flags))
    for source in (tmp_path, *tmp_path.glob("project.*")):
        train, held_out = read_class_splits(source)
        assert (classes_of(train), held_out) == (classes, None)
    assert "undone.jpg" in caplog.text


def test_vocs_lists_of_classes(tmp_path):
    exports.pictures(tmp_path / "JPEGImages", "abc")
    (tmp_path / "Annotations").mkdir()
    lists = {
        "train": "a\nb",
        "val": "c",
        "big_cat_train": "a  1\nb -1",
        "dog_train": "a -1\nb  1",
        "dog_val": "c  1",
    }
    for name, text in lists.items():
        put(tmp_path / f"ImageSets/Main/{name}.txt", text)
    train, held_out = map(classes_of, read_class_splits(tmp_path))
    assert (train, held_out) == ({"a": "big_cat", "b": "dog"}, {"c": "dog"})


def test_val_is_measured_on_if_test_has_no_classes(tmp_path, caplog):
    for name in ("train/a/1", "train/b/1", "val/b/1", "val/new/1", "test/1", "train_old/c/1"):
        picture(tmp_path / f"{name}.png")
    (tmp_path / "val/a").mkdir()
    train, held_out = read_class_splits(tmp_path)
    assert (train.classes, held_out.paths) == (["a", "b"], [tmp_path / "val/b/1.png"])
    assert "no training images: 'new'" in caplog.text


@pytest.mark.parametrize("names", [("bus", "train"), ("invalid", "valid"), ("test_tube", "train")])
def test_classes_may_be_called_like_splits(tmp_path, names):
    for name in names:
        picture(tmp_path / name / "1.png")
    put(tmp_path / "predicted.csv", f"path,label\n{names[0]}/1.png,other")
    train, held_out = read_class_splits(tmp_path)
    assert (tuple(train.classes), held_out) == (names, None)


def test_predictions_are_labels_only_if_their_file_is_named(tmp_path, caplog):
    exports.pictures(tmp_path / "cats", "ab")
    file = put(tmp_path / "p.csv", "path,label,score\ncats/a.jpg,dog,0.9\ncats/b.jpg,Dog,0.8")
    assert read_held_out_classes(tmp_path).classes == ["cats"]
    assert read_held_out_classes(file).classes == ["Dog", "dog"]
    assert "'Dog' and 'dog' count as two" in caplog.text


def test_a_table_of_ticks_as_a_spreadsheet_saves_it(tmp_path):
    exports.pictures(tmp_path, "ab")
    put(tmp_path / "_classes.csv", "\ufeffFile;x;y;Remarks\r\na.jpg;1,0;;checked\r\nb.jpg;0;TRUE")
    assert classes_of(list_classes(tmp_path)) == {"a": "x", "b": "y"}


def test_unlabelled_pictures_are_no_class(tmp_path, caplog):
    for name in ("a", "b", "Unlabeled"):
        picture(tmp_path / "train" / name / "1.png")
    put(tmp_path / "README.roboflow.txt", "")
    assert list_classes(tmp_path).classes == ["a", "b"]
    assert "Unlabeled/1.png" in caplog.text


def test_what_a_classifier_cannot_learn_is_named(tmp_path):
    exports.roboflow(tmp_path / "boxed", "yolo")
    exports.tree(tmp_path / "voc", "voc")
    for root in ("boxed", "voc", "voc/VOCdevkit/VOC2007"):
        with pytest.raises(InputError, match="train-detector"):
            read_class_splits(tmp_path / root)
    exports.pictures(tmp_path / "flat/train", "abc")
    exports.pictures(tmp_path / "flat/test", "d")
    with pytest.raises(InputError, match="holds the splits"):
        read_class_splits(tmp_path / "flat")
    put(tmp_path / "flat/train/_classes.csv", "filename,x,y\na.jpg,1,1\nb.jpg,2,0\ngone.jpg,1,0")
    with pytest.raises(
        InputError, match=r"(?s)line 3, x.*gone\.jpg.*a\.jpg has the classes 'x', 'y'"
    ):
        read_class_splits(tmp_path / "flat")


@pytest.mark.parametrize(
    ("name", "white"),
    [("masks/m{}.png", 255), ("bw/{}.png", 1), ("{}.png", 255), ("{}_mask.jpg", 255)],
)
def test_masks_inside_a_class_are_left_out_and_pointed_out(tmp_path, caplog, name, white):
    images, labels = shapes(3)
    photos = [write(tmp_path / labels[i] / f"{i}.jpg", image) for i, image in enumerate(images)]
    for number, image in enumerate(images[:3]):
        write(tmp_path / "circles" / name.format(number), (image[..., 0] < 150) * np.uint8(white))
    assert list_classes(tmp_path).paths == photos
    assert "3 black-and-white mask(s)" in caplog.text


def test_soft_masks_among_black_and_white_pictures(tmp_path):
    disc = (shapes(1)[0][0][..., 0] < 150) * np.uint8(255)
    kept = [write(tmp_path / "a/images/1.png", disc), write(tmp_path / "b/1.png", disc)]
    write(tmp_path / "a/masks/1.png", np.asarray(Image.fromarray(disc).resize((50, 50))))
    assert list_classes(tmp_path).paths == kept


def test_drawings_are_no_masks(tmp_path, caplog):
    for number, image in enumerate(shapes(2)[0]):
        drawing = np.asarray(Image.fromarray(image[..., 0] < 150).convert("L"))
        write(tmp_path / f"drawn/by {number % 2}/{number // 2}.png", drawing)
        write(tmp_path / f"mixed/scans/s{number}.png", drawing)
        write(tmp_path / f"mixed/{number}.png", image)
    assert len(list_classes(tmp_path).paths) == 18
    assert "scans holds black-and-white" in caplog.text and "drawn" not in caplog.text
