"""Find the image that a box file means, which has often moved since the file was written."""

import logging
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from PIL import Image

from edgewise.errors import InputError
from edgewise.io.boxes.formats import Entry
from edgewise.io.images import FORMATS

_SUFFIXES = {suffix for suffix, name in Image.registered_extensions().items() if name in FORMATS}
# The usual layouts keep pictures in a folder that mirrors the folder of box files.
_BOX_FOLDERS = {"labels", "annotations"}
_IMAGE_FOLDERS = ("images", "JPEGImages")


def visible_files(folder: Path) -> Iterator[Path]:
    """The files in and below a folder, in a fixed order, without hidden ones."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__MACOSX")
        yield from (Path(parent, name) for name in sorted(files) if name[0] != ".")


class ImageFinder:
    """Looks in the `images` folder if there is one, and otherwise near each box file."""

    def __init__(self, images: Path | None) -> None:
        self._images = images
        self._by_stem: dict[Path, dict[str, list[Path]]] = {}

    def find(self, entry: Entry) -> Path | None:
        if entry.own_file and (path := self.named_like(entry.file)):
            return path  # Labelling tools pair files by name; the name inside is often stale.
        if not entry.image:
            return None
        written = Path(entry.image.replace("\\", "/"))
        bases = [self._images] if self._images else []
        if len(written.parts) > 1 or not bases:
            bases += [entry.file.parent, Path()]
        # Unlike these tests, pathlib's raise on an overlong name.
        for path in (base / name for base in bases for name in (entry.image, written)):
            if os.path.isfile(path):  # noqa: PTH113
                return path
        homes = [base / written.parent for base in bases if len(written.parts) > 1]
        # If the folder is where it should be, a namesake in another folder is not the image.
        homes = [home for home in homes if os.path.isdir(home)]  # noqa: PTH112
        for folder in homes or self._folders(entry.file):
            pictures = self._pictures(folder)
            same_name = [
                path
                for path in pictures.get(_folded(written.stem), [])
                if _folded(path.name) == _folded(written.name)
            ]
            if paths := same_name or pictures.get(_folded(written.name)):
                return _closest(paths, written, entry.where)
        return None

    def named_like(self, file: Path) -> Path | None:
        """The image whose name is this file's, but for the suffix."""
        for folder in self._folders(file):
            if paths := self._pictures(folder).get(_folded(file.stem)):
                return _closest(paths, file, str(file))
        return None

    def report_unlisted(self, listed: Sequence[Path]) -> None:
        """Say if the listed images have neighbours that the boxes do not mention."""
        known = {path.resolve() for path in listed}
        unlisted = [
            path
            for folder in sorted({path.parent for path in listed})
            for path in sorted(folder.iterdir())
            if _is_picture(path) and path.resolve() not in known
        ]
        if unlisted:
            logging.getLogger("edgewise").warning(
                "Left out %d image(s) that the boxes do not mention, such as %s.",
                len(unlisted),
                unlisted[0],
            )

    def _folders(self, file: Path) -> list[Path]:
        if self._images:
            return [self._images]
        parts = file.absolute().parent.parts
        mirrors = [
            Path(*parts[:at], name, *parts[at + 1 :])
            for at in reversed(range(len(parts)))
            if parts[at].lower() in _BOX_FOLDERS
            for name in _IMAGE_FOLDERS
        ]
        return [file.parent, *mirrors]

    def _pictures(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._by_stem:
            self._by_stem[folder] = defaultdict(list)
            for path in filter(_is_picture, visible_files(folder)):
                self._by_stem[folder][_folded(path.stem)].append(path)
        return self._by_stem[folder]


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")


def _folded(name: str) -> str:
    """Windows ignores case, and macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", name).casefold()


def _closest(paths: list[Path], wanted: PurePath, where: str) -> Path:
    """Of images with the right name, the one whose folders end most like the wanted path's."""

    def likeness(path: Path) -> tuple[list[bool], bool]:
        pairs = zip(reversed(path.parent.parts), reversed(wanted.parent.parts), strict=False)
        return [True] * sum(a == b for a, b in pairs), path.stem == wanted.stem

    best, *others = sorted(paths, key=likeness, reverse=True)
    if others and likeness(others[0]) == likeness(best):
        raise InputError(f"{where}: the image could be {best} or {others[0]}.")
    return best
