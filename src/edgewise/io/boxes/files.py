"""Find the label files in a folder, and read each in the format that its content shows."""

import logging
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from edgewise.errors import InputError
from edgewise.io.boxes import text_formats as text
from edgewise.io.boxes.entries import Entry, read_text
from edgewise.io.boxes.image_finder import ImageFinder
from edgewise.io.boxes.json_formats import read_json
from edgewise.io.boxes.table import read_table
from edgewise.io.boxes.xml_formats import read_xml
from edgewise.io.boxes.yolo_config import NAME_LISTS, ClassNames
from edgewise.io.listing import walk
from edgewise.io.splits import split_named

NamesOf = Callable[[Path], ClassNames]

_SUFFIXES = {".csv", ".tsv", ".xml", ".json", ".txt", ".dat", ".info", ".lst"}
_NOT_LABELS = (*NAME_LISTS, "readme*", "licen[sc]e*", "labelmap.txt", "notes.json")
_COCO_TASKS = ("captions_", "person_keypoints_", "stuff_", "panoptic_", "image_info_")


def label_files(folder: Path) -> list[Path]:
    files = [Path(entry) for entry in walk(folder, []) if entry.is_file()]
    files = [file for file in files if file.suffix.lower() in _SUFFIXES]
    # COCO's other tasks are about the same pictures as its boxes.
    with_boxes = {file.parent for file in files if file.name.startswith("instances_")}
    return [
        file
        for file in files
        if not any(fnmatch(file.name.lower(), pattern) for pattern in _NOT_LABELS)
        and not (file.parent in with_boxes and file.name.startswith(_COCO_TASKS))
    ]


def read_files(
    files: list[Path], finder: ImageFinder, names: NamesOf, alone: bool = False
) -> tuple[list[Entry], list[Path]]:
    """The entries, and the files that have none. A file that cannot be read is a faulty entry."""
    entries: list[Entry] = []
    others = []
    for file in files:
        failed = Entry(file, str(file), own_file=True)
        with failed.noting_faults():
            name, found = _read_file(file, finder, names, alone)
            for entry in found:
                entry.format = name
            entries += found
            others += [] if found else [file]
        entries += [failed] if failed.faults else []
    return entries, others


def report_others(files: list[Path]) -> None:
    """Say which files held no labels, but for those that exports always have."""
    files = [f for f in files if "ImageSets" not in f.parts and not is_split_list(f)]
    if files:
        logging.getLogger("edgewise").warning(
            "Took no labels from %d file(s), such as %s.", len(files), files[0]
        )


def is_split_list(file: Path) -> bool:
    """Whether a file without labels is named like a list of the pictures in a split."""
    return file.suffix.lower() in (".txt", ".lst") and bool(split_named(file.stem, strictly=True))


def _read_file(
    file: Path, finder: ImageFinder, names: NamesOf, alone: bool
) -> tuple[str, list[Entry]]:
    suffix = file.suffix.lower()
    if suffix == ".xml":
        return read_xml(file)
    if suffix == ".json":
        return read_json(file)
    if suffix in (".csv", ".tsv"):
        return "CSV", read_table(file, alone)
    if "ImageSets" in file.parts[-3:]:
        return "", []
    content = read_text(file)
    if text.DOTA_LINE.search(content[:1000]):
        return "DOTA", [text.read_dota(file)]
    if text.INFO_LINE.match(content) and not text.YOLO_LINE.match(content):
        return "OpenCV", list(text.read_info(file))
    if text.YOLO_LINE.match(content):
        return "YOLO", [text.read_yolo(file, names(file.parent))]
    if text.KERAS_LINE.search(content):
        return "Keras YOLO", list(text.read_keras(file, names(file.parent)))
    if rows := read_table(file, alone):
        return "CSV", rows
    if suffix == ".txt" and not (content.strip() and is_split_list(file)) and _pairs(file, finder):
        return "YOLO", [text.read_yolo(file, names(file.parent))]
    is_info = suffix == ".dat" or (alone and not is_split_list(file))
    return "OpenCV", list(text.read_info(file)) if is_info else []


def _pairs(file: Path, finder: ImageFinder) -> bool:
    try:
        return finder.named_like(file) is not None
    except InputError:  # With several pictures, which is said once the file is read.
        return True
