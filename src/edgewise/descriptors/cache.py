"""Remember what was computed from each image file, by its bytes and not by its name."""

import hashlib
import json
import logging
from pathlib import Path

import numpy as np

from edgewise.io import images
from edgewise.runtime.checked_files import read_checked, write_checked
from edgewise.runtime.fingerprint import code_digest
from edgewise.runtime.versions import library_versions


class ImageCache:
    """One file for each image. One that is damaged, or cannot be written, costs only time."""

    def __init__(self, root: Path, name: str, depends_on: object) -> None:
        """`depends_on` is all that decides a value besides the image: JSON values and arrays."""
        identity = [depends_on, code_digest(Path(images.__file__)), library_versions()]
        text = json.dumps(identity, sort_keys=True, default=_array_digest)
        self.folder = root / f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
        self._warned = False

    def get(self, key: str) -> bytes | None:
        return read_checked(f"{self.folder}/{key[:2]}", key)

    def put(self, key: str, value: bytes) -> None:
        try:
            write_checked(f"{self.folder}/{key[:2]}", key, value)
        except OSError as error:
            if not self._warned:
                self._warned = True
                logging.getLogger("edgewise").warning("Going on without caching: %s", error)


def key_of(content: bytes) -> str:
    """The key of the image file that has these bytes."""
    return hashlib.sha256(content).hexdigest()


def _array_digest(array: np.ndarray | np.generic) -> list[object]:
    return [str(array.dtype), array.shape, hashlib.sha256(array.tobytes()).hexdigest()]
