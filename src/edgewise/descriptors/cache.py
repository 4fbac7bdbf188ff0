"""Remember what was computed from each image file, by its bytes and not by its name."""

import hashlib
import inspect
import json
import logging
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from edgewise.io.files import atomic_path
from edgewise.io.images import decode_image
from edgewise.runtime.fingerprint import code_digest
from edgewise.runtime.versions import library_versions


class ImageCache:
    """One file for each image: a checksum, then the value.

    Entries appear by an atomic rename and never change, so jobs and machines need no lock.
    """

    def __init__(self, root: Path, name: str, depends_on: object) -> None:
        """`depends_on` is all that decides a value besides the image: JSON values and arrays."""
        identity = [depends_on, code_digest(Path(__file__)), library_versions()]
        text = json.dumps(identity, sort_keys=True, default=_array_digest)
        self.folder = root / f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
        self.computed = 0

    def get(self, image: bytes, compute: Callable[[], bytes]) -> bytes:
        key = hashlib.sha256(image).hexdigest()
        entry = self.folder / key[:2] / key
        with suppress(OSError):
            stored = entry.read_bytes()
            if stored[:4] == _checksum(key, stored[4:]):
                return stored[4:]
        value = compute()
        self.computed += 1
        with atomic_path(entry) as partial:
            partial.write_bytes(_checksum(key, value) + value)
        return value


def describe_files(
    paths: Sequence[Path], descriptor: Any, cache_root: Path, dtype: type = np.float32
) -> np.ndarray:
    """A row for each file. Only images that this very descriptor has not seen are described."""
    kind = type(descriptor)
    code = code_digest(Path(inspect.getfile(kind)))
    cache = ImageCache(cache_root, kind.__name__, [descriptor.to_state(), code, dtype.__name__])

    def row_of(path: Path) -> np.ndarray:
        content = path.read_bytes()

        def describe() -> bytes:
            image = decode_image(content, path, descriptor.colour, descriptor.decode_side)
            return descriptor.describe(image).astype(dtype).tobytes()

        return np.frombuffer(cache.get(content, describe), dtype)

    rows: np.ndarray = np.empty((len(paths), descriptor.size), dtype)
    for number, path in enumerate(paths):
        rows[number] = row_of(path)
    logging.getLogger("edgewise").info(
        "Described %d of %d images; the rest were cached.", cache.computed, len(paths)
    )
    return rows


def _checksum(key: str, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(key.encode())).to_bytes(4, "little")


def _array_digest(array: np.ndarray) -> list[object]:
    return [str(array.dtype), array.shape, hashlib.sha256(array.tobytes()).hexdigest()]
