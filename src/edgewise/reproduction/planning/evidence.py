"""The designs of the target `evidence`: which jobs there are, and what each one runs."""

from collections.abc import Iterator
from typing import Any

from edgewise.reproduction.planning.plan import Plan

# Each changes one thing about COF. With Haar and COF, the first two cross the shape of the features
# with the channels that they lie on.
COF_VARIANTS: dict[str, dict[str, Any]] = {
    "intensity_pairs": {"orientations": 0},
    "haar_gradients": {"features": "haar_gradients"},
    "sums": {"features": "sums"},
    "differences": {"features": "differences"},
    "absolute": {"gradient": "absolute"},
}
SPLITS_PER_JOB = 5  # Starting a job costs a fifth of a split.


def face_jobs(plan: Plan) -> Iterator[str]:
    """Each job's name: PROTOCOL-FEATURES-FIRST-LAST, for the splits FIRST to LAST."""
    sizes = plan.config["evidence"]
    designs = [
        ("paper", ["haar", "cof"], sizes["splits"]),
        ("grouped", ["haar", "cof"], sizes["control_splits"]),
        ("official", ["haar", "cof"], sizes["repeats"]),
        ("paper", list(COF_VARIANTS), min(sizes["control_splits"], sizes["splits"])),
    ]
    for protocol, methods, count in designs:
        for features in methods:
            for first in range(0, count, SPLITS_PER_JOB):
                yield f"{protocol}-{features}-{first}-{min(first + SPLITS_PER_JOB, count) - 1}"


def face_job(plan: Plan, name: str) -> dict[str, Any]:
    """The arguments of `faces.run_splits` for one of `face_jobs`."""
    protocol, features, first, last = name.split("-")
    method = plan.methods("faces")[features != "haar"]
    settings = boosting_job(plan, method, protocol, f"{first}-{int(last) + 1}")
    settings["boosting"] |= COF_VARIANTS.get(features, {})
    return settings | {"features": features}


def boosting_job(plan: Plan, method: str, protocol: str, splits: str) -> dict[str, Any]:
    """The arguments of `faces.run_splits` for a method on the splits START-STOP."""
    faces = plan.config["faces"]
    sizes = [faces["train_positives"], faces["train_negatives"]]
    return {
        "protocol": protocol,
        "features": method.split("-")[0],
        "numbers": list(range(*map(int, splits.split("-")))),
        "boosting": plan.boosting_settings(method),
        "rounds": None if method == "extended" else sorted(plan.values("faces.rounds")),
        "seed": plan.config["seed"],
        "sizes": [] if protocol == "official" else sizes,
    }


def library_jobs(plan: Plan) -> list[str]:
    """Each job's name: LIBRARY-DRAW."""
    draws = [f"random-{draw}" for draw in range(plan.config["evidence"]["repeats"])]
    return ["learnt-0", *draws, "layer1-0", "training-0"]


def library_protocol(plan: Plan) -> dict[str, Any]:
    """The arguments of `library_controls.library_splits`."""
    return {
        "train_per_class": max(plan.values("categorization.train_per_class")),
        "test_per_class": plan.first("categorization.test_per_class"),
        "seed": plan.config["seed"],
        "count": plan.first("categorization.splits"),
    }


def linear_jobs(plan: Plan) -> range:
    """The first splits of the default run, so that each baseline pairs with its results."""
    return range(min(plan.config["evidence"]["repeats"], plan.first("categorization.splits")))
