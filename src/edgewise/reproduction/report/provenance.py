"""What a run was made from, and what each stage cost."""

import hashlib
import platform
import subprocess
import sys
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.datasets.patches import Patches
from edgewise.reproduction.logs import read_cost
from edgewise.runtime.fingerprint import PACKAGE, code_digest
from edgewise.runtime.versions import COMPUTING, library_versions

_STAGES = (
    "datasets",
    "library",
    "features",
    "categorization",
    "faces",
    "extended",
    "detection",
    "figures",
)
_SHOWN = ("edgewise", "snakemake", *COMPUTING, "scipy", "scikit-image", "pandas", "matplotlib")


def stage_costs(logs: Iterable[str]) -> pd.DataFrame:
    """From the log of each job's latest run. A log lies in the folder of its stage."""
    jobs = pd.DataFrame(
        [(Path(log).parent.name, *cost) for log in logs if (cost := read_cost(log))],
        columns=["stage", "seconds", "megabytes"],
    ).groupby("stage")
    costs = {
        "jobs": jobs.size(),
        "CPU seconds": jobs["seconds"].sum().round(1),
        "largest job (MB)": jobs["megabytes"].max(),
    }
    return pd.DataFrame(costs).filter(_STAGES, axis=0).reset_index(names="stage")


def provenance(data: Iterable[Path]) -> dict[str, str]:
    """`data` are the image indexes and patch files that the run read."""
    return {
        "Made": datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        "Commit": _commit(),
        "Digest of the package's code": code_digest(*PACKAGE.rglob("*.py")),
        **{f"Data: {file.stem}": _describe_data(file) for file in data},
        "Python": f"{sys.version} on {platform.system()} {platform.machine()}",
        **library_versions(_SHOWN),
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


def _describe_data(file: Path) -> str:
    if file.suffix == ".npz":
        pixels = Patches.load(file).pixels
        count, digest = len(pixels), hashlib.sha256(pixels.tobytes()).hexdigest()
    else:
        index = ImageIndex.load(file)
        count, digest = len(index.paths), index.digest
    known = [f", which is {d.title}" for d in DATASETS.values() if d.content_digest == digest]
    return f"{count:,} images, sha256 {digest}{''.join(known)}"
