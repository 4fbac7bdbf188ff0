"""Parse a table of boxes or of classes, as a program or a spreadsheet saves it."""

import csv
import io
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from edgewise.errors import InputError
from edgewise.io.boxes.entries import Entry, enclosing, number, read_text, sized
from edgewise.io.boxes.json_formats import read_records
from edgewise.io.listing import has_picture_suffix

Row = tuple[str, list[str]]
"""A row's place in the file, and its cells."""

# Headers are compared in lower case, without punctuation or a unit of pixels.
_SPELLINGS = {
    "path": "path filepath imagepath filename file imagename imagefile image img imageid",
    "label": "label labelname class classname category celltype",
    "x": "x left xmin x1 bboxx",
    "y": "y top ymin y1 bboxy",
    "width": "bboxwidth width w",
    "height": "bboxheight height h",
    "right": "right xmax x2",
    "bottom": "bottom ymax y2",
    "image_width": "imagewidth imgwidth",
    "image_height": "imageheight imgheight",
    "score": "score",
    "split": "split subset",
    "annotation_id": "annotationid",
}
_CORNERS, _SIDES = ("x", "y", "right", "bottom"), ("x", "y", "width", "height")
_RETINANET = ["path", "x1", "y1", "x2", "y2", "class"]
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30  # lines: room for titles and notes
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{,2}([.,])\d{3}")
_DECIMALS = re.compile(r"[+-]?\d*([.,])\d+")


def read_table(file: Path, alone: bool) -> list[Entry]:
    """The entries of a table under a header that we know; otherwise none.

    Classes with scores are predictions, and count only if the user named this file `alone`.
    """
    lines = io.StringIO(read_text(file)).readlines()
    for start, line in enumerate(lines[:_HEADER_WITHIN]):
        for delimiter in _DELIMITERS:
            where, header = next(_rows(file, [line[:100_000]], start, delimiter), ("", []))
            # Roboflow's RetinaNet export has no header.
            if (
                file.name == "_annotations.csv"
                and len(header) == 6
                and has_picture_suffix(header[0])
            ):
                rows = list(_rows(file, lines[start:], start, delimiter))
                return list(_boxes(file, rows, _columns(_RETINANET, where), _RETINANET, delimiter))
            columns = _columns(header, where)
            if "score" in columns and "x" not in columns and not alone:
                continue
            if "path" in columns and len(list(filter(None, header))) > 1:
                rows = [r for r in _rows(file, lines[start:], start, delimiter) if r[1] != header]
                if entries := _entries(file, rows, columns, header, delimiter):
                    return entries
    return []


def _entries(
    file: Path, rows: list[Row], columns: dict[str, int], header: list[str], delimiter: str
) -> list[Entry]:
    if any(set(needed) <= columns.keys() for needed in (_CORNERS, _SIDES)):
        return list(_boxes(file, rows, columns, header, delimiter))
    if "annotation_id" in columns:
        return read_records(file, [_studio_record(row, header) for row in rows])[1]
    if file.name == "_classes.csv" or ("label" not in columns and _are_ticks(rows, columns)):
        return list(_ticked(file, rows, columns, header))
    if "label" in columns and columns.keys().isdisjoint({"x", "y"}):
        return list(_classes(file, rows, columns, header, delimiter))
    return []


def _rows(file: Path, lines: list[str], skipped: int, delimiter: str) -> Iterator[Row]:
    """Each row that is not empty."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=len(lines) > 1)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield f"{file}, line {skipped + reader.line_num}", cells
    except csv.Error as error:
        raise InputError(f"{file} is not valid CSV ({error}). Is a quote left open?") from error


def _columns(header: list[str], where: str) -> dict[str, int]:
    """Each known column's position."""
    names = [re.sub(r"[\W_]|\b(px|pixels)\b", "", name.lower()) for name in header]
    columns = {}
    for column, spellings in _SPELLINGS.items():
        if name := next((name for name in spellings.split() if name in names), None):
            if names.count(name) > 1:
                raise InputError(f"{where}: two columns are called '{name}'.")
            columns[column] = names.index(name)
    return columns


def _cells(row: list[str], columns: dict[str, int]) -> dict[str, str]:
    return {name: "".join(row[at : at + 1]) for name, at in columns.items()}


def _entry(file: Path, row: Row, cells: dict[str, str], header: list[str], delimiter: str) -> Entry:
    entry = Entry(file, row[0], cells["path"], subset=cells.get("split", ""))
    if any(row[1][len(header) :]):
        entry.faults.append(
            f"{entry.where}: the row has more cells than the header. "
            f"Put quotes around any value that holds {delimiter!r}."
        )
    elif not entry.image:
        entry.faults.append(f"{entry.where}: the image's path is missing.")
    return entry


