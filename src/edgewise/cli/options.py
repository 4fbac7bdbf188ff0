"""Options and checks that several commands share."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edgewise.errors import InputError
from edgewise.runtime.threads import thread_count

if TYPE_CHECKING:
    import numpy as np

    from edgewise.io.folders import LabelledImages

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)

jobs = click.option(
    "-j",
    "--jobs",
    "threads",
    type=click.IntRange(min=1),
    callback=lambda context, option, value: thread_count(value or -1),
    help="Threads to use.  [default: all cores]",
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace output files that exist.")
seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Random seed."
)
skip_unreadable = click.option(
    "--skip-unreadable", is_flag=True, help="Leave out images that cannot be read, naming each."
)


def readable(paths: Sequence[Path], threads: int, skip: bool) -> "np.ndarray":
    """A mask of the images that can be read. Without --skip-unreadable, all must be."""
    from edgewise.io.images import check_images

    good = check_images(paths, threads, skip)
    if not good.any():
        raise InputError("None of the images can be read.")
    return good


def readable_images(paths: Sequence[Path], threads: int, skip: bool) -> list[Path]:
    """The images that PATH... arguments name, themselves or as folders, all checked."""
    from edgewise.io.folders import expand_folders

    found = expand_folders(paths)
    return list(compress(found, readable(found, threads, skip)))


def labelled_images(folder: Path, threads: int, skip: bool) -> "LabelledImages":
    """A folder of classes. Without `skip`, the caller's first pass names what cannot be read."""
    from edgewise.io.folders import list_classes

    found = list_classes(folder)
    if not skip:
        return found
    good = readable(found.paths, threads, skip)
    return found._replace(paths=list(compress(found.paths, good)), labels=found.labels[good])
