"""One small data set, written as each labelling tool exports it."""

import csv
import json
import math

from PIL import Image

SIZE = WIDTH, HEIGHT = 200, 100
CLASSES = ["red cell", "no"]  # Not sorted; one has a space, and YAML takes the other for False.
# Every split has a picture of the same name, with other boxes.
SPLITS = {
    "train": {
        "a": [("red cell", 10, 20, 50, 24), ("no", 100, 40, 20, 10)],
        "b é": [("no", 0, 0, 200, 50)],
        "empty": [],
    },
    "valid": {"a": [("no", 30, 30, 40, 40)]},
    "test": {"a": [("red cell", 120, 10, 60, 80)], "c": [("red cell", 2, 4, 20, 20)]},
}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return path


def picture(path, size=SIZE):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", size, 100).save(path)
    return path


def pictures(folder, names):
    for name in names:
        picture(folder / f"{name}.jpg")


def table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def corners(x, y, w, h):
    return [(x, y), (x + w, y), (x + w, y + h), (x, y + h)]


def yolo_line(label, x, y, w, h):
    values = (x + w / 2) / WIDTH, (y + h / 2) / HEIGHT, w / WIDTH, h / HEIGHT
    return f"{CLASSES.index(label)} " + " ".join(f"{value:.6f}" for value in values)


def polygon_line(label, *box):
    points = (f"{x / WIDTH} {y / HEIGHT}" for x, y in corners(*box))
    return f"{CLASSES.index(label)} " + " ".join(points)


def yolo(folder, boxed, line=yolo_line):
    for name, boxes in boxed.items():
        put(folder / f"{name}.txt", "\n".join(line(*box) for box in boxes))


def voc(folder, boxed):
    for name, boxes in boxed.items():
        objects = "".join(
            f"<object><name>{label}</name><bndbox><xmin>{x + 1}</xmin><xmax>{x + w}</xmax>"
            f"<ymin>{y + 1}</ymin><ymax>{y + h}</ymax></bndbox></object>"
            for label, x, y, w, h in boxes
        )
        put(
            folder / f"{name}.xml",
            f"<annotation><filename>{name}.jpg</filename><path>C:\\old\\{name}.jpg</path><size>"
            f"<width>{WIDTH}</width><height>{HEIGHT}</height></size>{objects}</annotation>",
        )


def coco(boxed, prefix="", **more):
    # Roboflow's first category is the project, and has no boxes.
    categories = [{"id": i, "name": name} for i, name in enumerate(["cells", *CLASSES])]
    images = [
        {"id": i, "file_name": f"{prefix}{name}.jpg", "width": WIDTH, "height": HEIGHT}
        for i, name in enumerate(boxed)
    ]
    annotations = [
        {"image_id": i, "category_id": CLASSES.index(label) + 1, "bbox": box, **more}
        for i, boxes in enumerate(boxed.values())
        for label, *box in boxes
    ]
    return {"categories": categories, "images": images, "annotations": annotations}


def create_ml(name, boxes):
    annotations = [
        {"label": label, "coordinates": {"x": x + w / 2, "y": y + h / 2, "width": w, "height": h}}
        for label, x, y, w, h in boxes
    ]
    return {"image": f"{name}.jpg", "annotations": annotations}


def corner_rows(boxed):
    for name, boxes in boxed.items():
        yield from ((f"{name}.jpg", c, x, y, x + w, y + h) for c, x, y, w, h in boxes)
        yield from [(f"{name}.jpg", *[""] * 5)] * (not boxes)


def roboflow(root, flavour):
    put(root / "README.roboflow.txt", "\ncells - v1 2024-01-01\n=====\n\n* Resize to 640x640\n")
    put(root / "README.dataset.txt", "# cells > 2024-01-01\nLicense: CC BY 4.0\n")
    for split, boxed in SPLITS.items():
        folder = root / split
        pictures(folder / "images" if flavour in ("yolo", "polygons", "obb") else folder, boxed)
        if flavour in ("yolo", "polygons"):
            yolo(folder / "labels", boxed, yolo_line if flavour == "yolo" else polygon_line)
            paths = "train: ../train/images\nval: ../valid/images\n"  # Old exports name no test.
            put(
                root / "data.yaml",
                f"{paths}\nnc: 2\nnames: [red cell, no]\nroboflow:\n  version: 1",
            )
        elif flavour == "obb":
            yolo(
                folder / "labelTxt",
                boxed,
                lambda c, *box: " ".join(f"{x} {y}" for x, y in corners(*box)) + f" {c} 0",
            )
        elif flavour == "darknet":
            yolo(folder, boxed)
            put(folder / "_darknet.labels", "\n".join(CLASSES))
        elif flavour == "keras":
            lines = (
                f"{name}.jpg "
                + " ".join(f"{x},{y},{x + w},{y + h},{CLASSES.index(c)}" for c, x, y, w, h in boxes)
                for name, boxes in boxed.items()
            )
            put(folder / "_annotations.txt", "\n".join(lines))
            put(folder / "_classes.txt", "\n".join(CLASSES))
        elif flavour == "coco":
            put(folder / "_annotations.coco.json", coco(boxed, segmentation=[], iscrowd=0))
        elif flavour == "voc":
            voc(folder, boxed)
        elif flavour == "createml":
            put(folder / "_annotations.createml.json", [create_ml(*each) for each in boxed.items()])
        elif flavour == "tensorflow":
            header = "filename", "width", "height", "class", "xmin", "ymin", "xmax", "ymax"
            rows = ((name, *SIZE, *rest) for name, *rest in corner_rows(boxed))
            table(folder / "_annotations.csv", [header, (), *rows])
        elif flavour == "retinanet":
            rows = ((name, *box, label) for name, label, *box in corner_rows(boxed))
            table(folder / "_annotations.csv", rows)


