"""Descriptors in formats that other programs read, written a row at a time."""

import io
import logging
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from edgewise.io.tables import write_csv

_NUMBER = "%.9g"  # Enough digits to give back the same float32.


class Described(NamedTuple):
    paths: list[Path]
    labels: list[str]
    width: int
    rows: Iterable[np.ndarray]


def write_npz(described: Described, path: Path) -> None:
    """The arrays `descriptors`, `paths` and `labels`. None needs pickle."""
    with path.open("wb") as file:
        np.savez(file, paths=list(map(str, described.paths)), labels=described.labels)
    header = {
        "descr": "<f4",
        "fortran_order": False,
        "shape": (len(described.paths), described.width),
    }
    with (
        zipfile.ZipFile(path, "a") as archive,
        archive.open("descriptors.npy", "w", force_zip64=True) as member,
    ):
        np.lib.format.write_array_header_1_0(member, header)
        member.writelines(row.astype("<f4").tobytes() for row in described.rows)


def write_table(described: Described, file: TextIO) -> None:
    """CSV with the columns path, label, v0, v1 and so on."""
    write_csv(file, ["path", "label", *(f"v{i}" for i in range(described.width))], [])
    numbers = f",{_NUMBER}" * described.width + "\n"
    for path, label, row in zip(described.paths, described.labels, described.rows, strict=True):
        # Only the text needs quoting, and one format string is far quicker for the numbers.
        text = io.StringIO()
        write_csv(text, [path, label], [])
        file.write(text.getvalue()[:-1] + numbers % tuple(row.tolist()))


def write_libsvm(described: Described, file: TextIO) -> None:
    """Sparse lines with indices from 1. Labels are numbered from 0 in sorted order."""
    numbers = {name: number for number, name in enumerate(sorted(set(described.labels)))}
    if len(numbers) > 1:
        legend = ", ".join(f"{number} '{name}'" for name, number in numbers.items())
        logging.getLogger("edgewise").info("Labels: %s.", legend)
    entries = np.array([f" {i + 1}:{_NUMBER}" for i in range(described.width)], object)
    for label, row in zip(described.labels, described.rows, strict=True):
        kept = row != 0
        kept[-1] = True  # Readers take the width from the largest index.
        file.write(f"{numbers[label]}{''.join(entries[kept]) % tuple(row[kept].tolist())}\n")
