"""Walk users' folders, in an order that depends on names alone and past what systems leave."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from edgewise.errors import InputError
from edgewise.io.images import is_image

# Formats that we cannot read are here too, so that such files get named instead of passed over.
_PICTURE_SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .png .gif .bmp .tif .tiff .webp .avif .jp2 .pgm .ppm .pbm .pnm "  # noqa: SIM905
    ".heic .heif .jxl .svg .psd .tga .ico .exr .dcm .dng .cr2 .cr3 .nef .arw .orf .raf .rw2 "
    ".apng .dib .j2k .jpx .mpo .pfm".split()
)
_SYSTEM_FOLDERS = frozenset(
    {"__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}
)


def contents(folder: Path, skipped: list[Path]) -> list[os.DirEntry[str]]:
    """What a folder holds, sorted. Hidden files and systems' folders are added to `skipped`."""
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"Cannot list the folder {folder}: {error.strerror}.") from error
    junk = {e.name for e in entries if e.name.startswith(".") or e.name in _SYSTEM_FOLDERS}
    skipped += [folder / name for name in sorted(junk)]
    return [entry for entry in entries if entry.name not in junk]


def subfolders(folder: Path) -> list[Path]:
    return [folder / entry.name for entry in contents(folder, []) if entry.is_dir()]


def walk(
    folder: Path, skipped: list[Path], above: tuple[Path, ...] = (), lenient: bool = False
) -> Iterator[os.DirEntry[str]]:
    """The files in and below a folder, also behind links, unless those lead back `above`.

    A subfolder that may not be read is an error, unless `lenient`.
    """
    real = folder.resolve()
    if real in above:
        skipped.append(folder)
        return
    for entry in contents(folder, skipped):
        if not entry.is_dir():
            yield entry
        elif not lenient or os.access(entry, os.R_OK | os.X_OK):
            yield from walk(folder / entry.name, skipped, (*above, real), lenient)


def pictures_below(folder: Path, skipped: list[Path], above: tuple[Path, ...] = ()) -> list[Path]:
    paths: list[Path] = []
    for entry in walk(folder, skipped, above):
        (paths if is_picture(entry) else skipped).append(Path(entry))
    return paths


def is_picture(entry: os.DirEntry[str]) -> bool:
    if not entry.is_file():  # A broken link may stand for pictures; a pipe would block for ever.
        return entry.is_symlink() and not Path(entry).exists()
    return has_picture_suffix(entry.name) or is_image(entry.path)


def has_picture_suffix(name: str) -> bool:
    return name[name.rfind(".") :].lower() in _PICTURE_SUFFIXES


def report_skipped(folder: Path, skipped: list[Path]) -> None:
    if skipped:
        logging.getLogger("edgewise").info(
            "Skipped %d item(s) in %s that are hidden or not images: %s.",
            len(skipped),
            folder,
            listed([path.relative_to(folder) for path in skipped], 3),
        )


def listed(names: Sequence[object], most: int | None = None) -> str:
    """The names in quotes, for a message."""
    shown = [f"'{name}'" for name in names[:most]]
    return ", ".join(shown + ["..."] * (len(names) > len(shown)))
