"""Parse the formats with a line for each box or picture: YOLO, DOTA, Keras YOLO and OpenCV."""

import re
from collections.abc import Iterator
from pathlib import Path

from edgewise.errors import InputError
from edgewise.io.boxes.entries import Box, Entry, centred, enclosing, number, read_text, sized
from edgewise.io.boxes.yolo_config import ClassNames

_NUMBER = r"[-+]?[\d.][-+.,\deE]*"
YOLO_LINE = re.compile(rf"\s*\d+(\.0*)?([ \t]+{_NUMBER}){{4}}")
DOTA_LINE = re.compile(rf"^[ \t]*({_NUMBER}[ \t]+){{8}}[^\s\d.+-]", re.MULTILINE)
KERAS_LINE = re.compile(r"\.\w+[ \t]+([-\d.]+,){4}\d+(\s|$)")
INFO_LINE = re.compile(r"\s*.*\.\w+\"?[ \t]+(0|\d+([ \t]+[-.\d]+){4,})[ \t]*$", re.MULTILINE)
_MOST_FRACTION = 1.5


def read_yolo(file: Path, names: ClassNames) -> Entry:
    """A line is a class number, then a centre and a size or a polygon, in fractions."""
    entry = Entry(file, str(file), own_file=True, fractions=True)
    for where, line in _lines(file):
        with entry.noting_faults():
            entry.boxes.append(_yolo_box(line, where, names))
    return entry


def _yolo_box(line: str, where: str, names: ClassNames) -> Box:
    label, *values = (number(word, where) for word in line.split())
    # A box may be followed by a confidence or, if the config says so, by key points.
    is_box = len(values) in (4, 5) or (names.key_points and len(values) > 4)
    is_polygon = len(values) >= 6 and len(values) % 2 == 0
    if not (is_box or is_polygon) or label < 0 or label % 1:
        raise InputError(
            f"{where}: expected YOLO's 'class x y width height' or a polygon, not {line[:100]!r}."
        )
    values = values[:4] if is_box else values
    if max(values) > _MOST_FRACTION:
        raise InputError(f"{where}: YOLO boxes are fractions of the image, from 0 to 1.")
    name = names.name(int(label), where)
    if is_box:
        return centred(values, where, name)
    return enclosing(list(zip(values[::2], values[1::2], strict=True)), where, name)


def read_dota(file: Path) -> Entry:
    """A line is four corners in pixels, a class, and a difficulty. Roboflow's YOLOv5 OBB is so."""
    entry = Entry(file, str(file), own_file=True)
    for where, line in _lines(file):
        words = line.split()
        if not line.startswith(("imagesource:", "gsd:")):
            with entry.noting_faults():
                corners = [words[at : at + 2] for at in range(0, 8, 2)]
                entry.boxes.append(enclosing(corners, where, " ".join(words[8:-1] or words[8:])))
    return entry


def read_keras(file: Path, names: ClassNames) -> Iterator[Entry]:
    """A line is a path, then left,top,right,bottom,class for each box."""
    for where, line in _lines(file):
        path, *boxes = re.split(r"\s+(?=[-\d.]+,\S*(?:\s|$))", line)
        entry = Entry(file, where, path)
        for values in (box.split(",") for box in boxes):
            with entry.noting_faults():
                if len(values) != 5:
                    raise InputError(f"{where}: expected left,top,right,bottom,class for each box.")
                name = names.name(int(number(values[4], where)), where)
                entry.boxes.append(enclosing([values[:2], values[2:4]], where, name))
        yield entry


def read_info(file: Path) -> Iterator[Entry]:
    """A line is a path, a count, and x y width height for each of that many boxes."""
    for where, line in _lines(file):
        entry = Entry(file, where)
        with entry.noting_faults():
            entry.image, values = _split_info(line, where)
            entry.boxes = [sized(values[at : at + 4], where) for at in range(0, len(values), 4)]
        yield entry


def _split_info(line: str, where: str) -> tuple[str, list[str]]:
    words = list(re.finditer(r"\S+", line))
    # Paths may hold spaces, so the count is the first word that fits what follows it.
    for at in range(1, len(words)):
        if words[at][0] == f"{(len(words) - at - 1) / 4:g}" and words[at][0].isdigit():
            return line[: words[at].start()].strip().strip('"'), [w[0] for w in words[at + 1 :]]
    raise InputError(
        f"{where}: expected a path, a count, and 'x y width height' for each of that "
        f"many boxes, not {line[:100]!r}."
    )


def _lines(file: Path) -> Iterator[tuple[str, str]]:
    for count, line in enumerate(read_text(file).split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("# "):
            yield f"{file}, line {count}", line.strip()
