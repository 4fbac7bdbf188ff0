"""What made each result. The records lie in the results folder, and name nothing by its place."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from edgewise.io.files import atomic_path


class Record(NamedTuple):
    rule: str
    wildcards: dict[str, str]
    params: dict[str, Any]
    inputs: dict[str, str]
    """The digest of each input's own record or, for a file from elsewhere, of its content."""
    run: dict[str, Any]
    """When the job ran, on what, and at what cost. None of this decides a rerun."""

    def facts(self) -> set[str]:
        return {
            f"{name}={json.dumps(value, sort_keys=True, default=str)}"
            for name, value in (*self.params.items(), *self.inputs.items())
        }

    def digest(self) -> str:
        return hashlib.sha256("\n".join(sorted(self.facts())).encode()).hexdigest()[:16]


class Records:
    """The record of `results/NAME` is `results/records/NAME.json`."""

    def __init__(self, results: str | Path) -> None:
        self.results = Path(results)

    def name(self, file: str | Path) -> str | None:
        """A result's path within the folder; None for a file from elsewhere."""
        path, root = (Path(os.path.abspath(p)) for p in (file, self.results))  # noqa: PTH100
        return path.relative_to(root).as_posix() if path.is_relative_to(root) else None

    def read(self, name: str) -> Record | None:
        try:
            return Record(**json.loads(self._file(name).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def write(self, name: str, record: Record) -> None:
        with atomic_path(self._file(name)) as partial:
            partial.write_text(json.dumps(record._asdict(), indent=1, default=str))

    def remove(self, name: str) -> None:
        self._file(name).unlink(missing_ok=True)

    def behind(self, files: Iterable[str | Path]) -> list[Record]:
        """The records of the jobs that made these results, directly or not. Each job's once."""
        found: dict[str, Record | None] = {}
        pending = list(filter(None, map(self.name, files)))
        while pending:
            if (name := pending.pop()) not in found:
                record = found[name] = self.read(name)
                pending += record.inputs if record else ()
        jobs = {(r.rule, *r.wildcards.values()): r for r in found.values() if r}
        return [jobs[key] for key in sorted(jobs)]

    def listed(self, folder: str | Path) -> list[str]:
        """The file names of the results recorded in this folder, whether or not they remain."""
        return sorted(file.stem for file in self._file(f"{self.name(folder)}/*").parent.glob("*"))

    def _file(self, name: str) -> Path:
        return self.results / "records" / f"{name}.json"
