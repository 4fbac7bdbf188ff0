"""Older classifier files."""

from typing import Any


def from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    return state
