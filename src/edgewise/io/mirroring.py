"""Place an output for each input in another folder, and refuse those that would lose a file."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from edgewise.errors import InputError
from edgewise.io.files import check_writable


def relative_paths(inputs: Sequence[Path]) -> tuple[Path, dict[Path, Path]]:
    """The folder that holds all the inputs, and each one's path in it. Namesakes stay apart."""
    places = {path: path.parent.resolve() / path.name for path in inputs}
    root = Path(os.path.commonpath([place.parent for place in places.values()]))
    return root, {path: place.relative_to(root) for path, place in places.items()}


def mirrored(
    inputs: Sequence[Path], folder: Path, rename: Callable[[Path], Path], overwrite: bool
) -> dict[Path, Path]:
    """Each input's output below `folder`. Even `overwrite` never replaces an input."""
    identities = {_identity(path) for path in inputs if path.exists()}
    outputs = {}
    sources: dict[Path, Path] = {}
    for path, relative in relative_paths(inputs)[1].items():
        output = outputs[path] = rename(folder / relative)
        if output.exists() and _identity(output) in identities:
            raise InputError(f"This would replace the input {output}. Choose another folder.")
        if sources.setdefault(output, relative) != relative:
            raise InputError(f"{sources[output]} and {relative} would both be written as {output}.")
        check_writable(output, overwrite)
    return outputs


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
