"""Write files so that a crash leaves the old content or the new, never a part."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edgewise.errors import InputError

StrPath = str | os.PathLike[str]


def check_writable(path: StrPath, overwrite: bool) -> None:
    """Refuse an output that could not, or must not, be written. Call it before long work."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file to write.")
    if path.exists() and not overwrite:
        raise InputError(
            f"{path} exists. Choose another name, or pass --overwrite (overwrite=True)."
        )
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a device or a pipe; name a file to write.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write {path}: {folder} is not a folder that you may write to.")


@contextmanager
def atomic_path(path: StrPath, overwrite: bool = True) -> Iterator[Path]:
    """Yield a hidden sibling with the same suffix, which becomes `path` if the block succeeds."""
    path = Path(path)
    check_writable(path, overwrite)
    name = f".partial-{uuid.uuid4().hex}{path.suffix}"
    if path.is_symlink():  # Replace what it points to, as writing in place would.
        path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(name)
    try:
        yield partial
        check_writable(path, overwrite)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
