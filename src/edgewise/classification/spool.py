"""Rows kept at a byte a value: in memory while they are few, then in a temporary file."""

import shutil
import tempfile
from pathlib import Path
from typing import IO

import numpy as np

from edgewise.errors import InputError

MAX_IN_MEMORY = 2**29


def spool_file(size: int) -> IO[bytes]:
    """A nameless file with room for `size` bytes. It vanishes however the process ends."""
    if size <= MAX_IN_MEMORY:
        return tempfile.SpooledTemporaryFile()
    folder = tempfile.gettempdir()
    if folder == "/tmp" and Path("/var/tmp").is_dir():  # /tmp is often held in memory.
        folder = "/var/tmp"
    if (free := shutil.disk_usage(folder).free) < size:
        raise InputError(
            f"Training on this many images needs {size / 1e9:.1f} GB of temporary space, and "
            f"{folder} has {free / 1e9:.1f} GB. Set TMPDIR to a larger disk."
        )
    return tempfile.TemporaryFile(dir=folder)


class Spool:
    """Stores signed square roots, so that small values keep their precision beside large ones."""

    def __init__(self, file: IO[bytes], width: int) -> None:
        self._file, self._width = file, width
        self._steps: list[float] = []

    def append(self, rows: np.ndarray) -> None:
        """Add rows, all before the first `read`."""
        codes = np.sqrt(np.abs(rows))
        steps = np.maximum(codes.max(axis=1, keepdims=True), 1e-12) / 127
        codes /= steps
        self._file.write(
            np.rint(np.copysign(codes, rows, out=codes), out=codes).astype(np.int8).data
        )
        self._steps += steps.ravel().tolist()

    def read(self, numbers: np.ndarray) -> np.ndarray:
        rows = np.empty((len(numbers), self._width), np.float32)
        for row, number in zip(rows, numbers.tolist(), strict=True):
            self._file.seek(number * self._width)
            codes = np.frombuffer(self._file.read(self._width), np.int8)
            np.multiply(np.abs(codes), np.float32(self._steps[number] ** 2), out=row)
            row *= codes
        return rows
