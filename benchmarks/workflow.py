"""Both papers from the archives, with nothing cached or compiled, beside an earlier release."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import PEER, releases
from benchmarks.harness import Row
from benchmarks.inputs import Inputs


def run(inputs: Inputs) -> Iterator[Row]:
    arguments = ("reproduce", "--cores=2", "--config", f"archives={inputs.archives.absolute()}")
    with tempfile.TemporaryDirectory() as name:
        ours, theirs = releases(inputs, Path(name))
        for work, target in (
            ("Both papers, cold, two cores", 1.7),
            ("A rerun with nothing to do", None),
        ):
            mine, peer = ours.timed(*arguments), theirs and theirs.timed(*arguments)
            yield Row(work, mine, PEER if peer else "", peer, peer and target)
