"""What the names and folders of image files say about which of them are related."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

MIN_SUBFOLDERS = 5  # Fewer are more likely kinds or batches than objects.
_ROBOFLOW_NAME = re.compile(r"(.+)\.rf\.[0-9A-Za-z]{6,}\.\w+")


def original_names(paths: Sequence[Any]) -> list[str | None]:
    """The original of each exported file: Roboflow names copies of A.jpg A_jpg.rf.HASH.jpg."""
    matches = [file and _ROBOFLOW_NAME.fullmatch(str(file)) for file in map(_absolute, paths)]
    names = [match[1] if match else None for match in matches]
    counts = Counter(filter(None, names))
    # A name far commoner than the others, such as image_jpg, was given to many originals.
    most = 3 * median(counts.values() or [0])
    return [name if name and counts[name] <= most else None for name in names]


def object_folders(paths: Sequence[Any], labels: Sequence[int]) -> list[str | None]:
    """Each file's subfolder of its class, at the first depth where the class has enough of them."""
    folders = [file.parts[:-1] if file else () for file in map(_absolute, paths)]
    owners = defaultdict(set)
    for folder, label in set(zip(folders, labels, strict=True)):
        for depth in range(1, len(folder) + 1):
            owners[folder[:depth]].add(label)
    # A folder beside those of other classes is a class of some kind, not one object.
    inside = [folder for folder in owners if len(owners.get(folder[:-1], ())) == 1]
    owner = {folder: min(owners[folder]) for folder in inside}
    counts = Counter((owner[folder], len(folder)) for folder in inside)
    enough = sorted((key for key, count in counts.items() if count >= MIN_SUBFOLDERS), reverse=True)
    depths = dict(enough)  # The shallowest comes last, and stays.
    objects = {folder for folder in inside if depths.get(owner[folder]) == len(folder)}
    found = (folder[: depths.get(label, 0)] for folder, label in zip(folders, labels, strict=True))
    return [str(folder) if folder in objects else None for folder in found]


def _absolute(path: Any) -> Path | None:
    return Path(path).absolute() if isinstance(path, str | os.PathLike) else None
