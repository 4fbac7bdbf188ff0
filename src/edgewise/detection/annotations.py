"""Read a file or a folder of boxes in any known format, and find the images that it names."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from edgewise.errors import InputError
from edgewise.io.boxes import formats as box_formats
from edgewise.io.boxes.formats import Box, Entry
from edgewise.io.boxes.image_finder import ImageFinder, visible_files
from edgewise.io.boxes.table import read_table
from edgewise.io.files import StrPath
from edgewise.io.images import check_images, read_image
from edgewise.io.splits import choose_splits, split_named
from edgewise.runtime.threads import thread_map

_FORMATS = (
    "CSV under a header such as path,x,y,width,height or path,xmin,ymin,xmax,ymax; "
    "Pascal VOC XML; COCO JSON with images and annotations; YOLO text; or OpenCV's info.dat"
)
_SUFFIXES = {".csv", ".tsv", ".xml", ".json", ".txt", ".dat", ".info", ".lst"}
_YOLO_START = re.compile(r"\s*\d+([ \t]+[-+.,\deE]+){4}")
_INFO_START = re.compile(r"\s*.*\.\w+\"?[ \t]+(0|\d+([ \t]+[-.\d]+){4,})[ \t]*$", re.MULTILINE)
_MOST_NAMED = 20


class Annotations(NamedTuple):
    """Images, sorted by path, with an (n, 4) array for each in pixels of the upright image."""

    paths: list[Path]
    boxes: list[np.ndarray]
    crowds: list[np.ndarray]
    """Regions that hold many objects which have no box of their own (COCO's iscrowd)."""
    labels: list[np.ndarray]
    """For each image, the name of each box's class; "" if the boxes have none."""
    classes: list[str]
    crowd_labels: list[np.ndarray]


def read_annotations(
    source: StrPath,
    images: StrPath | None = None,
    label: str | Sequence[str] | None = None,
    threads: int = 1,
    skip_unreadable: bool = False,
) -> Annotations:
    """The boxes of all classes, or of those that `label` names.

    `images` is the folder of the pictures, if they are not where the boxes say, or beside them.
    """
    finder = ImageFinder(None if images is None else Path(images))
    entries = _read_entries(Path(source), finder)
    _keep_label(entries, label, source)
    return _annotations(entries, finder, source, threads, skip_unreadable)


def read_splits(
    source: StrPath,
    images: StrPath | None = None,
    label: str | Sequence[str] | None = None,
    threads: int = 1,
    skip_unreadable: bool = False,
) -> tuple[Annotations, Annotations | None]:
    """The boxes to train on, and those to measure on if the data set has splits."""
    root, finder = Path(source), ImageFinder(None if images is None else Path(images))
    parts: dict[str | None, list[Entry]] = {}
    if (root / "ImageSets/Main").is_dir():
        entries = _read_entries(root / "Annotations", finder)
        for file in (root / "ImageSets/Main").iterdir():
            listed = set(file.read_text().split())
            parts[split_named(file.name)] = [e for e in entries if e.file.stem in listed]
    elif root.is_dir():
        for path in root.iterdir():
            if split := split_named(path.name):
                parts[split] = _read_entries(path, finder)
    train, test = choose_splits(parts)
    chosen = [parts[s] for s in (train, test) if s] if train else [_read_entries(root, finder)]
    _keep_label([entry for part in chosen for entry in part], label, source)
    found = [_annotations(part, finder, source, threads, skip_unreadable) for part in chosen]
    classes = sorted({name for each in found for name in each.classes})
    found = [each._replace(classes=classes) for each in found]
    return found[0], found[1] if len(found) > 1 else None


def _annotations(
    entries: list[Entry], finder: ImageFinder, source: StrPath, threads: int, skip_unreadable: bool
) -> Annotations:
    by_image = _group_by_image(entries, finder, skip_unreadable)
    paths = sorted(by_image)
    finder.report_unlisted(paths)
    readable = check_images(paths, threads, skip_unreadable)
    paths = [path for path, good in zip(paths, readable, strict=True) if good]
    found = list(thread_map(lambda path: _in_pixels(path, by_image[path]), paths, threads))
    if not any(found):
        raise InputError(f"{source} holds no boxes on readable images.")
    if max(max(box.width, box.height) for boxes in found for box in boxes) <= 1:
        raise InputError(f"{source} seems to hold fractions of the image. Give boxes in pixels.")
    boxes, crowds = (
        [
            np.array([b[:4] for b in each if b.crowd == crowd], float).reshape(-1, 4)
            for each in found
        ]
        for crowd in (False, True)
    )
    labels, crowd_labels = (
        [np.array([b.label for b in each if b.crowd == crowd], str) for each in found]
        for crowd in (False, True)
    )
    classes = sorted({box.label for each in found for box in each})
    return Annotations(paths, boxes, crowds, labels, classes, crowd_labels)


def _read_entries(source: Path, finder: ImageFinder) -> list[Entry]:
    if source.is_dir():
        files = [file for file in visible_files(source) if file.suffix.lower() in _SUFFIXES]
    else:
        files = [source]
    entries: list[Entry] = []
    formats: dict[str, Path] = {}
    others = []
    for file in files:
        name, found = _read_file(file, finder, alone=file == source)
        entries += found
        if found:
            formats.setdefault(name, file)
        elif file.name != "classes.txt":
            others.append(file)
    if not entries:
        raise InputError(f"Found no boxes in {source}. Expected {_FORMATS}.")
    if len(formats) > 1:
        kinds = ", ".join(f"{name} ({file})" for name, file in formats.items())
        raise InputError(f"{source} mixes formats: {kinds}. Name a file, or a folder of one kind.")
    lists = sorted({entry.file for entry in entries if not entry.own_file})
    if 1 < len(lists) < len({(entry.file, entry.image) for entry in entries}):
        # Such lists are usually a training set and a test set, or boxes and detections.
        raise InputError(
            f"{source} holds {len(lists)} lists of boxes, such as {lists[0]} and {lists[1]}. "
            "Name one of them."
        )
    if others:
        logging.getLogger("edgewise").warning(
            "Found no boxes in %d file(s), such as %s.", len(others), others[0]
        )
    return entries


def _read_file(file: Path, finder: ImageFinder, alone: bool) -> tuple[str, list[Entry]]:
    """The format's name and the entries; none for a file of another kind, such as a README."""
    suffix = file.suffix.lower()
    if suffix == ".xml":
        return "Pascal VOC", list(box_formats.read_voc(file))
    if suffix == ".json":
        return "COCO", list(box_formats.read_coco(file))
    if (rows := list(read_table(file))) or suffix in (".csv", ".tsv"):
        return "CSV", rows
    text = box_formats.read_text(file)
    if _INFO_START.match(text):
        return "OpenCV", list(box_formats.read_info(file))
    if _YOLO_START.match(text) or (suffix == ".txt" and finder.named_like(file)):
        return "YOLO", list(box_formats.read_yolo(file, _class_names(file)))
    return "OpenCV", list(box_formats.read_info(file)) if alone or suffix == ".dat" else []


def _class_names(file: Path) -> list[str]:
    for folder in file.absolute().parents[:3]:
        if (folder / "classes.txt").is_file():
            return [n.strip() for n in box_formats.read_text(folder / "classes.txt").splitlines()]
        if (folder / "data.yaml").is_file():
            return list(yaml.load((folder / "data.yaml").read_text(), yaml.BaseLoader)["names"])
    return []


def _keep_label(entries: list[Entry], label: str | Sequence[str] | None, source: StrPath) -> None:
    composed = partial(unicodedata.normalize, "NFC")  # An accent has two spellings.
    wanted = set(map(composed, [label] if isinstance(label, str) else label or []))
    counts = Counter(composed(box.label) for entry in entries for box in entry.boxes)
    listed = ", ".join(f"'{name}' ({count})" for name, count in counts.most_common(100))
    for name in wanted - counts.keys():
        known = f"Its classes are {listed}" if any(counts) else "Its boxes have no classes"
        raise InputError(f"{source} has no boxes of class '{name}'. {known}.")
    for entry in entries:
        boxes = (box._replace(label=composed(box.label)) for box in entry.boxes)
        entry.boxes = [box for box in boxes if not wanted or box.label in wanted]


def _group_by_image(
    entries: list[Entry], finder: ImageFinder, skip: bool
) -> dict[Path, list[Entry]]:
    by_image: dict[Path, list[Entry]] = {}
    spellings: dict[Path, Path] = {}
    missing: dict[object, str] = {}
    for entry in entries:
        if path := finder.find(entry):
            by_image.setdefault(spellings.setdefault(path.resolve(), path), []).append(entry)
        else:
            name = entry.image or f"{entry.file.stem}.*"
            missing.setdefault(name, f"{entry.where}: cannot find the image '{name}'.")
    if missing and not skip:
        raise InputError(
            "\n".join(list(missing.values())[:_MOST_NAMED])
            + f"\n{len(missing)} image(s) are missing. Name the folder that holds them, "
            "or pass --skip-unreadable to leave them out."
        )
    for message in missing.values():
        logging.getLogger("edgewise").warning("%s Skipped.", message)
    return by_image


def _in_pixels(path: Path, entries: list[Entry]) -> list[Box]:
    """One image's distinct boxes, in an order that does not depend on the file's."""
    needs_size = any(entry.fractions or all(entry.size) for entry in entries)
    height, width = read_image(path).shape if needs_size else (0, 0)
    boxes = set()
    for entry in entries:
        if all(entry.size) and entry.size != (width, height):
            turned = entry.size == (height, width)
            raise InputError(
                f"{entry.where}: the boxes are for an image of {entry.size[0]:g} x "
                f"{entry.size[1]:g}, but {path} is {width} x {height}. "
                + ("They must be drawn on the upright picture (EXIF)." if turned else "")
                + ("" if turned else "Was it resized since?")
            )
        scale = np.array([width, height] * 2 if entry.fractions else [1] * 4)
        for box in entry.boxes:
            if min(box.width, box.height) < 0:
                raise InputError(f"{entry.where}: a box has a negative width or height.")
            x, y, box_width, box_height = (scale * box[:4]).round(2).tolist()
            boxes.add(box._replace(x=x, y=y, width=box_width, height=box_height))
    return sorted(box for box in boxes if min(box.width, box.height) > 1 or max(box[2:4]) < 1)
