"""What a report's results were made from, and what each stage cost, as their records say."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.datasets.patches import Patches
from edgewise.reproduction.records import Record

_STAGES = (
    "datasets",
    "library",
    "features",
    "categorization",
    "faces",
    "extended",
    "detection",
    "evidence",
    "figures",
)


def stage_costs(records: Iterable[Record]) -> pd.DataFrame:
    columns = ["stage", "cpu_seconds", "megabytes"]
    jobs = pd.DataFrame([record.run for record in records], columns=columns).groupby("stage")
    costs = {
        "jobs": jobs.size(),
        "CPU seconds": jobs["cpu_seconds"].sum().round(1),
        "largest job (MB)": jobs["megabytes"].max(),
    }
    return pd.DataFrame(costs).filter(_STAGES, axis=0).reset_index(names="stage")


def provenance(records: Sequence[Record], data: Iterable[Path]) -> dict[str, str]:
    """`data` are the image indexes and patch files that the run read.

    Results of several runs can share a folder, so each fact lists all the values that it had.
    """
    facts: dict[str, list[str]] = defaultdict(list)
    settings: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        run = record.run
        known = {"Commit": run.get("commit"), "Python": run.get("python")}
        for name, value in (known | run.get("tools", {}) | run.get("libraries", {})).items():
            facts[name] += [value] if value else []
        for name, value in _leaves(record.params.get("settings", {})):
            settings[record.rule][name].append(json.dumps(value, ensure_ascii=False))
    times = sorted(record.run["made"] for record in records if "made" in record.run)
    return {
        "Made": " to ".join(dict.fromkeys(times[:1] + times[-1:])),
        **{f"Data: {file.stem}": _describe_data(file) for file in data},
        **{name: _distinct(values) for name, values in facts.items()},
        **{
            f"Settings of {rule}": "; ".join(f"{k}: {_distinct(v)}" for k, v in found.items())
            for rule, found in settings.items()
        },
    }


def _distinct(values: Iterable[str]) -> str:
    return " | ".join(dict.fromkeys(values))


def _leaves(settings: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{inner}", leaf) for inner, leaf in _leaves(value))
        elif name != "stamp":
            yield name, value


def _describe_data(file: Path) -> str:
    if file.suffix == ".npz":
        pixels = Patches.load(file).pixels
        count, digest = len(pixels), hashlib.sha256(pixels.tobytes()).hexdigest()
    else:
        index = ImageIndex.load(file)
        count, digest = len(index.paths), index.digest
    known = [f", which is {d.title}" for d in DATASETS.values() if d.content_digest == digest]
    return f"{count:,} images, sha256 {digest}{''.join(known)}"
