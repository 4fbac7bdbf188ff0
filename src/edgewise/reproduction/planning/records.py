"""Keep the record of what made each result in the results folder, and rerun by it.

Snakemake keeps its own in `.snakemake/`, by the path that an output had at the time. For a folder
that was copied, moved or named another way it finds none, and takes that to mean "up to date".
"""

import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.persistence import ParamsChange, PersistenceBase

from edgewise.reproduction.datasets.archives import file_digest
from edgewise.reproduction.logs import read_ending
from edgewise.reproduction.records import Record, Records
from edgewise.runtime.fingerprint import PACKAGE
from edgewise.runtime.versions import library_versions


def keep_records(results: Path, resources: Path) -> None:
    """From now on, Snakemake judges the jobs that write into `results` by the records there.

    It has no hook for this, so five methods of its bookkeeping are wrapped.
    """
    jobs = _Jobs(Records(results), resources)
    base: Any = PersistenceBase
    started, finished = base.started, base.finished

    def start(self: Any, job: Any, *arguments: Any, **options: Any) -> None:
        jobs.forget(job)
        started(self, job, *arguments, **options)

    async def finish(self: Any, job: Any) -> None:
        await finished(self, job)
        jobs.remember(job)

    def answer(name: str, ours: Any) -> None:
        theirs = getattr(base, name)
        setattr(base, name, lambda self, job: ours(job) if jobs.names(job) else theirs(self, job))

    base.started, base.finished = start, finish
    answer("has_metadata", lambda job: True)
    answer("params_changed", jobs.changes)
    answer("input_changed", lambda job: ())


class _Jobs:
    def __init__(self, records: Records, resources: Path) -> None:
        self.records = records
        self.data = [resources / "archives", resources / "datasets"]

    def names(self, job: Any) -> list[str]:
        """The job's outputs in the results folder. Data sets are verified by their content."""
        if any(Path(output).parent in self.data for output in job.output):
            return []
        return [name for output in job.output if (name := self.records.name(output))]

    def forget(self, job: Any) -> None:
        for name in self.names(job):
            self.records.remove(name)

    def remember(self, job: Any) -> None:
        if names := self.names(job):
            run = _software() | (read_ending(job.log[0]) if job.log else {})
            record = self._record(job)._replace(run=run)
            for name in names:
                self.records.write(name, record)

    def changes(self, job: Any) -> ParamsChange:
        """How the job differs from the one that made its outputs. False if it does not."""
        old: set[str] = set()
        new: set[str] = set()
        wanted = self._record(job)
        for name in self.names(job):
            stored, exists = self.records.read(name), (self.records.results / name).exists()
            # A work file is made again only when a job needs it.
            if stored is None or not (exists or name.startswith("work/")):
                new.add(f"{name}, which is missing or has no record")
                continue
            # An input that is gone, such as a deleted data set, cannot have changed.
            inputs = {k: v or stored.inputs.get(k, "") for k, v in wanted.inputs.items()}
            before, now = stored.facts(), wanted._replace(inputs=inputs).facts()
            old, new = old | (before - now), new | (now - before)
        return ParamsChange(old, new, set(job.output))

    def _record(self, job: Any) -> Record:
        # Params that are functions of the output say where things lie, not what they are.
        given, deciding = job.params, job.non_derived_params  # The first may renew the second.
        params = {k: v for k, v in given.items() if any(v is d for d in deciding)}
        inputs = dict(map(self._identify, job.input))
        return Record(job.rule.name, dict(job.wildcards.items()), params, inputs, {})

    def _identify(self, file: str) -> tuple[str, str]:
        """An input's name, and what made it or, if no recorded job did, its content."""
        name, path = self.records.name(file), Path(file)
        if name and (record := self.records.read(name)):
            return name, record.digest()
        return path.name, _content(path, path.stat().st_ctime_ns) if path.is_file() else ""


@cache
def _content(file: Path, changed: int) -> str:
    return file_digest(file)[:16]


@cache
def _software() -> dict[str, Any]:
    return {
        "commit": _commit(),
        "tools": library_versions(("edgewise", "snakemake", "libsvm-official")),
    }


def _commit() -> str:
    checkout = PACKAGE.parents[1]
    if not (checkout / ".git").exists():
        return "none: not run from a git checkout"
    command = ["git", "describe", "--always", "--abbrev=40", "--dirty= with local changes"]
    try:
        return subprocess.check_output(command, cwd=checkout, text=True).strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown: git did not answer"
