"""From the config to the things that jobs are named after: sources, variants and sweeps."""

from pathlib import Path
from typing import Any

from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.planning.schema import Config
from edgewise.reproduction.report.contents import CONTENTS
from edgewise.runtime.fingerprint import PACKAGE

# The settings that take a list of values, by experiment, in the order of a variant's name.
SWEEPS = {
    "categorization": ("library.size", "hoc.long_side", "hoc.partitions"),
    "faces": ("faces.candidates", "faces.orientations"),
}

# What the papers fix. With any of these changed, a run is no test of their claims.
_PROTOCOLS = {
    "categorization": {
        "library.size": 77,
        "hoc.gate": 0.1,
        "hoc.covariance_scale": 0.25,
        "hog.side": 64,
        "categorization.images": "caltech101",
        "categorization.test_per_class": 15,
    },
    "faces": {
        "faces.patches": "cbcl",
        "faces.train_positives": 2000,
        "faces.train_negatives": 5000,
        "faces.candidates": 10000,
        "faces.orientations": 2,
    },
}


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.resources = Path(config["resources"]).expanduser()
        self.results = Path(config["results"]).expanduser()
        patches = config["faces"]["patches"]
        self.sources: dict[str, str] = {
            "general": config["library"]["images"],
            "classes": config["categorization"]["images"],
            "vehicles": config["detection"]["data"],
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
        roles = {"categorization": "classes", "faces": "patches"}
        return [name for name, role in roles.items() if not self.dataset(role)] or list(roles)

    def reported(self, targets: set[str]) -> list[str]:
        """The report is one page for a results folder, so it keeps what was run there before."""
        asked = targets & {"extended", "detection", "evidence"}
        if not asked or targets & {"all", "default"}:
            asked |= set(self.experiments())
        if self.config["experiments"] == "auto":
            asked |= {name for name in CONTENTS if self.tables(name)[0].exists()}
        if "evidence" in asked:
            asked |= {"categorization", "faces"}
        return [name for name in CONTENTS if name in asked]

    def tables(self, experiment: str) -> list[Path]:
        names = [*CONTENTS[experiment].tables, *(f"sweep_{key}" for key in self.swept(experiment))]
        return [self.results / "tables" / f"{name}.csv" for name in names]

    def figures(self, experiment: str) -> list[Path]:
        names = [*CONTENTS[experiment].figures, *(f"sweep_{key}" for key in self.swept(experiment))]
        return [self.results / "figures" / f"{name}.png" for name in names]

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
        return not self.dataset("classes") and as_shipped == ("bsds500", 250, 300)

    def follows_paper(self, experiment: str) -> bool:
        size, most = {
            "categorization": ("categorization.train_per_class", 30),
            "faces": ("faces.rounds", 200),
        }[experiment]
        return (
            all(self.first(key) == value for key, value in _PROTOCOLS[experiment].items())
            and max(self.values(size)) == most
            and self.config[experiment]["splits"] > 1
        )

    def swept(self, experiment: str) -> list[str]:
        return [key for key in SWEEPS.get(experiment, ()) if len(self.values(key)) > 1]

    def methods(self, experiment: str, change: Config | None = None) -> list[str]:
        """The methods compared, each named by the settings that it depends on.

        Equal settings give equal names, which is how a sweep shares work with the main run.
        """
        values = [(change or {}).get(key, self.first(key)) for key in SWEEPS[experiment]]
        if experiment == "faces":
            return [f"haar-{values[0]}", "cof-{}-{}".format(*values)]
        hoc = "hoc-{}-{}-{}".format(*values)
        return ["hog", hoc, f"{hoc}+hog"]

    def archive_source(self, dataset: str) -> Config:
        given = self.config["archives"]
        if given and not dataset.startswith("demo-"):
            return {"archives": Path(given).expanduser(), "urls": ()}
        urls = self.config["mirrors"].get(dataset, DATASETS[dataset].urls)
        return {"archives": self.resources / "archives", "urls": urls}

    def kernels(self, method: str) -> list[str]:
        return ["linear"] if method == "extended" else ["linear", "rbf-chi2"]

    def categorization_settings(self, method: str) -> Config:
        return {
            "name": "+".join(part.split("-")[0] for part in method.split("+")),
            "train_sizes": sorted(self.values("categorization.train_per_class")),
            "test_per_class": self.first("categorization.test_per_class"),
            "costs": sorted(self.values("categorization.C")),
            "seed": self.config["seed"],
        }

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

    def face_splits(self) -> list[str]:
        """The paper's random splits by number and, if the data set has one, its own."""
        numbers = [str(number) for number in range(self.first("faces.splits"))]
        return [*numbers, "official"] if self.dataset("patches") else numbers

    def face_split(self, name: str) -> Config:
        if name == "official":
            return {"seed": self.config["seed"], "number": None}
        sizes = {key: self.config["faces"][key] for key in ("train_positives", "train_negatives")}
        return {"seed": self.config["seed"], "number": int(name), **sizes}
