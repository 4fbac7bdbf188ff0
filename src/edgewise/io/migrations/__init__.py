"""Bring the state of an older file up to today's format. Loaders know today's format alone.

Each kind of file that has changed has a module here, with a function for each step. A step works
on plain values and arrays, and never changes once released.
"""

from collections.abc import Callable
from typing import Any

from edgewise.io.migrations import classifier, detector, patch_classifier

FORMAT_VERSION = 2

State = dict[str, Any]

# By kind, and the version that the step starts from.
_STEPS: dict[tuple[str, int], Callable[[State], State]] = {
    ("classifier", 1): classifier.from_version_1,
    ("detector", 1): detector.from_version_1,
    ("patch classifier", 1): patch_classifier.from_version_1,
}


def migrated(state: State, kind: str, version: int) -> State:
    for older in range(version, FORMAT_VERSION):
        if step := _STEPS.get((kind, older)):
            state = step(state)
    return state
