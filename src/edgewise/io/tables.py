"""Write CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import TextIO

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def safe_cell(value: object) -> object:
    """Defuse what would run as a formula: `'` goes before text, and `./` before a path.

    Everything else, such as a class named -1, comes back unchanged.
    """
    if not isinstance(value, str | PurePath):
        return value
    text = str(value)
    if not _FORMULA.match(text) or _NUMBER.fullmatch(text):
        return text
    return f".{os.sep}{text}" if isinstance(value, PurePath) else f"'{text}"


def write_csv(file: TextIO, header: Sequence[object], rows: Iterable[Iterable[object]]) -> None:
    """Write each row as it comes. Pass paths as `Path`, so that they stay usable."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(safe_cell, header))
    writer.writerows(map(safe_cell, row) for row in rows)
