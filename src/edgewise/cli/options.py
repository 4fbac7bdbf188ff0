"""Options and checks that several commands share."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, compress, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from edgewise.runtime.threads import thread_count

if TYPE_CHECKING:
    from edgewise.hoc.parts import Parts

Result = TypeVar("Result")

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)

_jobs = partial(
    click.option, "-j", "--jobs", type=click.IntRange(min=1), help="Threads.  [default: all cores]"
)
jobs = _jobs("threads", callback=lambda context, option, value: thread_count(value or -1))
jobs_if_given = _jobs("threads")
overwrite = click.option("--overwrite", is_flag=True, help="Replace output files that exist.")
seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Random seed."
)
skip_unreadable = click.option(
    "--skip-unreadable", is_flag=True, help="Leave out images that cannot be read, naming each."
)


def readable_images(paths: Sequence[Path], threads: int, skip: bool) -> list[Path]:
    """The images that PATH... arguments name, themselves or as folders, all checked."""
    from edgewise.io.batches import check_images
    from edgewise.io.folders import expand_folders

    found = expand_folders(paths)
    return list(compress(found, check_images(found, threads, skip)))


def load_library(path: Path | None) -> "Parts | None":
    from edgewise.hoc.parts import Parts

    return Parts.load(path) if path else None


def started(results: Iterator[Result]) -> Iterator[Result]:
    """The same results, with the first made now: an early failure then prints not even a header."""
    return chain(list(islice(results, 1)), results)
