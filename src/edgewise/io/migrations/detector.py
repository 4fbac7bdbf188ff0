"""Older detector files."""

from typing import Any


def from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    """A grey cascade of one class, with no second look, whose own scores are the result."""
    settings = state["ensemble"]["settings"]
    if (settings["orientations"], settings["cell"]) != (6, state["window"]["cell"]):
        raise ValueError("No release wrote a detector with these channels.")
    cascade = {
        "trees": state["ensemble"]["trees"],
        "window": state["window"],
        "floors": state["floors"],
    }
    return {
        "mirror": state["mirror"],
        "rounds": settings["rounds"],
        "random_state": state["random_state"],
        "model": {
            "colour": False,
            "cascade": cascade,
            "scale_step": 2 ** (1 / 4),
            "suppression": {"overlap": 2.0, "cover": 0.5, "voting": 0.65, "temperature": 2.0},
            "refinement": None,
        },
        "names": [""],
        "scale": {"black": 0.0, "white": None},
        "threshold": state["threshold"],
        "min_size": state["min_size"],
        "width_ratios": [1.0, 1.0],
        "held_out_precision": [],
        "mean_objects": state["mean_object"][None],
        "sketches": None,
    }
