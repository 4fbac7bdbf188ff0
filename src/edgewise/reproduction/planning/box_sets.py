"""The param that reruns a detector's job when a user's boxes or images change."""

import hashlib
from functools import cache
from pathlib import Path

from edgewise.errors import InputError
from edgewise.reproduction.planning.triggers import digest_of


@cache
def boxes_listing(source: str, skip_unreadable: bool) -> str:
    """The boxes are read, since only they say where their images lie, and in which split."""
    from edgewise.detection.annotations import read_splits

    try:
        splits = read_splits(Path(source).expanduser(), skip_unreadable=skip_unreadable)
    except InputError as error:
        return str(error)  # The job then runs, and reports it.
    contents, paths = hashlib.sha256(), []
    for split in filter(None, splits):
        paths += split.paths
        arrays = split.boxes, split.labels, split.crowds, split.crowd_labels
        contents.update(repr([[each.tolist() for each in some] for some in arrays]).encode())
    return digest_of(paths, contents.hexdigest())
