"""Find the image that a box file means, which has often moved since the file was written."""

import logging
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path, PurePath

from edgewise.errors import InputError
from edgewise.io.boxes.entries import Entry
from edgewise.io.listing import contents, has_picture_suffix, walk
from edgewise.io.splits import split_named

# The usual layouts keep pictures in a folder that mirrors the folder of box files.
_BOX_FOLDERS = {"labels", "annotations", "labeltxt"}
_IMAGE_FOLDERS = ("images", "JPEGImages")
_UPLOAD_PREFIX = re.compile(r"[0-9a-f]{8}(-|__)")  # Label Studio puts it before a file's name.
# Segmentation exports keep a mask under each picture's name.
_MASK_FOLDERS = {"segmentationclass", "segmentationobject", "mask", "masks"}

Index = dict[str, list[Path]]


class ImageFinder:
    """Looks in `images` if given, or else near each box file, or else in `fallbacks`."""

    def __init__(self, images: Path | None, fallbacks: Sequence[Path] = ()) -> None:
        self.images = images
        self._fallbacks = fallbacks
        self._by_stem = cache(_index)
        self._by_plain_stem = cache(self._plain_index)
        self._near = cache(self._folders_near)

    def find(self, entry: Entry) -> Path | None:
        is_unmoved = os.path.isfile(entry.last_seen)  # noqa: PTH113
        if is_unmoved and not (self.images or self._near(entry.file.parent)):
            return Path(entry.last_seen)
        if entry.own_file and (path := self.named_like(entry.file)):
            return path  # Labelling tools pair files by name; the name inside is often stale.
        written = Path(entry.image.replace("\\", "/"))
        path = self._as_written(entry, written) if entry.image else None
        return path or self._before_upload(entry, written if entry.image else entry.file)

    def named_like(self, file: Path) -> Path | None:
        """The image whose name is this file's, without its suffix or with another."""
        for folder in self._folders(file):
            if paths := _named(self._by_stem(folder), PurePath(file.stem)):
                return _closest(paths, folder, file, str(file))
        return None

    def _as_written(self, entry: Entry, written: Path) -> Path | None:
        bases = [self.images] if self.images else []
        if len(written.parts) > 1 or not bases:
            bases += [entry.file.parent, Path()]
        # Unlike these tests, pathlib's raise on an overlong name.
        for path in (base / name for base in bases for name in (entry.image, written)):
            if os.path.isfile(path):  # noqa: PTH113
                return path
        homes = [base / written.parent for base in bases if len(written.parts) > 1]
        # A path such as /a.jpg or ../a.jpg must not start a search of the whole disk.
        deep = not written.is_absolute() and ".." not in written.parts
        # If the folder is where it should be, a namesake in another folder is not the image.
        homes = [h for h in homes if (os.path.isdir(h) if deep else self._by_stem(h, False))]  # noqa: PTH112
        for folder in homes or self._folders(entry.file):
            index = self._by_stem(folder, False) if homes and not deep else self._by_stem(folder)
            if paths := _named(index, written):
                return _closest(_in_split(paths, entry, folder), folder, written, entry.where)
        return None

    def _before_upload(self, entry: Entry, written: Path) -> Path | None:
        """The user's own copy of a file that Label Studio renamed, and stripped of punctuation."""
        if prefix := _UPLOAD_PREFIX.match(written.stem):
            for folder in self._folders(entry.file):
                if paths := self._by_plain_stem(folder).get(_plain(written.stem[prefix.end() :])):
                    own_name = written.with_name(written.name[prefix.end() :])
                    return _closest(paths, folder, own_name, entry.where)
        return None

    def _plain_index(self, folder: Path) -> Index:
        index: Index = defaultdict(list)
        for stem, paths in self._by_stem(folder).items():
            index[_plain(stem)] += paths
        return index

    def _folders(self, file: Path) -> list[Path]:
        """With pictures near the file, look no further: another split may have namesakes."""
        if self.images:
            return [self.images]
        # As COCO's train2017 does, the pictures may lie anywhere beside the folder of boxes.
        beside = [file.parent.parent] if file.parent.name.lower() in _BOX_FOLDERS else []
        return self._near(file.parent) or [*self._fallbacks, *beside]

    def _folders_near(self, folder: Path) -> list[Path]:
        """Those that hold pictures, of a folder of boxes and its mirrors."""
        parts = folder.absolute().parts
        places = [at for at in reversed(range(len(parts))) if parts[at].lower() in _BOX_FOLDERS]
        mirrors = [
            Path(*parts[:at], name, *parts[at + 1 :]) for at in places for name in _IMAGE_FOLDERS
        ]
        if not folder.is_absolute():  # Paths come back as the user wrote them.
            mirrors = [Path(os.path.relpath(mirror)) for mirror in mirrors]
        return list(filter(self._by_stem, [folder, *mirrors]))


