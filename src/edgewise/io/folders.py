"""Find users' images and their classes: in folders, or in a labelling tool's export."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgewise.errors import InputError
from edgewise.io.class_folders import ByClass, class_folder_splits, may_be_export
from edgewise.io.files import StrPath
from edgewise.io.listing import listed, pictures_below, report_skipped

_log = logging.getLogger("edgewise")


class LabelledImages(NamedTuple):
    paths: list[Path]
    labels: np.ndarray
    """For each path, its class as an index into `classes`."""
    classes: list[str]


def list_images(folder: StrPath) -> list[Path]:
    """List every image in and below a folder. Other files are skipped and counted.

    Parameters
    ----------
    folder : str or path-like
        Links in it are followed. Hidden files, `__MACOSX` and the like are skipped.

    Returns
    -------
    list of Path
        The images, sorted by path.

    Raises
    ------
    InputError
        If the folder cannot be listed, or holds no images.

    Examples
    --------
    >>> import tempfile
    >>> from PIL import Image
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in ("b.png", "a.jpg", "._a.jpg"):
    ...         Image.new("L", (8, 8)).save(Path(folder, name))
    ...     [path.name for path in list_images(folder)]
    ['a.jpg', 'b.png']
    """
    skipped: list[Path] = []
    paths = pictures_below(Path(folder), skipped)
    report_skipped(Path(folder), skipped)
    if not paths:
        raise InputError(f"{folder} holds no images.")
    return paths


def expand_folders(paths: Iterable[StrPath]) -> list[Path]:
    """These files as they are, and in place of each folder the images in it."""
    return [
        file
        for path in map(Path, paths)
        for file in (list_images(path) if path.is_dir() else [path])
    ]


def list_classes(folder: StrPath) -> LabelledImages:
    """List the images of each class. Of a data set with splits, those of its training split.

    Parameters
    ----------
    folder : str or path-like
        A folder with a subfolder for each class, or a labelling tool's export.

    Returns
    -------
    paths : list of Path
        The images, sorted by class and path.
    labels : ndarray of int, shape (len(paths),)
        Each image's class, as an index into `classes`.
    classes : list of str
        The names, sorted.

    Raises
    ------
    InputError
        If there are no classes, a class has no images, or an image has several classes.

    Examples
    --------
    >>> import tempfile
    >>> from PIL import Image
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in ("dog/1.png", "cat/1.png", "cat/2.png"):
    ...         Path(folder, name).parent.mkdir(exist_ok=True)
    ...         Image.new("L", (8, 8)).save(Path(folder, name))
    ...     paths, labels, classes = list_classes(folder)
    >>> labels.tolist(), classes
    ([0, 0, 1], ['cat', 'dog'])
    """
    train, _ = _read(Path(folder), False)
    return _labelled(train, sorted(train))


def read_class_splits(
    root: StrPath, skip_missing: bool = False
) -> tuple[LabelledImages, LabelledImages | None]:
    """List a data set's images to train on, and those to measure on.

    Parameters
    ----------
    root : str or path-like
        As for `list_classes`.
    skip_missing : bool, default=False
        Leave out images that a file of labels names but that are not there.

    Returns
    -------
    train : LabelledImages
        The `train` split, or everything if there are no splits.
    held_out : LabelledImages or None
        The `test` split, or else `val`. It has the same list of classes as `train`.

    Examples
    --------
    >>> import tempfile
    >>> from PIL import Image
    >>> with tempfile.TemporaryDirectory() as root:
    ...     for name in ("train/cat", "train/dog", "valid/dog"):
    ...         Path(root, name).mkdir(parents=True)
    ...         Image.new("L", (8, 8)).save(Path(root, name, "1.png"))
    ...     train, held_out = read_class_splits(root)
    >>> train.labels.tolist(), held_out.labels.tolist(), held_out.classes
    ([0, 1], [1], ['cat', 'dog'])
    """
    train, held_out = _read(Path(root), skip_missing)
    classes = sorted(train)
    if unknown := sorted(held_out.keys() - train.keys()):
        _log.warning("Not measured, since they have no training images: %s.", listed(unknown))
    known = _labelled(held_out, classes)
    return _labelled(train, classes), known if known.paths else None


def read_held_out_classes(root: StrPath, skip_missing: bool = False) -> LabelledImages:
    """The images to measure a model on: the `test` split, or else `val`, or else all of them."""
    train, held_out = _read(Path(root), skip_missing)
    return _labelled(held_out or train, sorted(held_out or train))


def check_classes(labels: np.ndarray, classes: Sequence[object], least: int = 2) -> None:
    """Refuse to train on fewer than two classes, or on one with fewer than `least` images."""
    if len(classes) < 2:
        raise InputError(f"Training needs two classes or more, not one class: {listed(classes)}.")
    counts = np.bincount(labels, minlength=len(classes))
    small = [f"'{name}' has {n}" for name, n in zip(classes, counts, strict=True) if n < least]
    if small:
        raise InputError(f"Each class needs at least {least} images, but {', '.join(small)}.")


def _read(root: Path, skip_missing: bool) -> tuple[ByClass, ByClass]:
    if root.is_file() or may_be_export(root):
        from edgewise.io.boxes.tags import tagged_splits  # Predicting needs no parser.

        if found := tagged_splits(root, skip_missing):
            return found
    return class_folder_splits(root)


def _labelled(by_class: ByClass, classes: list[str]) -> LabelledImages:
    groups = [by_class.get(name, []) for name in classes]
    labels = np.repeat(np.arange(len(classes)), [len(paths) for paths in groups])
    return LabelledImages([path for paths in groups for path in paths], labels, classes)
