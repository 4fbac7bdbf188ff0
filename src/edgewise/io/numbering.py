"""Number the classes of a test folder as those of its training folder are numbered."""

import logging
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from edgewise.errors import InputError
from edgewise.io.folders import list_classes

_TRAINING = re.compile(r"(?<![a-z])train", re.IGNORECASE)


def classes_in_order(
    labels: Iterable[str], folders: Sequence[Path], training: Path | None = None
) -> list[str]:
    """The training folder's classes, sorted, and after them any other of these labels.

    Unless it is given, that folder is sought beside the one that holds the images. It shares a
    class and has "train" in its name, or else it has every class and more.
    """
    own = set(labels)
    if training is None and len(folders) == 1:
        training = _training_folder(folders[0].absolute(), own - {""})
    if training is None:
        return sorted(own)
    classes = sorted(list_classes(training).classes)
    if set(classes) != own:
        logging.getLogger("edgewise").info("Numbering the labels as for %s.", training)
    return classes + sorted(own - set(classes))


def _training_folder(folder: Path, classes: set[str]) -> Path | None:
    if _TRAINING.search(folder.name) or not classes:
        return None
    ranked = []
    for sibling in _subfolders(folder.parent):
        theirs = {each.name for each in _subfolders(sibling)}
        named = bool(_TRAINING.search(sibling.name))
        if sibling != folder and (classes & theirs if named else classes < theirs):
            ranked.append((not named, -len(classes & theirs), -len(theirs), sibling))
    for *_, sibling in sorted(ranked):
        with suppress(InputError):  # It only looked like a folder of classes.
            list_classes(sibling)
            return sibling
    return None


def _subfolders(folder: Path) -> list[Path]:
    try:
        return [each for each in folder.iterdir() if each.is_dir() and each.name[0] != "."]
    except OSError:
        return []
