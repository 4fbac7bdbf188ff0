"""The figures that the two papers print. Ours are compared with them, never taken from them."""

from collections.abc import Mapping
from typing import Any

# How many splits each paper's figures are the mean of.
SPLITS = {"HoC": 10, "COF": 5}
CALTECH_SIZES = (5, 10, 15, 20, 25, 30)
CBCL_ROUNDS = (50, 100, 200)

# Percent, at 30 training images a class with the RBF-chi2 kernel.
CALTECH_ACCURACY = {"hog": 53.4, "hoc": 57.2, "hoc+hog": 63.9}

# Percent, by rate, features and rounds.
CBCL_ERRORS = {
    "fp_at_tp99": {
        "haar": {50: 23.39, 100: 17.32, 200: 12.32},
        "cof": {50: 19.47, 100: 12.93, 200: 7.35},
    },
    "fn_at_tn99": {
        "haar": {50: 9.90, 100: 6.84, 200: 4.83},
        "cof": {50: 10.61, 100: 6.36, 200: 4.00},
    },
}

NAMES = {
    "hog": "HOG",
    "hoc": "HoC",
    "hoc+hog": "HoC+HOG",
    "haar": "Haar",
    "cof": "COF",
    "extended": "Extended",
    "linear": "linear",
    "rbf-chi2": "RBF-χ²",
    "fp_at_tp99": "FP % at TP 99%",
    "fn_at_tn99": "FN % at TN 99%",
    "auc": "AUC",
    "intensity_pairs": "Free pairs on intensity alone",
    "haar_gradients": "Haar on COF's channels",
    "sums": "Sums alone",
    "differences": "Differences alone",
    "absolute": "Absolute cosine",
}

# The settings under which a data set or method is the paper's. Where a paper is silent, our default
# stands in for it.
IMAGES_KEY = "categorization.images"
_SETTINGS: dict[str, dict[str, Any]] = {
    "caltech101": {IMAGES_KEY: "caltech101"},
    "svm": {"categorization.test_per_class": 15, "categorization.C": 10},
    "hog": {"hog.side": 64},
    "hoc": {
        "library.images": "bsds500",
        "library.count": 250,
        "library.size": 77,
        "library.long_side": 300,
        "hoc.long_side": 300,
        "hoc.partitions": "2x6",
        "hoc.gate": 0.1,
        "hoc.covariance_scale": 0.25,
    },
    "cbcl": {"faces.patches": "cbcl"},
    "haar": {
        "faces.train_positives": 2000,
        "faces.train_negatives": 5000,
        "faces.candidates": 10000,
    },
    "channels": {"faces.orientations": 2},
}
_SETTINGS["cof"] = _SETTINGS["haar"] | _SETTINGS["channels"] | {"faces.gradient": "printed"}


def departures(config: Mapping[str, Any]) -> dict[str, list[str]]:
    """For each data set and method, the keys of the config that are not the paper's."""

    def differs(key: str, value: Any) -> bool:
        section, name = key.split(".")
        given = config[section][name]
        if isinstance(given, list) and name != "C":  # A sweep's first value gives the main results.
            given = given[0]
        return given not in (value, [value])

    return {
        name: [key for key, value in settings.items() if differs(key, value)]
        for name, settings in _SETTINGS.items()
    }
