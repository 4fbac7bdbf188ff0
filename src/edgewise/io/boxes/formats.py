"""Parse Pascal VOC, COCO, YOLO and OpenCV box files. Images are only named here, not opened."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from edgewise.errors import InputError


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    label: str = ""
    crowd: bool = False


@dataclass
class Entry:
    """What a file says about one image."""

    file: Path
    where: str
    """The file and the place in it, for messages."""
    image: str = ""
    """The image's path as written. Formats with a file for each image may leave it empty."""
    boxes: list[Box] = field(default_factory=list)
    size: tuple[float, float] = (0, 0)
    """The image's width and height, if the file states them."""
    own_file: bool = False
    """Whether the file is named after its image."""
    fractions: bool = False
    """Whether the boxes are in fractions of the image's sides."""


def read_text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from error


def number(value: Any, where: str) -> float:
    try:
        if not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    problem = "a number is missing" if value in (None, "") else f"{value!r} is not a number"
    raise InputError(f"{where}: {problem}.")


def read_voc(file: Path) -> Iterator[Entry]:
    """Corners count from 1, and both lie inside the box."""
    try:
        root = ElementTree.parse(file).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{file} is not well-formed XML: {error}.") from error
    if root.tag.rpartition("}")[2] != "annotation":
        return
    width, height = (
        number(root.findtext(f"{{*}}size/{{*}}{side}") or 0, str(file))
        for side in ("width", "height")
    )
    name = root.findtext("{*}filename", "").strip()
    entry = Entry(file, str(file), name, size=(width, height), own_file=True)
    for count, item in enumerate(root.findall("{*}object"), 1):
        left, top, right, bottom = (
            number(item.findtext(f"{{*}}bndbox/{{*}}{tag}"), f"{file}, object {count}, <{tag}>")
            for tag in ("xmin", "ymin", "xmax", "ymax")
        )
        label = item.findtext("{*}name", "").strip()
        entry.boxes.append(Box(left - 1, top - 1, right - left + 1, bottom - top + 1, label))
    yield entry


def read_coco(file: Path) -> Iterator[Entry]:
    try:
        content = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid JSON: {error}.") from error
    if not isinstance(content, dict) or not {"images", "annotations"} <= content.keys():
        return
    try:
        yield from _coco_entries(file, content)
    except KeyError as error:
        raise InputError(f"{file} is not COCO: an item lacks the key {error}.") from error
    except (TypeError, AttributeError) as error:
        raise InputError(f"{file} is not COCO: a value has the wrong type ({error}).") from error


def _coco_entries(file: Path, content: dict[str, Any]) -> list[Entry]:
    names = {_key(item["id"]): str(item["name"]) for item in content.get("categories") or []}
    entries: dict[str, Entry] = {}
    for item in content["images"]:
        where = f"{file}, image {item['id']}"
        if _key(item["id"]) in entries:
            raise InputError(f"{where}: two images have this id.")
        size = number(item.get("width") or 0, where), number(item.get("height") or 0, where)
        entries[_key(item["id"])] = Entry(file, where, item["file_name"].strip(), size=size)
    for count, item in enumerate(content["annotations"], 1):
        where = f"{file}, annotation {item.get('id', count)}"
        if _key(item["image_id"]) not in entries:
            raise InputError(f"{where}: no image has the id {item['image_id']!r}.")
        if not isinstance(item["bbox"], list) or len(item["bbox"]) != 4:
            raise InputError(f"{where}: bbox must be [x, y, width, height], not {item['bbox']!r}.")
        x, y, width, height = (number(value, where) for value in item["bbox"])
        category, crowd = _key(item.get("category_id", "")), item.get("iscrowd") in (1, "1")
        box = Box(x, y, width, height, names.get(category, category), crowd)
        entries[_key(item["image_id"])].boxes.append(box)
    return list(entries.values())


def _key(identifier: object) -> str:
    """7, 7.0 and "7" are one id."""
    return str(identifier).removesuffix(".0")


def read_yolo(file: Path, names: Sequence[str]) -> Iterator[Entry]:
    """A line is a class number, then the centre and the size as fractions of the image."""
    entry = Entry(file, str(file), own_file=True, fractions=True)
    for where, line in _lines(file):
        if len(line.split()) != 5:
            raise InputError(f"{where}: expected YOLO's 'class x y width height', not {line!r}.")
        label, x, y, width, height = (number(word, where) for word in line.split())
        if max(x, y, width, height) > 1.5:
            raise InputError(f"{where}: YOLO boxes are fractions of the image, from 0 to 1.")
        name = names[int(label)] if 0 <= label < len(names) else f"{label:g}"
        entry.boxes.append(Box(x - width / 2, y - height / 2, width, height, name))
    yield entry


def read_info(file: Path) -> Iterator[Entry]:
    """A line is a path, a count, and x y width height for each of that many boxes."""
    for where, line in _lines(file):
        words = list(re.finditer(r"\S+", line))
        # Paths may hold spaces, so the count is the first word that fits what follows it.
        for at in range(1, len(words)):
            if words[at][0] == f"{(len(words) - at - 1) / 4:g}" and words[at][0].isdigit():
                break
        else:
            raise InputError(
                f"{where}: expected a path, a count, and 'x y width height' for each of that "
                f"many boxes, not {line[:100]!r}."
            )
        entry = Entry(file, where, line[: words[at].start()].strip().strip('"'))
        for start in range(at + 1, len(words), 4):
            x, y, width, height = (number(word[0], where) for word in words[start : start + 4])
            entry.boxes.append(Box(x, y, width, height))
        yield entry


def _lines(file: Path) -> Iterator[tuple[str, str]]:
    for count, line in enumerate(read_text(file).split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("# "):
            yield f"{file}, line {count}", line.strip()