def cvat_xml(images):
    """`images` has the attributes and the shapes of each."""
    elements = "".join(
        f'<image id="{i}" {attributes} width="{WIDTH}" height="{HEIGHT}">{shapes}</image>'
        for i, (attributes, shapes) in enumerate(images)
    )
    return f"<annotations><version>1.1</version><meta><project/></meta>{elements}</annotations>"


def cvat(root, flavour):
    subsets = dict(zip(("Train", "Validation", "Test"), SPLITS.values(), strict=True))
    images = []
    for subset, boxed in subsets.items():
        if flavour == "xml":
            pictures(root / "images" / subset, boxed)
            shape = '<box label="{}" occluded="0" xtl="{}" ytl="{}" xbr="{}" ybr="{}"></box>'
            for name, boxes in boxed.items():
                shapes = "".join(shape.format(c, x, y, x + w, y + h) for c, x, y, w, h in boxes)
                images.append((f'name="{name}.jpg" subset="{subset}"', shapes))
            put(root / "annotations.xml", cvat_xml(images))
        elif flavour in ("coco", "masks"):
            pictures(root / "images" / subset, boxed)
            masks = {"segmentation": {"counts": [0, 1], "size": [HEIGHT, WIDTH]}, "iscrowd": 1}
            more = masks if flavour == "masks" else {"segmentation": [], "iscrowd": 0}
            content = coco(boxed, attributes={"occluded": False, "rotation": 0.0}, **more)
            put(root / f"annotations/instances_{subset}.json", content)
        else:
            darknet = flavour == "yolo"
            folder = f"obj_{subset}_data" if darknet else f"images/{subset}"
            pictures(root / folder, boxed)
            yolo(root / folder.replace("images", "labels"), boxed)
            put(root / f"{subset}.txt", "".join(f"data/{folder}/{name}.jpg\n" for name in boxed))
    if flavour == "yolo":
        put(root / "obj.names", "\n".join(CLASSES) + "\n")
        lists = "".join(f"{subset} = data/{subset}.txt\n" for subset in subsets)
        put(root / "obj.data", f"classes = 2\n{lists}names = data/obj.names\nbackup = backup/\n")
    elif flavour == "ultralytics":
        lists = "".join(f"{subset}: {subset}.txt\n" for subset in subsets)
        put(root / "data.yaml", f"{lists}names:\n  0: red cell\n  1: 'no'\npath: .\n")


def tree(root, flavour):
    for split, boxed in SPLITS.items():
        split = split.replace("valid", "val")
        if flavour == "voc":
            home = root / "VOCdevkit/VOC2007"
            boxed = {f"{len(split)}.{name}": boxes for name, boxes in boxed.items()}
            pictures(home / "JPEGImages", boxed)
            voc(home / "Annotations", boxed)
            put(home / f"ImageSets/Main/{split}.txt", "\r\n".join(boxed) + "\r\n")
            put(home / f"ImageSets/Main/no_{split}.txt", "".join(f"{n} -1\n" for n in boxed))
            put(home / "ImageSets/Segmentation/train.txt", "\n".join(boxed))
            for name in boxed:
                picture(home / f"SegmentationClass/{name}.png")
        elif flavour == "coco":
            pictures(root / f"{split}2017", boxed)
            put(root / f"annotations/instances_{split}2017.json", coco(boxed))
            put(root / f"annotations/person_keypoints_{split}2017.json", coco(boxed))
        elif flavour == "ultralytics":  # Only the config says which folder is which split.
            pictures(root / f"images/day{len(split)}", boxed)
            yolo(root / f"labels/day{len(split)}", boxed)
            put(
                root / "cells.yml",
                "path: /content/cells # root\ntrain: [images/day5]\nval: images\\day3\n"
                "test: /content/cells/images/day4\nnames:\n- red cell\n- no\n",
            )
        elif flavour == "dlib":
            pictures(root / split, boxed)
            box = "<box left='{1}' top='{2}' width='{3}' height='{4}'><label>{0}</label></box>"
            images = "".join(
                f"<image file='{split}/{name}.jpg'>{''.join(box.format(*b) for b in boxes)}</image>"
                for name, boxes in boxed.items()
            )
            name = {"train": "training", "test": "testing"}.get(split, split)
            put(root / f"{name}.xml", f"<dataset><name/><images>{images}</images></dataset>")


