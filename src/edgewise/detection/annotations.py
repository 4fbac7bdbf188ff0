"""Read a file or a folder of boxes in any known format, and find the images that it names."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgewise.detection.box_checks import BoxChecker
from edgewise.errors import InputError, UnreadableImages
from edgewise.io.boxes.data_set import DataSet
from edgewise.io.boxes.entries import Box, Entry, report_lookalikes
from edgewise.io.files import StrPath
from edgewise.io.images import checked_size
from edgewise.runtime.threads import map_in_order

Label = str | Sequence[str] | None
_Boxed = dict[Path, list[Box]]

_FORMATS = (
    "CSV under a header such as path,x,y,width,height or path,xmin,ymin,xmax,ymax; "
    "Pascal VOC XML; COCO JSON with images and annotations; YOLO text; OpenCV's info.dat; "
    "or an export from Roboflow, CVAT, LabelMe, labelImg, Label Studio or dlib"
)
_composed = partial(unicodedata.normalize, "NFC")  # An accent has two spellings.
_log = logging.getLogger("edgewise")


class Annotations(NamedTuple):
    """Images and their boxes. Every list but `classes` has an item for each image.

    Attributes
    ----------
    paths : list of Path
        The images, sorted.
    boxes : list of ndarray, each of shape (n, 4)
        x, y, width and height in pixels of the upright image, with (x, y) the top-left corner.
    crowds : list of ndarray, each of shape (m, 4)
        Regions to ignore: COCO's `iscrowd`, dlib's `ignore` and LabelMe's `__ignore__`.
    labels : list of ndarray of str, each of shape (n,)
        Each box's class; "" if the boxes have no classes.
    classes : list of str
        The classes that have a box, sorted.
    crowd_labels : list of ndarray of str, each of shape (m,)
        Each region's class. One without a class is listed once for every class.
    """

    paths: list[Path]
    boxes: list[np.ndarray]
    crowds: list[np.ndarray]
    labels: list[np.ndarray]
    classes: list[str]
    crowd_labels: list[np.ndarray]


def read_annotations(
    source: StrPath,
    images: StrPath | None = None,
    label: Label = None,
    threads: int = 1,
    skip_unreadable: bool = False,
) -> Annotations:
    """Read all the boxes in a file or below a folder. `read_splits` keeps splits apart.

    Parameters
    ----------
    source : str or path-like
        A file of boxes, or the root of an export or of a VOC, COCO or YOLO tree.
    images : str or path-like, optional
        The folder of the pictures, if they are not where the boxes say, or near them.
    label : str or sequence of str, optional
        The classes to keep. By default, all.
    threads : int, default=1
        Threads that check the pictures.
    skip_unreadable : bool, default=False
        Leave out pictures that are missing or cannot be read, with a warning for each.

    Returns
    -------
    Annotations
        The pictures, with their boxes and each box's class.

    Raises
    ------
    InputError
        Its message has a line for every box or picture that must be mended.

    Examples
    --------
    >>> import tempfile
    >>> from PIL import Image
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Image.new("L", (200, 100)).save(Path(folder, "a.png"))
    ...     _ = Path(folder, "a.txt").write_text("1 0.5 0.5 0.1 0.2")
    ...     _ = Path(folder, "data.yaml").write_text("names: [cat, dog]")
    ...     found = read_annotations(folder)
    >>> found.boxes[0].tolist(), found.labels[0].tolist()
    ([[90.0, 40.0, 20.0, 20.0]], ['dog'])
    """
    data = _open(source, images, label)
    return _annotations(data, [data.entries], threads, skip_unreadable)[0]


def read_splits(
    source: StrPath,
    images: StrPath | None = None,
    label: Label = None,
    threads: int = 1,
    skip_unreadable: bool = False,
) -> tuple[Annotations, Annotations | None]:
    """Read a data set's boxes to train on, and those to measure on.

    Parameters
    ----------
    source, images, label, threads, skip_unreadable
        As for `read_annotations`.

    Returns
    -------
    train : Annotations
        The `train` split, or everything if there are no splits.
    held_out : Annotations or None
        The `test` split, or else `val`. It has the same list of classes as `train`.

    Examples
    --------
    >>> import tempfile
    >>> from PIL import Image
    >>> with tempfile.TemporaryDirectory() as root:
    ...     for split in ("train", "valid"):
    ...         Path(root, split).mkdir()
    ...         Image.new("L", (200, 100)).save(Path(root, split, "a.png"))
    ...         _ = Path(root, split, "a.txt").write_text("0 0.5 0.5 0.1 0.2")
    ...     train, held_out = read_splits(root)
    >>> train.paths[0].parent.name, held_out.paths[0].parent.name
    ('train', 'valid')
    """
    data = _open(source, images, label)
    parts = data.split(lambda entry: entry.boxes)
    if not parts[0]:
        raise data.lacks_training()
    train, held_out = _annotations(data, parts, threads, skip_unreadable)
    return train, held_out if any(map(len, held_out.boxes)) else None


def read_held_out(
    source: StrPath,
    images: StrPath | None = None,
    label: Label = None,
    threads: int = 1,
    skip_unreadable: bool = False,
) -> Annotations:
    """The boxes to measure a model on: the `test` split, or else `val`, or else all of them."""
    data = _open(source, images, label)
    train, held_out = data.split(lambda entry: entry.boxes)
    return _annotations(data, [held_out or train], threads, skip_unreadable)[0]


def _open(source: StrPath, images: StrPath | None, label: Label) -> DataSet:
    data = DataSet(source, images)
    for entry in data.entries:
        entry.boxes = [box._replace(label=_composed(box.label)) for box in entry.boxes]
    if not any(entry.boxes or entry.faults or entry.left_out for entry in data.entries):
        if any(entry.tags for entry in data.entries):
            raise InputError(f"{source} holds no boxes, but a class for each image. Use train.")
        raise InputError(f"Found no boxes in {source}. Expected {_FORMATS}.")
    counts = Counter(box.label for entry in data.entries for box in entry.boxes if not box.crowd)
    if counts and (wanted := [label] if isinstance(label, str) else label):
        _keep(data, [_composed(name) for name in wanted], counts)
    elif len(counts) > 1:
        for entry in data.entries:
            unnamed = [box for box in entry.boxes if not (box.label or box.crowd)]
            entry.faults += [
                f"{box.where}: the box has no class, but others do." for box in unnamed
            ]
    return data


def _keep(data: DataSet, wanted: list[str], counts: Counter[str]) -> None:
    numbered = data.numbered_classes()
    wanted = [name if name in counts else _composed(numbered.get(name, name)) for name in wanted]
    listed = ", ".join(f"'{name}' ({count})" for name, count in counts.most_common(100))
    if unknown := [name for name in wanted if name not in counts]:
        known = f"Its classes are {listed}" if any(counts) else "Its boxes have no classes"
        raise InputError(f"{data.source} has no boxes of class '{unknown[0]}'. {known}.")
    if counts.keys() - wanted:
        _log.info("Using '%s' alone, of the classes %s.", "', '".join(wanted), listed)
    for entry in data.entries:
        entry.boxes = [b for b in entry.boxes if b.label in wanted or (b.crowd and not b.label)]


def _annotations(
    data: DataSet, parts: Sequence[list[Entry]], threads: int, skip: bool
) -> list[Annotations]:
    """Each part's boxes, after one pass that names all that is wrong with any of them."""
    checker, unreadable = BoxChecker(), []
    found: list[_Boxed] = []
    for part in parts:
        pictures, faults = data.pictures(part, skip)
        checker.faults += faults
        found.append({})
        for path, size in zip(pictures, map_in_order(_size, list(pictures), threads), strict=True):
            if isinstance(size, str):
                unreadable.append(size)
            else:
                found[-1][path] = checker.boxes(path, size, pictures[path])
    checker.report()
    for message in unreadable if skip else ():
        _log.warning("%s Skipped.", message)
    if problems := checker.faults + ([] if skip else unreadable):
        raise (InputError if checker.faults else UnreadableImages)("\n".join(problems))
    boxes = [box for part in found for each in part.values() for box in each]
    if not any(found[0].values()):
        raise InputError(f"{data.source} holds no boxes on readable images.")
    if max(max(box.width, box.height) for box in boxes) <= 1:
        raise InputError(
            f"{data.source} seems to hold fractions of the image. Give boxes in pixels."
        )
    data.report_unused([path for part in found for path in part])
    classes = sorted({box.label for box in boxes if not box.crowd})
    report_lookalikes(classes)
    return [_as_arrays(part, classes) for part in found]


def _size(path: Path) -> tuple[int, int] | str:
    """The picture's width and height, or why it cannot be read."""
    try:
        return checked_size(path)
    except InputError as error:
        return str(error)


def _as_arrays(part: _Boxed, classes: list[str]) -> Annotations:
    objects = [[box for box in each if not box.crowd] for each in part.values()]
    regions = [
        [
            box._replace(label=name)
            for box in each
            if box.crowd
            for name in classes
            if box.label in ("", name)
        ]
        for each in part.values()
    ]
    boxes, crowds = (
        [np.array([box[1:5] for box in each], float).reshape(-1, 4) for each in kind]
        for kind in (objects, regions)
    )
    labels, crowd_labels = (
        [np.array([box.label for box in each], str) for each in kind] for kind in (objects, regions)
    )
    return Annotations(list(part), boxes, crowds, labels, classes, crowd_labels)
