"""Older patch classifier files."""

from typing import Any


def from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had no intensity scale, and read each deep patch by its bit depth."""
    return state | {"scale": {"black": 0.0, "white": None}}
