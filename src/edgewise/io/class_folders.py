"""Read a folder that has a subfolder for each class, or such a folder for each split."""

import logging
import os
from pathlib import Path

from edgewise.errors import InputError
from edgewise.io.listing import (
    contents,
    is_picture,
    listed,
    pictures_below,
    report_skipped,
    subfolders,
    walk,
)
from edgewise.io.masks import without_masks
from edgewise.io.splits import HELD_OUT, TRAIN, TRAINVAL, split_named

ByClass = dict[str, list[Path]]

_EXPORT_FOLDERS = {"images", "jpegimages", "annotations", "labels"}
_log = logging.getLogger("edgewise")


def may_be_export(root: Path) -> bool:
    """Whether to look for files of labels. Among class folders, a stray table is ignored."""
    folder = _training_folder(_split_folders(root)) or root
    classes = list(filter(_has_pictures, subfolders(folder)))
    return (
        len(classes) < 2
        or any(each.name.lower() in _EXPORT_FOLDERS for each in classes)
        or all(split_named(each.name, strictly=True) for each in classes)
        or (folder / "_classes.csv").is_file()
    )


def class_folder_splits(root: Path) -> tuple[ByClass, ByClass]:
    """The images to train on, and those of `test` or else `val`, if it has classes."""
    splits = _split_folders(root)
    if not (train := _training_folder(splits)):
        folders = subfolders(root)
        if len(folders) > 1 and all(split_named(each.name, strictly=True) for each in folders):
            names = listed([each.name for each in folders])
            raise InputError(
                f"{root} holds the splits {names}, but no training split with a folder for each "
                "class."
            )
        return _splits_within_classes(root) or (_classes(root), {})
    labelled = [splits[name] for name in HELD_OUT if name in splits and _has_classes(splits[name])]
    held_out = labelled[0] if labelled else None
    used = [folder for folder in (train, held_out) if folder]
    top = Path(os.path.commonpath(used)) if held_out else train.parent
    if unused := [f for f in subfolders(top) if not any(u.is_relative_to(f) for u in used)]:
        _log.info("Not used: %s.", listed(unused))
    return _classes(train), _classes(held_out, may_be_empty=True) if held_out else {}


def _split_folders(root: Path) -> dict[str, Path]:
    """The folder of each split, or none if these are classes, of which one may be called train."""
    folders = subfolders(root)
    splits: dict[str, Path] = {}
    for strictly in (False, True):  # So `train` comes before `train_old`.
        splits |= {s: _unwrapped(f) for f in folders if (s := split_named(f.name, strictly))}
    train = _training_folder(splits)
    alone = len(folders) == 1 and split_named(folders[0].name, strictly=True)
    if train and _has_classes(train) and (alone or not splits.keys().isdisjoint(HELD_OUT)):
        return splits
    # Unpacking an archive often leaves a folder around it.
    return _split_folders(folders[0]) if len(folders) == 1 and not folders[0].is_symlink() else {}


def _training_folder(splits: dict[str, Path]) -> Path | None:
    return splits.get(TRAIN) or splits.get(TRAINVAL)


def _unwrapped(folder: Path) -> Path:
    return folder / folder.name if subfolders(folder) == [folder / folder.name] else folder


def _has_pictures(folder: Path) -> bool:
    return any(map(is_picture, walk(folder, [])))


def _has_classes(folder: Path) -> bool:
    return any(map(_has_pictures, subfolders(folder)))


def _splits_within_classes(root: Path) -> tuple[ByClass, ByClass] | None:
    """For the layout cat/train, cat/test, dog/train, dog/test."""
    classes = {}
    for folder in subfolders(root):
        splits = {split_named(each.name, strictly=True): each for each in subfolders(folder)}
        if None in splits or TRAIN not in splits or any(map(is_picture, contents(folder, []))):
            return None
        classes[folder.name] = splits
    held_out = next((s for s in HELD_OUT if any(s in splits for splits in classes.values())), None)
    if not held_out:
        return None
    train, test = (
        {
            name: without_masks(pictures_below(splits[split], []), splits[split])
            for name, splits in classes.items()
            if split in splits
        }
        for split in (TRAIN, held_out)
    )
    return train, {name: paths for name, paths in test.items() if paths}


def _classes(root: Path, may_be_empty: bool = False) -> ByClass:
    skipped: list[Path] = []
    entries = contents(root, skipped)
    found = {
        entry.name: pictures_below(root / entry.name, skipped, (root.resolve(),))
        for entry in entries
        if entry.is_dir()
    }
    if not found:
        raise InputError(f"{root} has no subfolders. Put each class's images in a folder in it.")
    if not may_be_empty and (empty := [name for name, paths in found.items() if not paths]):
        raise InputError(f"These class folders in {root} hold no images: {listed(empty)}.")
    loose = [entry.name for entry in entries if not entry.is_dir() and is_picture(entry)]
    # Where CVAT and Roboflow put the pictures that nobody labelled.
    from_roboflow = (root.parent / "README.roboflow.txt").exists()
    for name in ("no_label", "Unlabeled") if from_roboflow else ("no_label",):
        if len(found) > 2 or may_be_empty:
            loose += [f"{name}/{path.name}" for path in found.pop(name, [])]
    if loose:
        _log.warning(
            "Left out %d image(s) that are in no class folder: %s.", len(loose), listed(loose, 5)
        )
    skipped += [root / e.name for e in entries if not e.is_dir() and not is_picture(e)]
    report_skipped(root, skipped)
    return {name: without_masks(paths, root / name) for name, paths in found.items() if paths}
