"""Find the images in users' folders, in an order that depends on their names alone."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgewise.errors import InputError
from edgewise.io.files import StrPath
from edgewise.io.images import is_image
from edgewise.io.splits import choose_splits, split_named

# Formats that we cannot read are here too, so that such files get named instead of passed over.
_PICTURE_SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .png .gif .bmp .tif .tiff .webp .avif .jp2 .pgm .ppm .pbm .pnm "  # noqa: SIM905
    ".heic .heif .jxl .svg .psd .tga .ico .exr .dcm .dng .cr2 .cr3 .nef .arw .orf .raf .rw2".split()
)
_SYSTEM_FOLDERS = frozenset(
    {"__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}
)


class LabelledImages(NamedTuple):
    paths: list[Path]
    labels: np.ndarray
    """For each path, its class as an index into `classes`."""
    classes: list[str]


def list_images(folder: StrPath) -> list[Path]:
    """Every image in and below a folder, sorted by path. Other files are skipped and counted."""
    skipped: list[Path] = []
    paths = _walk(Path(folder), skipped)
    _report(folder, skipped)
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
    """The images of a folder that has a subfolder for each class, sorted by class and path."""
    root = Path(folder)
    skipped: list[Path] = []
    entries = _entries(root, skipped)
    found = {
        entry.name: _walk(root / entry.name, skipped, (root.resolve(),))
        for entry in entries
        if entry.is_dir()
    }
    if not found:
        raise InputError(f"{folder} has no subfolders. Put each class's images in a folder in it.")
    if empty := [name for name, paths in found.items() if not paths]:
        raise InputError(f"These class folders in {folder} hold no images: {_listed(empty)}.")
    loose = [entry.name for entry in entries if not entry.is_dir() and _is_picture(entry)]
    if loose:
        logging.getLogger("edgewise").warning(
            "Left out %d image(s) that are in no class folder: %s.", len(loose), _listed(loose, 5)
        )
    skipped += [root / e.name for e in entries if not e.is_dir() and not _is_picture(e)]
    _report(folder, skipped)
    labels = np.repeat(np.arange(len(found)), [len(paths) for paths in found.values()])
    return LabelledImages([path for paths in found.values() for path in paths], labels, list(found))


def read_class_splits(root: StrPath) -> tuple[LabelledImages, LabelledImages | None]:
    """The images to train on, and those to measure on if `root` has splits."""
    folders = {split_named(e.name): Path(e) for e in _entries(Path(root), []) if e.is_dir()}
    train, test = choose_splits(folders)
    if None in folders or not train:
        return list_classes(root), None
    found = list_classes(folders[train])
    if not test:
        return found, None
    held = list_classes(folders[test])
    numbers = np.array([found.classes.index(name) for name in held.classes])
    return found, LabelledImages(held.paths, numbers[held.labels], found.classes)


def check_classes(labels: np.ndarray, classes: Sequence[object], least: int = 2) -> None:
    """Refuse to train on fewer than two classes, or on one with fewer than `least` images."""
    if len(classes) < 2:
        raise InputError(f"Training needs two classes or more, not one class: {_listed(classes)}.")
    counts = np.bincount(labels, minlength=len(classes))
    small = [f"'{name}' has {n}" for name, n in zip(classes, counts, strict=True) if n < least]
    if small:
        raise InputError(f"Each class needs at least {least} images, but {', '.join(small)}.")


def _walk(folder: Path, skipped: list[Path], above: tuple[Path, ...] = ()) -> list[Path]:
    real = folder.resolve()
    if real in above:  # A link back up the tree.
        skipped.append(folder)
        return []
    paths = []
    for entry in _entries(folder, skipped):
        if entry.is_dir():
            paths += _walk(folder / entry.name, skipped, (*above, real))
        else:
            (paths if _is_picture(entry) else skipped).append(folder / entry.name)
    return paths


def _entries(folder: Path, skipped: list[Path]) -> list[os.DirEntry[str]]:
    """What a folder holds, sorted, without hidden files and the folders that systems leave."""
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"Cannot list the folder {folder}: {error.strerror}.") from error
    junk = {e.name for e in entries if e.name.startswith(".") or e.name in _SYSTEM_FOLDERS}
    skipped += [folder / name for name in sorted(junk)]
    return [entry for entry in entries if entry.name not in junk]


def _is_picture(entry: os.DirEntry[str]) -> bool:
    if not entry.is_file():  # A broken link may stand for pictures; a pipe would block for ever.
        return entry.is_symlink() and not Path(entry).exists()
    suffix = entry.name[entry.name.rfind(".") :].lower()
    return suffix in _PICTURE_SUFFIXES or is_image(entry.path)


def _report(folder: StrPath, skipped: list[Path]) -> None:
    if skipped:
        names = _listed([path.relative_to(folder) for path in skipped], 3)
        logging.getLogger("edgewise").info(
            "Skipped %d item(s) in %s that are hidden or not images: %s.",
            len(skipped),
            folder,
            names,
        )


def _listed(names: Sequence[object], most: int | None = None) -> str:
    shown = [f"'{name}'" for name in names[:most]]
    return ", ".join(shown + ["..."] * (len(names) > len(shown)))
