"""Parse a table of boxes as a program or a spreadsheet saves it: CSV with a header."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from edgewise.errors import InputError
from edgewise.io.boxes.formats import Box, Entry, number, read_text

# Headers are compared in lower case, without punctuation or a unit of pixels.
_SPELLINGS = {
    "path": "path filepath imagepath filename file imagename imagefile image img",
    "label": "label labelname class classname category",
    "x": "x left xmin x1 bboxx",
    "y": "y top ymin y1 bboxy",
    "width": "bboxwidth width w",
    "height": "bboxheight height h",
    "right": "right xmax x2",
    "bottom": "bottom ymax y2",
}
_CORNERS, _SIDES = ("x", "y", "right", "bottom"), ("x", "y", "width", "height")
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30  # lines: room for titles and notes
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{,2}([.,])\d{3}")
_DECIMALS = re.compile(r"[+-]?\d*([.,])\d+")


def read_table(file: Path) -> Iterator[Entry]:
    """A row is a box or, with only a path, an image without objects. Yields none if no header."""
    lines = io.StringIO(read_text(file)).readlines()
    for start, line in enumerate(lines[:_HEADER_WITHIN]):
        for delimiter in _DELIMITERS:
            where, header = next(_rows(file, [line[:10_000]], start, delimiter), ("", []))
            if columns := _columns(header, where):
                rows = [
                    row for row in _rows(file, lines[start:], start, delimiter) if row[1] != header
                ]
                yield from _entries(file, rows, columns, header, delimiter)
                return


def _rows(
    file: Path, lines: list[str], skipped: int, delimiter: str
) -> Iterator[tuple[str, list[str]]]:
    """Each row that is not empty, with its place in the file."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=len(lines) > 1)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield f"{file}, line {skipped + reader.line_num}", cells
    except csv.Error as error:
        raise InputError(f"{file} is not valid CSV ({error}). Is a quote left open?") from error


def _columns(header: list[str], where: str) -> dict[str, int]:
    """Each known column's position, or nothing if this is not a header."""
    names = [re.sub(r"[\W_]|\b(px|pixels)\b", "", name.lower()) for name in header]
    columns = {}
    for column, spellings in _SPELLINGS.items():
        if name := next((name for name in spellings.split() if name in names), None):
            if names.count(name) > 1:
                raise InputError(f"{where}: two columns are called '{name}'.")
            columns[column] = names.index(name)
    complete = any({"path", *needed} <= columns.keys() for needed in (_CORNERS, _SIDES))
    return columns if complete else {}


def _entries(
    file: Path,
    rows: list[tuple[str, list[str]]],
    columns: dict[str, int],
    header: list[str],
    delimiter: str,
) -> Iterator[Entry]:
    # Beside corners, a width and a height are usually the image's, so the corners decide.
    needed = _CORNERS if set(_CORNERS) <= columns.keys() else _SIDES
    table = [{name: "".join(row[at : at + 1]) for name, at in columns.items()} for _, row in rows]
    marks = {
        found[1]
        for cells in table
        for name in needed
        if (found := _DECIMALS.fullmatch(cells[name]))
        and not _THOUSANDS_OR_DECIMALS.fullmatch(cells[name])
    } or ({"."} if delimiter != ";" else set())
    for (where, row), cells in zip(rows, table, strict=True):
        if any(row[len(header) :]):
            raise InputError(
                f"{where}: the row has more cells than the header. "
                f"Put quotes around any value that holds {delimiter!r}."
            )
        if not cells["path"]:
            raise InputError(f"{where}: the image's path is missing.")
        entry = Entry(file, where, cells["path"])
        if any(cells[name] for name in needed):
            x, y, a, b = (
                _number(cells[name], marks, f"{where}, {header[columns[name]]}") for name in needed
            )
            sides = (a - x, b - y) if needed is _CORNERS else (a, b)
            entry.boxes.append(Box(x, y, *sides, cells.get("label", "")))
        yield entry


def _number(text: str, decimal_marks: set[str], where: str) -> float:
    """`decimal_marks` are those that other cells of the table use beyond doubt."""
    if (unclear := _THOUSANDS_OR_DECIMALS.fullmatch(text)) and decimal_marks != {unclear[1]}:
        raise InputError(
            f"{where}: {text!r} may have decimals or a thousands separator. "
            "Save the numbers without separators, and with other than three decimals."
        )
    return number(text.replace(",", ".") if _DECIMALS.fullmatch(text) else text, where)