def report_unlisted(used: Iterable[Path], mentioned: Iterable[Path]) -> None:
    """Say if the images that are used have neighbours which no file mentions."""
    known = {os.path.realpath(path) for path in mentioned}
    unlisted = [
        folder / entry.name
        for folder in sorted({path.parent for path in used})
        for entry in contents(folder, [])
        if has_picture_suffix(entry.name) and os.path.realpath(entry) not in known
    ]
    if unlisted:
        logging.getLogger("edgewise").warning(
            "Left out %d image(s) that the labels do not mention, such as %s.",
            len(unlisted),
            unlisted[0],
        )


def folded(name: str) -> str:
    """Windows ignores case, and macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", name).casefold()


def shared_folders(a: PurePath, b: PurePath) -> int:
    """How many of the folders of two paths are the same, counted up from the files."""
    pairs = zip(reversed(a.parent.parts), reversed(b.parent.parts), strict=False)
    return sum(one == other for one, other in pairs)


def _index(folder: Path, deep: bool = True) -> Index:
    """The pictures in a folder, and if `deep` below it, by their name without its suffix."""
    index: Index = defaultdict(list)
    if os.path.isdir(folder) and os.access(folder, os.R_OK):  # noqa: PTH112
        for entry in walk(folder, [], lenient=True) if deep else contents(folder, []):
            if has_picture_suffix(entry.name):
                index[folded(Path(entry).stem)].append(Path(entry))
    return index


def _named(index: Index, written: PurePath) -> list[Path]:
    """The images of this name, which may lack its suffix."""
    name = folded(written.name)
    same = [path for path in index.get(folded(written.stem), []) if folded(path.name) == name]
    return same or index.get(name, [])


def _plain(stem: str) -> str:
    return re.sub(r"[\W_]", "", folded(stem))


def _in_split(paths: list[Path], entry: Entry, searched: Path) -> list[Path]:
    """Of namesakes, those in the folder of the entry's split."""
    if len(paths) == 1:
        return paths
    subset = entry.subset or entry.file.stem
    split = split_named(subset)

    def is_in_split(path: Path) -> bool:
        folders = path.relative_to(searched).parent.parts
        return subset in folders or (split is not None and split in map(split_named, folders))

    return list(filter(is_in_split, paths)) or paths


def _closest(paths: list[Path], searched: Path, wanted: PurePath, where: str) -> Path:
    """Of images with the right name, the one whose folders end most like the wanted path's."""

    def likeness(path: Path) -> tuple[bool, int, int, bool]:
        is_mask = path.parent.name.lower() in _MASK_FOLDERS
        inside = path.relative_to(searched).parent.parts
        mirrored = (
            len(inside) if not inside or wanted.parent.parts[-len(inside) :] == inside else -1
        )
        return not is_mask, mirrored, shared_folders(path, wanted), path.stem == wanted.stem

    best, *others = sorted(paths, key=likeness, reverse=True) if len(paths) > 1 else paths
    if others and likeness(others[0]) == likeness(best):
        raise InputError(f"{where}: the image could be {best} or {others[0]}.")
    return best
