"""Refuse, before any job starts, what the schema cannot see: folders and impossible splits."""

from collections import Counter
from pathlib import Path

from edgewise.errors import InputError
from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.planning.plan import Plan

# Each pairwise matrix takes 4 bytes for every pair of images: 1.6 GB at this limit.
MAX_IMAGES = 20_000

_KEYS = {
    "general": "library.images",
    "classes": "categorization.images",
    "positives": "faces.patches.positives",
    "negatives": "faces.patches.negatives",
}
_DATASETS = {"general": "bsds500", "classes": "caltech101"}


def check_plan(plan: Plan) -> None:
    for role, key in _KEYS.items():
        if name := plan.dataset(role):
            if name.removeprefix("demo-") != _DATASETS.get(role):
                raise InputError(f"{key} cannot be the data set {name}. For a folder, say ./{name}")
        elif role in plan.sources:
            _check_folder(plan, plan.folder(role), key)
    if len(plan.values("categorization.C")) > 1 and 1 in plan.values(
        "categorization.train_per_class"
    ):
        raise InputError("Choosing among categorization.C needs a train_per_class of 2 or more.")
    _check_sizes(plan, "categorization.train_per_class", _class_sizes(plan))
    for role, size in _patch_counts(plan).items():
        _check_sizes(plan, f"faces.train_{role}", {role: size})


def _check_folder(plan: Plan, folder: Path, key: str) -> None:
    if not folder.is_dir():
        raise InputError(f"{key}: there is no folder {folder}.")
    ours = [plan.results, Path(".snakemake")]
    ours += [plan.resources / name for name in ("archives", "cache", "datasets")]
    theirs = folder.resolve()
    for written in map(Path.resolve, ours):
        if written.is_relative_to(theirs) or theirs.is_relative_to(written):
            raise InputError(
                f"{key}: {folder} overlaps {written}, which the workflow writes to and deletes "
                "from. Keep your images apart from results, resources and the working folder."
            )


def _class_sizes(plan: Plan) -> dict[str, int]:
    if name := plan.dataset("classes"):
        return DATASETS[name].smallest
    from edgewise.io.folders import check_classes, list_classes

    paths, labels, classes = list_classes(plan.folder("classes"))
    check_classes(labels, classes)
    if len(paths) > MAX_IMAGES:
        raise InputError(
            f"categorization.images holds {len(paths):,} images, and the workflow takes up to "
            f"{MAX_IMAGES:,}. `edgewise train` takes more."
        )
    return dict(Counter(classes[label] for label in labels))


def _patch_counts(plan: Plan) -> dict[str, int]:
    if name := plan.dataset("patches"):
        return DATASETS[name].smallest
    from edgewise.io.folders import list_images

    return {role: len(list_images(plan.folder(role))) for role in ("positives", "negatives")}


def _check_sizes(plan: Plan, key: str, sizes: dict[str, int]) -> None:
    most = max(plan.values(key))
    if small := [f"'{name}' has {size}" for name, size in sizes.items() if size <= most]:
        raise InputError(f"{key} of {most} leaves no image to test on: {', '.join(small)}.")
