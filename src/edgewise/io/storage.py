"""The one file format for everything users store: a zip of JSON and NumPy arrays, no pickle."""

import json
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from edgewise.errors import InputError
from edgewise.io.files import StrPath, atomic_path
from edgewise.io.migrations import FORMAT_VERSION, migrated

State = dict[str, Any]
"""Nested dicts and lists of JSON values and NumPy arrays."""
Loaded = TypeVar("Loaded")


def save(path: StrPath, kind: str, state: State, overwrite: bool = False) -> None:
    """Store `state` as a file of this kind: "library", "classifier", "detector" and so on."""
    arrays: dict[str, Any] = {}

    def set_aside(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"$array": name}

    header = {"format": "edgewise", "version": FORMAT_VERSION, "kind": kind, "state": state}
    text = json.dumps(header, default=set_aside)
    with atomic_path(path, overwrite) as partial, partial.open("w+b") as file:
        np.savez(file, **arrays)
        with zipfile.ZipFile(file, "a") as archive:
            archive.writestr(zipfile.ZipInfo("edgewise.json"), text)
        file.flush()
        os.fsync(file.fileno())  # Or a power cut could leave the new name on no content.


def kind_of(path: StrPath) -> str:
    """What a stored file holds, without reading its arrays."""
    with _opened(path) as (_, header):
        return header["kind"]


def load(path: StrPath, kind: str) -> State:
    """The state of a stored file, which must be of this kind, in today's format."""
    with _opened(path) as (archive, header):
        if header["kind"] != kind:
            raise InputError(f"{path} holds a {header['kind']}, not a {kind}.")
        text = archive.read("edgewise.json")
        state = json.loads(text, object_hook=lambda node: _with_array(archive, node))["state"]
        return migrated(state, kind, header["version"])


def restore(path: StrPath, kind: str, from_state: Callable[[State], Loaded]) -> Loaded:
    """What `from_state` builds from a stored file. If it raises, the file is called damaged."""
    state = load(path, kind)
    try:
        return from_state(state)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged. {error}") from error


def checked_array(
    value: Any,
    name: str,
    shape: tuple[int | None, ...],
    kinds: str = "f",
    within: tuple[float, float] = (-np.inf, np.inf),
) -> np.ndarray:
    """`value`, if it is an array of finite numbers of this shape and one of these dtype kinds.

    None stands for any length, and `within` is inclusive. Kernels check no bounds, so whatever
    they take from a file passes through here.
    """
    if not (
        isinstance(value, np.ndarray)
        and value.dtype.kind in kinds
        and value.dtype.isnative
        and value.ndim == len(shape)
        and all(wanted in (None, found) for wanted, found in zip(shape, value.shape, strict=True))
    ):
        raise InputError(f"The array of {name} is malformed: it has the wrong shape or type.")
    low, high = (float(value.min()), float(value.max())) if value.size else (0, 0)
    if value.size and not (np.isfinite(low + high) and within[0] <= low and high <= within[1]):
        raise InputError(f"The array of {name} is malformed: it has values out of range.")
    return value


@contextmanager
def _opened(path: StrPath) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            try:
                with zipfile.ZipFile(file) as archive:
                    header = json.loads(archive.read("edgewise.json"))
                    if header["version"] > FORMAT_VERSION:
                        raise InputError(
                            f"{path} has format version {header['version']}, and this edgewise "
                            f"reads up to {FORMAT_VERSION}. Upgrade edgewise to open it."
                        )
                    yield archive, header
            except (InputError, MemoryError):
                raise
            except Exception as error:  # One changed byte can raise almost any type.
                raise InputError(f"{path} is cut off, damaged or not an edgewise file.") from error
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error


def _with_array(archive: zipfile.ZipFile, node: dict[str, Any]) -> Any:
    if set(node) != {"$array"}:
        return node
    with archive.open(f"{node['$array']}.npy") as file:
        return np.lib.format.read_array(file, allow_pickle=False)
