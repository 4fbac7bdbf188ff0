"""The splits that a data set states: VOC's ImageSets, and YOLO's folders and lists of pictures."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from edgewise.io.boxes.entries import Entry, read_text
from edgewise.io.boxes.image_finder import folded, shared_folders
from edgewise.io.listing import has_picture_suffix


class _Line(NamedTuple):
    split: str
    path: PurePosixPath
    scope: Path


class Membership:
    """`places` are splits, each with a folder of pictures or a list of them."""

    def __init__(self, root: Path, places: Iterable[tuple[str, Path]]) -> None:
        self._real = cache(lambda folder: Path(os.path.realpath(folder)))
        self._folders: dict[Path, set[str]] = defaultdict(set)
        self._lines: dict[str, list[_Line]] = defaultdict(list)
        stated: dict[Path, set[str]] = defaultdict(set)
        for split, place in places:
            stated[place].add(split)
        for place, splits in stated.items():
            if place.is_dir():
                self._folders[self._real(place)] |= splits
            elif not _is_for_another_task(place):
                scope = self._real(self.scope(place, root))
                for path in map(_listed_path, read_text(place).splitlines()):
                    self._lines[folded(path.name)] += [_Line(s, path, scope) for s in splits]

    @staticmethod
    def scope(file: Path, root: Path) -> Path:
        """The tree whose pictures a list names. VOCdevkit holds several."""
        sets = [folder for folder in file.absolute().parents[:2] if folder.name == "ImageSets"]
        return sets[0].parent if sets else root

    def splits_of(self, entry: Entry) -> set[str]:
        if not (self._lines or self._folders):
            return set()
        path = entry.path or entry.file
        lines = self._lines.get(folded(path.stem)) or self._lines.get(folded(entry.file.stem), [])
        home = self._real(entry.file.parent)
        if lines := [line for line in lines if home.is_relative_to(line.scope)]:
            # Splits may number their pictures alike, in folders of their own.
            likeness = [shared_folders(line.path, path) for line in lines]
            best = max(likeness)
            return {line.split for line, like in zip(lines, likeness, strict=True) if like == best}
        folder = self._real(path.parent)
        return next(filter(None, map(self._folders.get, (folder, *folder.parents))), set())


def _is_for_another_task(file: Path) -> bool:
    """Beside ImageSets/Main, the lists of Segmentation and Layout cut the pictures otherwise."""
    sets = file.parent.parent
    return sets.name == "ImageSets" and file.parent.name != "Main" and (sets / "Main").is_dir()


def _listed_path(line: str) -> PurePosixPath:
    """A line's picture without its suffix. VOC's lists give none, and some add a second path."""
    line = line.strip().replace("\\", "/")
    first = line.partition(" ")[0]
    path = PurePosixPath((first if has_picture_suffix(first) else line).strip('"'))
    return path.with_suffix("") if path.suffix and has_picture_suffix(path.name) else path
