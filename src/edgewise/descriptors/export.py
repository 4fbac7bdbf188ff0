"""Descriptors in formats that other programs read, written a row at a time."""

import io
import logging
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from edgewise.io.tables import write_csv

_NUMBER = "%.9g"  # Enough digits to give back the same float32.


class Described(NamedTuple):
    path: Path
    label: str
    values: np.ndarray


def write_npz(images: Iterable[Described], width: int, path: Path) -> None:
    """The arrays `descriptors`, `paths` and `labels`. None needs pickle."""
    paths, labels = [], []
    # The array's header states how many rows follow, which is known only at the end.
    with tempfile.TemporaryFile(dir=path.parent) as rows:
        for image in images:
            paths.append(str(image.path))
            labels.append(image.label)
            rows.write(image.values.astype("<f4").data)
        with path.open("wb") as file:
            np.savez(file, paths=paths, labels=labels)
        header = {"descr": "<f4", "fortran_order": False, "shape": (len(paths), width)}
        with (
            zipfile.ZipFile(path, "a") as archive,
            archive.open("descriptors.npy", "w", force_zip64=True) as member,
        ):
            np.lib.format.write_array_header_1_0(member, header)
            rows.seek(0)
            shutil.copyfileobj(rows, member)


def write_table(images: Iterable[Described], width: int, file: TextIO) -> None:
    """CSV with the columns path, label, v0, v1 and so on."""
    write_csv(file, ["path", "label", *(f"v{i}" for i in range(width))], [])
    numbers = f",{_NUMBER}" * width + "\n"
    for path, label, values in images:
        # Only the text needs quoting, and one format string is far quicker for the numbers.
        text = io.StringIO()
        write_csv(text, [path, label], [])
        file.write(text.getvalue()[:-1] + numbers % tuple(values.tolist()))


def write_libsvm(
    images: Iterable[Described], width: int, file: TextIO, classes: Sequence[str]
) -> None:
    """Sparse lines with indices from 1. A label is its place in `classes`."""
    numbers = {name: number for number, name in enumerate(classes)}
    if len(numbers) > 1:
        legend = ", ".join(f"{number} '{name}'" for name, number in numbers.items())
        logging.getLogger("edgewise").info("Labels: %s.", legend)
    entries = np.array([f" {i + 1}:{_NUMBER}" for i in range(width)], object)
    for _, label, values in images:
        kept = values != 0
        kept[-1] = True  # Readers take the width from the largest index.
        file.write(f"{numbers[label]}{''.join(entries[kept]) % tuple(values[kept].tolist())}\n")
