"""The files beside YOLO's boxes, which name the class numbers and say where the splits are."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from edgewise.errors import InputError
from edgewise.io.boxes.entries import read_text
from edgewise.io.boxes.json_formats import load_json
from edgewise.io.splits import split_named

NAME_LISTS = ("classes.txt", "*.names", "_darknet.labels", "_classes.txt")
_YAML = (".yaml", ".yml")
CONFIG_SUFFIXES = (*_YAML, ".data")


@dataclass
class ClassNames:
    names: dict[int, str] = field(default_factory=dict)
    file: Path | None = None
    key_points: bool = False
    """Whether each box is followed by a pose's points."""
    _unknown: set[int] = field(default_factory=set)

    def name(self, number: int, where: str) -> str:
        """A class without a name goes by its number."""
        if self.file and number not in self.names and number not in self._unknown:
            self._unknown.add(number)
            logging.getLogger("edgewise").warning(
                "%s: %s has no name for class %d. Is it the right file?", where, self.file, number
            )
        return self.names.get(number) or str(number)


def class_names(folder: Path, root: Path) -> ClassNames:
    """The names nearest to a folder of boxes: up to two folders above it, or up to `root`."""
    folder, root = Path(os.path.abspath(folder)), Path(os.path.abspath(root))  # noqa: PTH100
    for height, place in enumerate((folder, *folder.parents)):
        if height > 2 and not place.is_relative_to(root):
            break
        if found := next(_names_in(place), None):
            return found
    return ClassNames()


def _names_in(folder: Path) -> Iterator[ClassNames]:
    # Label Studio's numbers may have gaps, which its classes.txt does not show.
    if (notes := folder / "notes.json").is_file():
        content = load_json(notes)
        categories = content.get("categories") if isinstance(content, dict) else None
        if isinstance(categories, list) and all(isinstance(each, dict) for each in categories):
            yield _numbered({each.get("id"): each.get("name") for each in categories}, notes)
    for file in configs_in(folder):
        if file.suffix in _YAML:
            yield config_names(file)
    for file in (file for pattern in NAME_LISTS for file in sorted(folder.glob(pattern))):
        if not file.name.startswith("."):
            yield _numbered(read_text(file).rstrip().splitlines(), file)


def config_names(file: Path) -> ClassNames:
    config = _read_config(file)
    names = _numbered(config.get("names"), file)
    names.key_points = "kpt_shape" in config
    return names


def _numbered(names: Any, file: Path) -> ClassNames:
    names = dict(enumerate(names)) if isinstance(names, list) else names
    if not isinstance(names, dict) or not all(
        str(key).isdecimal() and isinstance(name, str) for key, name in names.items()
    ):
        raise InputError(f"{file}: names must be a list, or lines such as '0: cat'.")
    return ClassNames({int(key): name.strip() for key, name in names.items()}, file)


def configs_in(folder: Path) -> list[Path]:
    """Ultralytics' data.yaml, whatever it is called, and Darknet's obj.data."""
    files = [file for suffix in CONFIG_SUFFIXES for file in sorted(folder.glob(f"[!.]*{suffix}"))]
    files.sort(key=lambda file: file.stem not in ("data", "dataset"))
    return [file for file in files if file.is_file() and _is_config(file)]


def _is_config(file: Path) -> bool:
    with file.open("rb") as content:
        lines = content.read(2**20).removeprefix(b"\xef\xbb\xbf").splitlines()
    return any(line.lstrip().startswith(b"names") for line in lines) and (
        "names" in _read_config(file)
    )


def _read_config(file: Path) -> dict[str, Any]:
    if file.suffix not in _YAML:
        pairs = (line.partition("#")[0].partition("=") for line in read_text(file).splitlines())
        return {key.strip(): value.strip() for key, _, value in pairs}
    try:  # This loader leaves all values as text, so that classes such as `no` and `007` stay.
        content = yaml.load(read_text(file), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from error
    return content if isinstance(content, dict) else {}


def split_places(file: Path) -> Iterator[tuple[str, Path]]:
    """Each split that a config names, with its folder of pictures or its list, if that exists."""
    config = _read_config(file)
    for key, value in config.items():
        for written in value if isinstance(value, list) else [value]:
            if (split := split_named(key, strictly=True)) and written and isinstance(written, str):
                place = _locate(written, file.parent, str(config.get("path", "")))
                yield from [(split, place)] if place else []


def _locate(written: str, folder: Path, base: str) -> Path | None:
    """Configs are written for another machine, and Roboflow's paths start with a false `../`."""
    path = PurePosixPath(written.replace("\\", "/"))
    parts = [part for part in path.parts if part not in ("/", "..")]
    tails = [parts[start:] for start in range(len(parts))]
    # In `valid/images`, the last part alone would be any split's folder.
    tails = [tail for tail in tails if tail != ["images"] or tail == parts]
    moved = [folder.joinpath(*tail) for tail in tails]
    as_written = [folder / base.replace("\\", "/") / path, folder / path]
    return next(filter(os.path.exists, moved + as_written), None)
