"""Older classifier files."""

from typing import Any

import numpy as np

_SKETCH_SIZE = 754  # In version 2. A sketch starts with its image's digest, high byte first.


def from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    """Version 1 read images by their bit depth, and kept only digests of its training images."""
    digests = state["digests"].astype(">u8").view(np.uint8).reshape(-1, 8)
    return {key: value for key, value in state.items() if key != "digests"} | {
        "scale": {"black": 0.0, "white": None},
        "sketches": np.pad(digests, [(0, 0), (0, _SKETCH_SIZE - 8)]),
        "familiarity": None,
        "groups": None,
        "interval": None,
        "shares": [],
        "views": [],
    }