def labelme(name, shapes=(), flags=None):
    return {
        "version": "5.4.1",
        "flags": flags or {},
        "shapes": list(shapes),
        "imagePath": f"..\\pictures\\{name}.jpg",
        "imageData": None,
        "imageHeight": HEIGHT,
        "imageWidth": WIDTH,
    }


def task(number, address, results):
    annotations = [{"id": number, "was_cancelled": False, "result": results}]
    return {"id": number, "data": {"image": address}, "annotations": annotations, "predictions": []}


def region(label, x, y, w, h, rotation=0):
    value = {"x": x / 2, "y": y, "width": w / 2, "height": h, "rotation": rotation}
    return {
        "type": "rectanglelabels",
        "original_width": WIDTH,
        "original_height": HEIGHT,
        "value": {**value, "rectanglelabels": [label]},
    }


def flattened(result):
    return {**result["value"], "original_width": WIDTH, "original_height": HEIGHT}


def unsplit(root, flavour):
    """The tools that know no splits, with the training pictures."""
    boxed = SPLITS["train"]
    # Label Studio renames what is uploaded. Its JSON and CSV come without pictures.
    uploaded = {f"0a1b2c3d-{name.replace(' ', '_')}": boxes for name, boxes in boxed.items()}
    records = [
        {"image": f"/data/upload/7/{name}.jpg", "id": i, "label": [region(*box) for box in boxes]}
        for i, (name, boxes) in enumerate(uploaded.items())
    ]
    flat = [
        {**each, "label": list(map(flattened, each["label"])), "annotator": 1, "annotation_id": 1}
        for each in records
    ]
    has_pictures = flavour in ("studio yolo", "studio coco", "studio voc")
    pictures(root / ("images" if has_pictures else "pictures"), uploaded if has_pictures else boxed)
    if flavour == "studio json":
        put(root / "project-7.json", [task(r["id"], r["image"], r["label"]) for r in records])
    elif flavour == "studio json-min":
        put(root / "project-7.json", flat)
    elif flavour == "studio csv":
        rows = ({**each, "label": json.dumps(each["label"])}.values() for each in flat)
        table(root / "project-7.csv", [flat[0].keys(), *rows])
    elif flavour == "studio yolo":
        yolo(root / "labels", uploaded)
        put(root / "classes.txt", "\n".join(CLASSES) + "\n")
        put(
            root / "notes.json",
            {"categories": [{"id": i, "name": c} for i, c in enumerate(CLASSES)]},
        )
    elif flavour == "studio coco":
        put(root / "result.json", coco(uploaded, "../../label-studio/data/media/upload/7/"))
    elif flavour == "studio voc":
        voc(root / "Annotations", uploaded)
    elif flavour == "labelimg voc":
        voc(root / "saved", boxed)
    elif flavour == "labelimg yolo":
        yolo(root / "pictures", boxed)
        put(root / "pictures/classes.txt", "\r\n".join(CLASSES) + "\r\n")
    for name, boxes in boxed.items():
        if flavour == "labelimg createml":
            put(root / f"pictures/{name}.json", [create_ml(name, boxes)])
        elif flavour == "labelme":
            shapes = (
                {"label": c, "shape_type": "rectangle", "points": corners(*box)[::-2]}
                for c, *box in boxes
            )
            put(root / f"json/{name}.json", labelme(name, shapes))
        elif flavour == "labelme xml":
            objects = "".join(
                f"<object><name>{c}</name><deleted>0</deleted><polygon>"
                + "".join(f"<pt><x>{x}</x><y>{y}</y></pt>" for x, y in corners(*box))
                + "</polygon></object>"
                for c, *box in boxes
            )
            size = f"<imagesize><nrows>{HEIGHT}</nrows><ncols>{WIDTH}</ncols></imagesize>"
            put(root / f"pictures/{name}.xml", f"<annotation>{size}{objects}</annotation>")


def turned_corners(box, degrees, pivot):
    """Clockwise on the screen, where y points down."""
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    return [(complex(*point) - complex(*pivot)) * turn + complex(*pivot) for point in corners(*box)]
