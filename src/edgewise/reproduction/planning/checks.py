"""Refuse, before any job starts, what the schema cannot see: names, folders and splits."""

import re
from collections import Counter
from pathlib import Path

from edgewise.descriptors.user_code import own_code
from edgewise.errors import InputError
from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.planning.methods import check_methods, is_recipe
from edgewise.reproduction.planning.plan import OWN_BOXES, USUAL_NAME, Plan
from edgewise.reproduction.planning.triggers import listed
from edgewise.reproduction.report.contents import CONTENTS, CONTROL_TABLES, OTHER_TABLES

# Each pairwise matrix takes 4 bytes for every pair of images: 1.6 GB at this limit.
MAX_IMAGES = 20_000

_DATASETS = {"general": "bsds500", "classes": "caltech101"}


def check_plan(plan: Plan) -> None:
    check_methods(plan.values("categorization.methods"), plan.own)
    for used in set("+".join(plan.compared()).split("+")) & set(plan.own):
        own_code(used, plan.own[used])
    _check_names(plan)
    _check_box_sets(plan)
    for role, key in _keys(plan).items():
        if name := plan.dataset(role):
            if name.removeprefix("demo-") != _DATASETS.get(role.split("-")[0]):
                raise InputError(f"{key} cannot be the data set {name}. For a folder, say ./{name}")
        else:
            _check_folder(plan, plan.folder(role), key)
        if role.startswith("classes-"):
            _check_classes(plan, role, key)
    if len(plan.values("categorization.C")) > 1 and 1 in plan.values(
        "categorization.train_per_class"
    ):
        raise InputError("Choosing among categorization.C needs a train_per_class of 2 or more.")
    for role in ("positives", "negatives"):
        public = plan.dataset("patches")
        size = DATASETS[public].smallest.get(role) if public else len(listed(plan, role).paths)
        _check_sizes(plan, f"faces.train_{role}", {role: size} if size else {})


def _keys(plan: Plan) -> dict[str, str]:
    """The config key of each role that users can give a folder for."""
    named = plan.config["categorization"]["datasets"]
    keys = {"general": "library.images"}
    keys |= {role: f"faces.patches.{role}" for role in ("positives", "negatives")}
    for name in plan.class_sets:
        keys[f"classes-{name}"] = (
            f"categorization.{f'datasets.{name}' if name in named else 'images'}"
        )
    return {role: key for role, key in keys.items() if role in plan.sources}


def _check_names(plan: Plan) -> None:
    """A data set's name is also that of its table, and of its column in the comparison."""
    section = plan.config["categorization"]
    if section["images"] not in DATASETS and USUAL_NAME in section["datasets"]:
        raise InputError(
            f"categorization.images and categorization.datasets.{USUAL_NAME} would share a table. "
            "Give your folder a name in categorization.datasets."
        )
    taken = {table for contents in CONTENTS.values() for table in contents.tables} - {USUAL_NAME}
    taken |= {*OTHER_TABLES, *CONTROL_TABLES}
    taken |= {"comparison", "differences", "method", "kernel", "mean", "all"}
    for name in plan.class_sets:
        if name.lower() in taken or re.fullmatch(
            "(sweep|detection)_.*|.*_(extended|predictions|roc)", name.lower()
        ):
            raise InputError(f"categorization.datasets: the name {name} is taken. Choose another.")
        taken.add(name.lower())  # Some file systems ignore case.


def _check_box_sets(plan: Plan) -> None:
    single, named = plan.config["detection"]["data"], plan.config["detection"]["datasets"]
    names = [name.lower() for name in [OWN_BOXES] * (single not in DATASETS) + list(named)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"detection.datasets: the name {twice[0]} is taken. Choose another.")
    keys = {"data": single} | {f"datasets.{name}": source for name, source in named.items()}
    for key, source in keys.items():
        if source not in DATASETS:
            _check_folder(plan, Path(source).expanduser(), f"detection.{key}")
        elif source.removeprefix("demo-") != "uiuc":
            raise InputError(f"detection.{key} cannot be {source}. For a folder, say ./{source}")


def _check_folder(plan: Plan, folder: Path, key: str) -> None:
    if not folder.exists():
        raise InputError(f"{key}: there is no folder or file {folder}.")
    ours = [plan.results, Path(".snakemake")]
    ours += [plan.resources / name for name in ("archives", "cache", "datasets")]
    theirs = folder.resolve()
    for written in map(Path.resolve, ours):
        if written.is_relative_to(theirs) or theirs.is_relative_to(written):
            raise InputError(
                f"{key}: {folder} overlaps {written}, which the workflow writes to and deletes "
                "from. Keep your images apart from results, resources and the working folder."
            )


def _check_classes(plan: Plan, role: str, key: str) -> None:
    if name := plan.dataset(role):
        _check_sizes(plan, "categorization.train_per_class", DATASETS[name].smallest)
        return
    from edgewise.io.folders import check_classes

    index = listed(plan, role)
    if len(index.paths) > MAX_IMAGES and plan.descriptors():
        raise InputError(
            f"{key} holds {len(index.paths):,} images, and descriptors are compared on up to "
            f"{MAX_IMAGES:,}. The method strong, alone, takes more."
        )
    try:
        check_classes(index.labels[: index.fixed_train], index.classes)
        if index.fixed_train is None:
            sizes = Counter(index.classes[label] for label in index.labels)
            _check_sizes(plan, "categorization.train_per_class", sizes)
            recipes = list(filter(is_recipe, plan.compared()))
            if recipes and 1 in plan.values("categorization.train_per_class"):
                raise InputError(f"{recipes[0]} needs a train_per_class of 2 or more.")
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def _check_sizes(plan: Plan, key: str, sizes: dict[str, int]) -> None:
    most = max(plan.values(key))
    if small := [f"'{name}' has {size}" for name, size in sizes.items() if size <= most]:
        raise InputError(f"{key} of {most} leaves no image to test on: {', '.join(small)}.")
