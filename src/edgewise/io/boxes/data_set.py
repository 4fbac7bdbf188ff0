"""Read an export or a tree of labels: its entries, the picture of each, and its splits."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from edgewise.errors import InputError
from edgewise.io.boxes import yolo_config
from edgewise.io.boxes.entries import Entry
from edgewise.io.boxes.files import is_split_list, label_files, read_files, report_others
from edgewise.io.boxes.image_finder import ImageFinder, report_unlisted
from edgewise.io.boxes.membership import Membership
from edgewise.io.files import StrPath
from edgewise.io.listing import contents
from edgewise.io.splits import HELD_OUT, TRAIN, TRAINVAL, split_named

Pictures = dict[Path, list[Entry]]

_MOST_NAMED = 20
_log = logging.getLogger("edgewise")


class DataSet:
    """The labels in a file or below a folder. `images` holds the pictures, if they are elsewhere.

    The file may also be a YOLO config, or the list of one split's pictures.
    """

    def __init__(self, source: StrPath, images: StrPath | None = None) -> None:
        self.source = source = Path(source)
        if not source.exists():
            raise InputError(f"{source} does not exist.")
        self._root = _unwrapped(source) if source.is_dir() else source.parent
        is_config = source.is_file() and source.suffix in yolo_config.CONFIG_SUFFIXES
        configs = (
            yolo_config.configs_in(self._root)[:1] if source.is_dir() else [source] * is_config
        )
        self._places = [place for config in configs for place in yolo_config.split_places(config)]
        folders = [place for _, place in self._places if place.is_dir()]
        fallbacks = [self._root, *folders] if source.is_dir() else folders
        self._finder = ImageFinder(None if images is None else Path(images), fallbacks)
        self._names = cache(partial(yolo_config.class_names, root=self._root))
        if is_config and source.suffix != ".data":
            self._names = cache(lambda folder: yolo_config.config_names(source))
        self._real = cache(os.path.realpath)
        self.entries, self._others = self._read(is_config, folders)
        # A tree that declares its format often holds conversions and results too.
        is_voc = source.is_dir() and (self._root / "ImageSets").is_dir()
        declared = "YOLO" if configs else "Pascal VOC" if is_voc else None
        if any(entry.format == declared for entry in self.entries):
            self._others += sorted({e.file for e in self.entries if e.format not in (declared, "")})
            self.entries = [e for e in self.entries if e.format in (declared, "")]
        self.use(self.entries)
        if source in self._others and is_split_list(source):
            self._keep_listed()

    def use(self, entries: list[Entry]) -> None:
        """Make these the data set's entries, and find their pictures."""
        self.entries = entries
        for entry in entries:
            with entry.noting_faults():
                entry.path = self._finder.find(entry)

    def _read(self, is_config: bool, folders: list[Path]) -> tuple[list[Entry], list[Path]]:
        read = partial(read_files, finder=self._finder, names=self._names)
        if self.source.is_file() and not is_config:
            return read([self.source], alone=True)
        entries, others = read(label_files(self._root))
        if entries:
            return entries, others
        # A config may lie apart from its data.
        homes = {_label_folder(folder) for folder in folders}
        return read([file for home in sorted(homes) for file in label_files(home)])

    def _keep_listed(self) -> None:
        """The source is one split's list, and the labels lie in the tree around it."""
        whole = DataSet(Membership.scope(self.source, self._root), self._finder.images)
        lists = Membership(whole.source, [(TRAIN, self.source)])
        split = whole._splits()[split_named(self.source.stem)]
        self.entries = [entry for entry in split if lists.splits_of(entry)]
        self._others = []

    def numbered_classes(self) -> dict[str, str]:
        """The name of each class number, in the formats that number their classes."""
        folders = {e.file.parent for e in self.entries if e.format.endswith("YOLO")}
        numbered = (self._names(folder).names for folder in sorted(folders))
        return {str(number): name for names in numbered for number, name in names.items()}

    def split(self, labels: Callable[[Entry], object]) -> tuple[list[Entry], list[Entry]]:
        """The entries to train on, and those to measure on: of `test`, or else of `val`.

        A split counts if some entry has `labels`, as benchmarks publish `test` without any.
        """

        def is_labelled(entries: list[Entry]) -> bool:
            return any(entry.faults or labels(entry) for entry in entries)

        splits = self._splits()
        train = splits[TRAIN] or splits[TRAINVAL] or splits[None]
        name = next((name for name in HELD_OUT if is_labelled(splits[name])), None)
        if name and not train and (all(splits[s] for s in HELD_OUT) or self._names_training()):
            return [], splits[name]
        if not train or not any(splits[name] for name in HELD_OUT):
            return self.entries, []  # A lone folder called train may as well hold trains.
        if name is None:
            _log.warning("No split but the training split of %s has labels.", self.source)
            return train, []
        held_out = splits[name]
        if splits[TRAIN]:
            held_out = self._apart(held_out, train)
            if shared := len(self._identities(splits[name]) & self._identities(train)):
                _log.warning("%d image(s) of '%s' are also in 'train': not measured.", shared, name)
        elif not (train := self._apart(train, held_out)):
            return self.entries, []
        if not is_labelled(held_out):
            return train, []
        unused = len(self._identities(self.entries) - self._identities(train + held_out))
        others = f" {unused} image(s) of other splits are not used." if unused else ""
        _log.info("The split to measure on is '%s'.%s", name, others)
        return train, held_out

    def _names_training(self) -> bool:
        names = [each.name for each in contents(self._root, [])] if self.source.is_dir() else []
        return any(split_named(name, strictly=True) == TRAIN for name in names)

    def lacks_training(self) -> InputError:
        report_others(self._others)
        return InputError(f"{self.source} has no labelled images in a training split.")

    def _apart(self, entries: list[Entry], others: list[Entry]) -> list[Entry]:
        taken = self._identities(others)
        return [entry for entry in entries if self._identity(entry) not in taken]

    def _identities(self, entries: list[Entry]) -> set[str]:
        return set(map(self._identity, entries))

    def _identity(self, entry: Entry) -> str:
        return self._real(entry.path) if entry.path else entry.where

    def _splits(self) -> dict[str | None, list[Entry]]:
        lists = [(split_named(f.stem) or "", f) for f in self._others if is_split_list(f)]
        membership = Membership(self._root, [*self._places, *lists])
        stated = [membership.splits_of(entry) for entry in self.entries]
        # Without a training split beside it, `test_tubes` is just a name.
        for strictly in (False, True):
            splits: dict[str | None, list[Entry]] = defaultdict(list)
            named = cache(partial(split_named, strictly=strictly))
            for entry, known in zip(self.entries, stated, strict=True):
                for split in known or [next(filter(None, map(named, self._clues(entry))), None)]:
                    splits[split].append(entry)
            if splits[TRAIN] or splits[TRAINVAL]:
                break
        return splits

    def _clues(self, entry: Entry) -> Iterator[str]:
        """The names that may give an entry's split, the surest first."""
        yield entry.subset
        if self.source.is_dir() or self._places:
            if not (entry.own_file and entry.format):
                yield entry.file.stem
            yield from _below(entry.file.parent, self._root)
            if entry.path:
                yield from _below(entry.path.parent, self._finder.images or self._root)

    def pictures(self, entries: list[Entry], skip_missing: bool) -> tuple[Pictures, list[str]]:
        """The entries of each picture, sorted by path, and every fault in them."""
        pictures: Pictures = defaultdict(list)
        spellings: dict[str, Path] = {}
        missing: dict[str, str] = {}
        for entry in entries:
            if entry.path:
                pictures[spellings.setdefault(self._real(entry.path), entry.path)].append(entry)
            elif not entry.faults:
                name = entry.image or f"{entry.file.stem}.*"
                missing.setdefault(name, f"{entry.where}: cannot find the image '{name}'.")
        self._refuse_rivals(pictures)
        faults = [fault for entry in entries for fault in entry.faults]
        if missing and not skip_missing:
            faults += list(missing.values())[: None if pictures else _MOST_NAMED]
            faults.append(
                f"{len(missing)} image(s) are missing. Name the folder that holds them, "
                "or pass --skip-unreadable to leave them out."
            )
        for message in missing.values() if skip_missing else ():
            _log.warning("%s Skipped.", message)
        return dict(sorted(pictures.items())), faults

    def report_unused(self, used: Sequence[Path]) -> None:
        """Point out files without labels, and pictures without a word in any file."""
        report_others(self._others)
        report_unlisted(used, (entry.path for entry in self.entries if entry.path))

    def _refuse_rivals(self, pictures: Pictures) -> None:
        """Two accounts of one picture are versions, or boxes and detections: not to be added."""
        for path, (first, *others) in pictures.items():
            for other in (each for each in others if each.file != first.file):
                if not (first.format and other.format):  # A file that could not be read.
                    continue
                if other.format != first.format:
                    raise InputError(
                        f"{self.source} mixes formats: {first.format} ({first.file}) and "
                        f"{other.format} ({other.file}). Name a file, or a folder of one kind."
                    )
                raise InputError(
                    f"{first.file} and {other.file} both label {path}. Name one of them, "
                    "or a folder without the other."
                )


def _unwrapped(folder: Path) -> Path:
    """Unpacking an archive often leaves a folder around it."""
    inside = contents(folder, [])
    is_wrapper = len(inside) == 1 and inside[0].is_dir(follow_symlinks=False)
    return _unwrapped(folder / inside[0].name) if is_wrapper else folder


def _label_folder(pictures: Path) -> Path:
    """YOLO's boxes are in the folder that has `labels` for the last `images`, or beside them."""
    parts = list(pictures.parts)
    if "images" in parts:
        parts[-1 - parts[::-1].index("images")] = "labels"
    return Path(*parts) if Path(*parts).is_dir() else pictures


def _below(folder: Path, root: Path) -> tuple[str, ...]:
    inner, outer = folder.absolute().parts, root.absolute().parts
    return inner[len(outer) :] if inner[: len(outer)] == outer else ()
