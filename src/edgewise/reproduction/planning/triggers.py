"""Params that make Snakemake rerun a job for the changes that it does not see by itself."""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from edgewise.reproduction.planning import WORKFLOW
from edgewise.reproduction.planning.plan import Plan
from edgewise.runtime.fingerprint import code_digest
from edgewise.runtime.versions import library_versions


def code(script: str) -> Callable[[object], str]:
    """Changes with the syntax of a script and of all that it imports, but not with comments."""
    return lambda wildcards: _code(script)


@cache
def _code(script: str) -> str:
    return " ".join([code_digest(WORKFLOW / "scripts" / script), *library_versions().values()])


def listing(plan: Plan, role: str) -> str:
    """Changes when an image below the role's folder is added, removed, renamed or written to."""
    folder = plan.folder(role)
    if plan.dataset(role):
        return _digest(_changed_since_unpacking(folder))
    from edgewise.io.folders import list_images

    return _digest(list_images(folder))


def job_records() -> Path:
    """A file as old as Snakemake's records of past jobs.

    Without those records it cannot see a changed param. As an input, this file turns their loss
    into a rerun rather than a stale result.
    """
    marker = Path(".snakemake") / "edgewise-records"
    if not marker.exists():
        marker.parent.mkdir(exist_ok=True)
        marker.touch()
    return marker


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


def _digest(paths: Iterable[str | Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(os.fsencode(path))
        with suppress(OSError):  # The index job names a broken link.
            status = Path(path).stat()
            # ctime, because `cp -p` and `rsync` can change a file yet keep its size and mtime.
            digest.update(repr((status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
    return digest.hexdigest()[:16]
