"""Parse COCO, LabelMe's JSON and Create ML's, and hand Label Studio's on."""

import json
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

from edgewise.errors import InputError
from edgewise.io.boxes import label_studio
from edgewise.io.boxes.entries import (
    Box,
    Entry,
    centred,
    enclosing,
    number,
    sized,
    stated_size,
    turned,
)

Record = dict[str, Any]


def load_json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid JSON: {error}.") from error


def read_json(file: Path) -> tuple[str, list[Entry]]:
    """The format's name and the entries; none for JSON of another kind."""
    content = load_json(file)
    return read_records(file, content if isinstance(content, list) else [content])


def read_records(file: Path, records: list[Any]) -> tuple[str, list[Entry]]:
    keys = records[0].keys() if records and isinstance(records[0], dict) else set()
    if {"images", "annotations"} <= keys:
        name, read = "COCO", _coco
    elif "shapes" in keys:
        name, read = "LabelMe", _labelme
    elif "annotations" in keys and not keys.isdisjoint({"image", "imagefilename"}):
        name, read = "Create ML", _create_ml
    elif any(isinstance(record, dict) and label_studio.is_task(record) for record in records):
        name, read = "Label Studio", label_studio.read_tasks
    else:
        return "", []
    try:
        return name, read(file, records)
    except KeyError as error:
        raise InputError(f"{file} is not {name}: an item lacks the key {error}.") from error
    except (TypeError, AttributeError, IndexError) as error:
        raise InputError(f"{file} is not {name}: a value has the wrong type ({error}).") from error


def _coco(file: Path, records: list[Record]) -> list[Entry]:
    content = records[0]
    names = {_key(item["id"]): str(item["name"]) for item in content.get("categories") or []}
    entries: dict[str, Entry] = {}
    for item in content["images"]:
        where = f"{file}, image {item['id']}"
        size = stated_size(item.get("width"), item.get("height"), where)
        entry = Entry(file, where, item["file_name"].strip(), str(item.get("path", "")), size)
        if (first := entries.setdefault(_key(item["id"]), entry)) is not entry:
            first.faults.append(f"{where}: two images have this id.")
    strays = Entry(file, str(file))
    # CVAT, whose annotations have attributes, marks every mask as a crowd. So do some converters.
    all_marked = all(map(_is_marked_crowd, content["annotations"]))
    for count, item in enumerate(content["annotations"], 1):
        where = f"{file}, annotation {item.get('id', count)}"
        entry = entries.get(_key(item.get("image_id")), strays)
        label = names.get(category := _key(item.get("category_id", "")), category)
        with entry.noting_faults():
            if entry is strays:
                raise InputError(f"{where}: no image has the id {item.get('image_id')!r}.")
            if "bbox" not in item and "segmentation" not in item:
                entry.tags += [label] if label else []
                continue
            mask = isinstance(item.get("segmentation"), dict)
            crowd = _is_marked_crowd(item) and not (mask and (all_marked or "attributes" in item))
            entry.boxes.append(_coco_box(item, where, label)._replace(crowd=crowd))
    return [*entries.values(), *[strays] * bool(strays.faults)]


def _is_marked_crowd(item: Record) -> bool:
    return item.get("iscrowd") in (1, "1")


def _coco_box(item: Record, where: str, label: str) -> Box:
    values, outlines = item.get("bbox"), item.get("segmentation")
    if not values and outlines and isinstance(outlines, list):
        points = [part[at : at + 2] for part in outlines for at in range(0, len(part), 2)]
        return enclosing(points, where, label)
    if not isinstance(values, list) or len(values) != 4:
        raise InputError(f"{where}: bbox must be [x, y, width, height], not {values!r}.")
    attributes = item.get("attributes")
    rotation = attributes.get("rotation") if isinstance(attributes, dict) else 0
    # With an outline, the box was measured round the shape as it lies.
    return turned(sized(values, where, label), 0 if outlines else rotation)


def _key(identifier: object) -> str:
    """7, 7.0 and "7" are one id."""
    return str(identifier).removesuffix(".0")


def _labelme(file: Path, records: list[Record]) -> list[Entry]:
    content = records[0]
    size = stated_size(content.get("imageWidth"), content.get("imageHeight"), str(file))
    entry = Entry(file, str(file), str(content.get("imagePath") or ""), size=size, own_file=True)
    flags = content.get("flags") or {}
    entry.tags = [name for name, ticked in flags.items() if ticked and name != "__ignore__"]
    objects: dict[object, list[Box]] = defaultdict(list)
    for count, shape in enumerate(content["shapes"] or [], 1):
        where, label = f"{file}, shape {count}", str(shape.get("label") or "")
        kind, group = shape.get("shape_type") or "polygon", shape.get("group_id")
        with entry.noting_faults():
            if kind in ("point", "points", "line", "linestrip"):
                entry.leave_out(where, kind)
            elif label != "_background_":
                box = (_circle if kind == "circle" else enclosing)(shape["points"], where, label)
                # Polygons of one label and group are the visible pieces of one object.
                is_piece = kind == "polygon" and group is not None
                objects[(label, group) if is_piece else count].append(box)
    for pieces in objects.values():
        corners = [(b.x + end * b.width, b.y + end * b.height) for b in pieces for end in (0, 1)]
        box = enclosing(corners, pieces[0].where, pieces[0].label)
        entry.boxes.append(box._replace(label="", crowd=True) if box.label == "__ignore__" else box)
    return [entry]


def _circle(points: list[list[Any]], where: str, label: str) -> Box:
    """The first point is the centre, and the second lies on the rim."""
    between = enclosing(points, where)
    diameter = 2 * math.hypot(between.width, between.height)
    return centred((*points[0], diameter, diameter), where, label)


def _create_ml(file: Path, records: list[Record]) -> list[Entry]:
    entries = []
    for record in records:
        name = str(record.get("image") or record["imagefilename"])
        where = f"{file}, image '{name}'"
        own_file = len(records) == 1 and Path(name).stem == file.stem  # As labelImg saves them.
        entries.append(entry := Entry(file, where, name, own_file=own_file))
        for count, item in enumerate(record["annotations"], 1):
            with entry.noting_faults():
                place = f"{where}, box {count}"
                values = [
                    number(item["coordinates"].get(key), f"{place}, {key}")
                    for key in ("x", "y", "width", "height")
                ]
                entry.boxes.append(centred(values, place, str(item.get("label", ""))))
    return entries
