"""From the config to the things that jobs are named after: sources, variants and sweeps."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any

from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.experiments.published import IMAGES_KEY, departures
from edgewise.reproduction.planning.methods import PAPER, is_recipe, plain_name
from edgewise.reproduction.planning.schema import Config
from edgewise.reproduction.records import Records
from edgewise.reproduction.report.contents import CONTENTS
from edgewise.runtime.fingerprint import PACKAGE

USUAL_NAME = "caltech101"
"""What the results of `categorization.images` are named, whatever images those are."""
OWN_BOXES = "own"
"""The same for a path in `detection.data`."""

# The settings that take a list of values, by experiment, in the order of a variant's name.
SWEEPS = {
    "categorization": ("library.size", "hoc.long_side", "hoc.partitions"),
    "faces": ("faces.candidates", "faces.orientations"),
}


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.resources = Path(config["resources"]).expanduser()
        self.results = Path(config["results"]).expanduser()
        patches = config["faces"]["patches"]
        self.own: dict[str, str] = config["descriptors"]
        """Users' descriptors, each as "module:function" or an ONNX file."""
        self.class_sets = _named_sets(config["categorization"], "images", USUAL_NAME)
        """The data sets of categorization, by name. The first serves where only one can."""
        boxed = _named_sets(config["detection"], "data", OWN_BOXES)
        self.box_sets = {name: path for name, path in boxed.items() if path not in DATASETS}
        """Users' data sets for detection, by name."""
        public = [source for source in boxed.values() if source in DATASETS]
        self.runs_uiuc = bool(public)
        self.sources: dict[str, str] = {
            "general": config["library"]["images"],
            **{f"classes-{name}": source for name, source in self.class_sets.items()},
            "vehicles": public[0] if public else "uiuc",
            **(patches if isinstance(patches, dict) else {"patches": patches}),
        }
        """For each role that images play, a data set's name or the user's folder."""

    def values(self, key: str) -> list[Any]:
        """A setting such as "hoc.gate", as a list whether or not it was given as one."""
        section, name = key.split(".")
        value = self.config[section][name]
        return value if isinstance(value, list) else [value]

    def first(self, key: str) -> Any:
        return self.values(key)[0]

    def given(self, section: str, *names: str) -> Config:
        """Those of these settings that are not null, which stands for the package's default."""
        return {name: value for name in names if (value := self.config[section][name]) is not None}

    def dataset(self, role: str) -> str | None:
        """The data set that plays this role; None for a user's folder."""
        source = self.sources.get(role)
        return source if source in DATASETS else None

    def folder(self, role: str) -> Path:
        source = self.sources[role]
        return (
            self.resources / "datasets" / source
            if self.dataset(role)
            else Path(source).expanduser()
        )

    def experiments(self) -> list[str]:
        """Those of the default target. Users who bring data want that run, and no download."""
        asked = self.config["experiments"]
        if asked != "auto":
            return asked if isinstance(asked, list) else [asked]
        brought = {
            "categorization": self.compares() or not self.has_public_classes(),
            "faces": not self.dataset("patches"),
            "detection": bool(self.box_sets),
        }
        return [name for name in brought if brought[name]] or ["categorization", "faces"]

    def compares(self) -> bool:
        """Whether categorization goes beyond the paper's three methods on one data set."""
        return len(self.class_sets) > 1 or set(self.values("categorization.methods")) != set(PAPER)

    def has_public_classes(self) -> bool:
        return any(source in DATASETS for source in self.class_sets.values())

    def tests_hoc_claims(self) -> bool:
        return set(PAPER) <= set(self.values("categorization.methods"))

    def reported(self, targets: set[str]) -> list[str]:
        """The report is one page for a results folder, so it keeps what was run there before."""
        asked = targets & {"extended", "detection", "evidence"}
        if not asked or targets & {"all", "default"}:
            asked |= set(self.experiments())
        if self.config["experiments"] == "auto":
            tables = self.results / "tables"
            made = [*Records(self.results).listed(tables), *(f.name for f in tables.glob("*"))]
            before = {name for name in CONTENTS if f"{self._main_tables(name)[-1]}.csv" in made}
            asked |= before if self.allows_evidence() else before - {"evidence"}
        if "evidence" in asked:
            asked |= {"categorization", "faces"}
        return [name for name in CONTENTS if name in asked]

    def tables(self, experiment: str) -> list[Path]:
        names = self._main_tables(experiment)
        if experiment == "categorization" and self.compares():
            names = ["comparison", "differences", *names]
        names += [f"sweep_{key}" for key in self.swept(experiment)]
        return [self.results / "tables" / f"{name}.csv" for name in names]

    def figures(self, experiment: str) -> list[Path]:
        names = list(CONTENTS[experiment].figures)
        if experiment == "categorization":
            each = ("accuracy", "confusion")
            names = [name for name in names if name not in each and self.uses_hoc()]
            names += [kind + figure_suffix(name) for name in self.class_sets for kind in each]
        if experiment == "detection":
            names = names if self.runs_uiuc else []
            names += [f"{kind}_{name}" for name in self.box_sets for kind in ("curves", "samples")]
        names += [f"sweep_{key}" for key in self.swept(experiment)]
        return [self.results / "figures" / f"{name}.png" for name in names]

    def _main_tables(self, experiment: str) -> list[str]:
        tables = CONTENTS[experiment].tables
        if experiment == "detection":
            return [*tables * self.runs_uiuc, *(f"detection_{name}" for name in self.box_sets)]
        return [
            table.replace(USUAL_NAME, name)
            for table in tables
            for name in (self.class_sets if table.startswith(USUAL_NAME) else [USUAL_NAME])
        ]

    def shipped(self, name: str) -> Path:
        return PACKAGE / "hoc" / "data" / f"{name}.edgewise"

    def experiment_of(self, setting: str) -> str:
        return next(name for name, settings in SWEEPS.items() if setting in settings)

    def is_demo(self) -> bool:
        return any(str(self.dataset(role)).startswith("demo-") for role in self.sources)

    def uses_shipped(self) -> bool:
        """Users' own classes need no download to relearn exactly what the package ships."""
        library = self.config["library"]
        as_shipped = (library["images"], library["count"], library["long_side"])
        return not self.has_public_classes() and as_shipped == ("bsds500", 250, 300)

    def departures(self) -> dict[str, list[str]]:
        """For each data set and method of the papers, the config's keys that are not as theirs."""
        is_caltech = next(iter(self.class_sets.values())) == "caltech101"
        return departures(self.config) | {"caltech101": [] if is_caltech else [IMAGES_KEY]}

    def follows_paper(self, experiment: str) -> bool:
        """Whether a figure may show the paper's numbers beside ours."""
        changed = self.departures()
        if experiment == "faces":
            return not (changed["cbcl"] or changed["cof"])
        sizes = self.values("categorization.train_per_class")
        return 30 in sizes and not any(changed[n] for n in ("caltech101", "svm", "hog", "hoc"))

    def allows_evidence(self) -> bool:
        """Its designs are for the papers' data sets and methods."""
        classes = next(iter(self.class_sets.values()))
        return classes in DATASETS and bool(self.dataset("patches")) and self.tests_hoc_claims()

    def swept(self, experiment: str) -> list[str]:
        if experiment == "categorization" and not self.uses_hoc():
            return []
        return [key for key in SWEEPS.get(experiment, ()) if len(self.values(key)) > 1]

    def methods(self, experiment: str, change: Config | None = None) -> list[str]:
        """A paper's methods, each named by the settings that it depends on.

        Equal settings give equal names, which is how a sweep shares work with the main run.
        """
        values = [(change or {}).get(key, self.first(key)) for key in SWEEPS[experiment]]
        if experiment == "faces":
            return [f"haar-{values[0]}", "cof-{}-{}".format(*values)]
        hoc = "hoc-{}-{}-{}".format(*values)
        return ["hog", hoc, f"{hoc}+hog"]

    def variant(self, method: str, change: Config | None = None) -> str:
        """A method of categorization as its work files are named."""
        hoc = self.methods("categorization", change)[1]
        return "+".join(hoc if part == "hoc" else part for part in method.split("+"))

    def compared(self, change: Config | None = None) -> list[str]:
        return [self.variant(method, change) for method in self.values("categorization.methods")]

    def descriptors(self) -> list[str]:
        """Those whose stored rows the compared methods are made of."""
        sums = (method for method in self.compared() if not is_recipe(method))
        return list(dict.fromkeys(part for method in sums for part in method.split("+")))

    def uses_hoc(self) -> bool:
        return "hoc" in map(plain_name, self.descriptors())

    def split_runs(self, folder: Path, count: int, size: int) -> list[str]:
        """Runs "START-STOP" of up to `size` splits, a job each, that cover the first `count`.

        Runs made before, as `folder`/splits-START-STOP.*, are kept, so only new splits are run.
        The last may therefore reach past `count`.
        """
        made = (re.match(r"splits-(\d+)-(\d+)\.", n) for n in Records(self.results).listed(folder))
        stops = {int(found[1]): int(found[2]) for found in made if found}
        ends = [0]
        while ends[-1] < count:
            ends.append(stops.get(ends[-1], min(ends[-1] + size, count)))
        return [f"{start}-{stop}" for start, stop in pairwise(ends)]

    def archive_source(self, dataset: str) -> Config:
        given = self.config["archives"]
        if given and not dataset.startswith("demo-"):
            return {"archives": str(Path(given).expanduser()), "urls": ()}
        urls = self.config["mirrors"].get(dataset, DATASETS[dataset].urls)
        return {"archives": str(self.resources / "archives"), "urls": urls}

    def protocol(self) -> Config:
        return {
            "train_sizes": sorted(self.values("categorization.train_per_class")),
            "test_per_class": self.first("categorization.test_per_class"),
            "seed": self.config["seed"],
        }

    def descriptor_settings(self, variant: str) -> Config:
        """For a built-in descriptor; one that the config has no keys for keeps its defaults."""
        if plain_name(variant) == "hoc":
            return self.hoc_settings(variant)
        known = {"hog": self.config["hog"], "extended": self.given("extended", "long_side")}
        return known.get(variant, {})

    def hoc_settings(self, name: str) -> Config:
        *_, long_side, partitions = name.split("-")
        rings, sectors = map(int, partitions.split("x"))
        return {
            "long_side": int(long_side),
            "rings": rings,
            "sectors": sectors,
            "gate": self.first("hoc.gate"),
            "covariance_scale": self.first("hoc.covariance_scale"),
        }

    def boosting_settings(self, name: str) -> Config:
        if name == "extended":
            return self.given("extended", "copies", "rounds")
        features, candidates, *orientations = name.split("-")
        settings = {
            "features": features,
            "candidates": int(candidates),
            "rounds": max(self.values("faces.rounds")),
        }
        if orientations:
            settings |= {
                "orientations": int(orientations[0]),
                "gradient": self.first("faces.gradient"),
            }
        return settings

    def face_split(self, name: str) -> Config:
        if name == "official":
            return {"seed": self.config["seed"], "number": None}
        sizes = {key: self.config["faces"][key] for key in ("train_positives", "train_negatives")}
        return {"seed": self.config["seed"], "number": int(name), **sizes}


def figure_suffix(name: str) -> str:
    """What follows "accuracy" and "confusion" in the names of a data set's figures."""
    return "" if name == USUAL_NAME else f"_{name}"


def _named_sets(section: Config, key: str, name: str) -> dict[str, str]:
    """A section's `datasets`. Its single one joins them, unless that is only the default."""
    single, named = section[key], section["datasets"]
    return named if named and single in DATASETS else {name: single} | named