def _label(cells: dict[str, str]) -> str:
    """Without the quote that keeps a spreadsheet from running it as a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", cells.get("label", ""))


def _boxes(
    file: Path, rows: list[Row], columns: dict[str, int], header: list[str], delimiter: str
) -> Iterator[Entry]:
    """A row is a box or, with only a path, an image without objects."""
    needed = _CORNERS if set(_CORNERS) <= columns.keys() else _SIDES
    table = [_cells(row, columns) for _, row in rows]
    marks = {
        found[1]
        for cells in table
        for name in needed
        if (found := _DECIMALS.fullmatch(cells[name]))
        and not _THOUSANDS_OR_DECIMALS.fullmatch(cells[name])
    } or ({"."} if delimiter != ";" else set())

    def numbers(cells: dict[str, str], names: tuple[str, ...], where: str) -> list[float]:
        return [_number(cells[n], marks, f"{where}, {header[columns[n]]}") for n in names]

    for row, cells in zip(rows, table, strict=True):
        entry = _entry(file, row, cells, header, delimiter)
        where, sides = entry.where, [0.0, 0.0]
        with entry.noting_faults():
            if any(cells[name] for name in needed) and not entry.faults:
                values = numbers(cells, needed, where)
                if needed is _CORNERS:
                    entry.boxes.append(enclosing([values[:2], values[2:]], where, _label(cells)))
                else:
                    entry.boxes.append(sized(values, where, _label(cells)))
            if cells.get("image_width") and cells.get("image_height"):
                sides = numbers(cells, ("image_width", "image_height"), where)
            elif needed is _CORNERS and cells.get("width") and cells.get("height"):
                sides = numbers(cells, ("width", "height"), where)
                # Beside corners these are usually the image's, but some tables repeat the box's.
                if any(math.dist((b.width, b.height), sides) < 2 for b in entry.boxes):
                    sides = [0, 0]
            entry.size = sides[0], sides[1]
        yield entry


def _number(text: str, decimal_marks: set[str], where: str) -> float:
    """`decimal_marks` are those that other cells of the table use beyond doubt."""
    if (unclear := _THOUSANDS_OR_DECIMALS.fullmatch(text)) and decimal_marks != {unclear[1]}:
        raise InputError(
            f"{where}: {text!r} may have decimals or a thousands separator. "
            "Save the numbers without separators, and with other than three decimals."
        )
    return number(text.replace(",", ".") if _DECIMALS.fullmatch(text) else text, where)


def _classes(
    file: Path, rows: list[Row], columns: dict[str, int], header: list[str], delimiter: str
) -> Iterator[Entry]:
    for row in rows:
        entry = _entry(file, row, cells := _cells(row[1], columns), header, delimiter)
        entry.tags = [_label(cells)] if cells["label"] else []
        yield entry


def _tick(cell: str) -> bool | None:
    try:
        return {0.0: False, 1.0: True}.get(float(cell.replace(",", ".") or 0))
    except ValueError:
        return {"false": False, "true": True}.get(cell.lower())


def _are_ticks(rows: list[Row], columns: dict[str, int]) -> bool:
    others = ([c for at, c in enumerate(row) if at != columns["path"]] for _, row in rows)
    return all(len(cells) > 1 and None not in map(_tick, cells) for cells in others)


def _ticked(
    file: Path, rows: list[Row], columns: dict[str, int], header: list[str]
) -> Iterator[Entry]:
    """Roboflow's _classes.csv has a column for each class, with a 1 for the pictures in it."""
    classes = {
        name: at
        for at, name in enumerate(header)
        if name not in ("", "Unlabeled", header[columns["path"]])
        and any(_tick(cell) for _, row in rows for cell in row[at : at + 1])
    }
    for row in rows:
        entry = _entry(file, row, _cells(row[1], {"path": columns["path"]}), header, ",")
        for name, cell in _cells(row[1], classes).items():
            if (tick := _tick(cell)) is None:
                entry.faults.append(f"{entry.where}, {name}: expected 0 or 1, not {cell!r}.")
            entry.tags += [name] if tick else []
        yield entry


def _studio_record(row: Row, header: list[str]) -> dict[str, Any]:
    """Label Studio puts a task's regions in one cell, as JSON."""
    try:
        values = [
            json.loads(cell) if cell.startswith(("[{", '{"', "[]")) else cell for cell in row[1]
        ]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{row[0]}: a cell is not valid JSON ({error}).") from error
    return {re.sub(r"\W", "_", name.lower()): v for name, v in zip(header, values, strict=False)}
