"""Params that make Snakemake rerun a job for the changes that it does not see by itself."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from edgewise.reproduction.planning.plan import Plan
from edgewise.runtime.fingerprint import code_digest, module_file
from edgewise.runtime.versions import library_versions

if TYPE_CHECKING:
    from edgewise.reproduction.datasets.index import ImageIndex


@cache
def code_of(script: str, *modules: str) -> str:
    """Changes with the syntax of a script and of all that it imports, but not with comments.

    `modules` are those that it imports by name at run time.
    """
    files = [Path(script), *filter(None, map(module_file, modules))]
    return " ".join([code_digest(*files), *library_versions().values()])


@cache
def listed(plan: Plan, role: str) -> "ImageIndex":
    """The images in a user's folder, by their names alone."""
    from edgewise.reproduction.datasets.indexing import list_folder

    has_classes = role.startswith("classes-")
    return list_folder(plan.folder(role), has_classes, plan.config["skip_unreadable"])


def listing(plan: Plan, role: str) -> str:
    """Changes when an image below the role's folder is added, removed, renamed or written to."""
    if plan.dataset(role):
        return digest_of(_changed_since_unpacking(plan.folder(role)))
    index = listed(plan, role)
    # Labels can come from a file, such as an export's _classes.csv.
    return digest_of(index.paths, repr((index.labels.tolist(), index.classes, index.fixed_train)))


def _changed_since_unpacking(folder: Path) -> list[str]:
    """Nothing both before and after unpacking, so that the second run has nothing to do."""
    try:
        unpacked = (folder / ".snakemake_timestamp").stat().st_mtime_ns
    except FileNotFoundError:
        return []
    paths = [
        f"{parent}/{name}"
        for parent, folders, files in os.walk(folder)
        for name in folders + files
        if not name.startswith(".")
    ]
    untouched = all(os.lstat(path).st_ctime_ns <= unpacked for path in paths)
    return [] if untouched else sorted(paths)


def digest_of(paths: Iterable[str | Path], besides: str = "") -> str:
    """Changes when one of these files is renamed or written to."""
    digest = hashlib.sha256(besides.encode())
    for path in paths:
        digest.update(os.fsencode(path))
        with suppress(OSError):  # The index job names a broken link.
            status = Path(path).stat()
            # ctime, because `cp -p` and `rsync` can change a file yet keep its size and mtime.
            digest.update(repr((status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
    return digest.hexdigest()[:16]
