"""What every format is parsed into: an entry for each picture, which is named but not opened."""

import logging
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from edgewise.errors import InputError

Point = tuple[float, float]
_LARGEST = 1e9  # Far past any picture's side, and safe to multiply.


class Box(NamedTuple):
    where: str
    """The file and the place in it, for messages."""
    x: float
    y: float
    width: float
    height: float
    label: str = ""
    crowd: bool = False
    """A region to ignore: its objects have no box of their own, or are too hard to count."""


@dataclass(eq=False)
class Entry:
    """What a file says about one picture."""

    file: Path
    where: str
    image: str = ""
    """The picture's path as written. Formats with a file for each picture may leave it empty."""
    last_seen: str = ""
    """The full path that the picture had when the file was written."""
    size: tuple[float, float] = (0, 0)
    """The picture's width and height, if the file states them."""
    own_file: bool = False
    """Whether the file is named after its picture."""
    fractions: bool = False
    """Whether the boxes are in fractions of the picture's sides."""
    subset: str = ""
    """The name of the split, if the file states it."""
    boxes: list[Box] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    """Classes of the whole picture."""
    faults: list[str] = field(default_factory=list)
    """What the user must mend."""
    left_out: list[str] = field(default_factory=list)
    """Shapes that give no box."""
    format: str = ""
    path: Path | None = None
    """The picture, once it is found."""

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        """Note an error and go on after the block, so that one pass names every fault."""
        try:
            yield
        except InputError as error:
            self.faults.append(str(error))

    def leave_out(self, where: str, shape: str) -> None:
        self.left_out.append(f"{where}: a shape of the kind '{shape}' gives no box.")


def read_text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from error


def report_lookalikes(classes: Sequence[str]) -> None:
    """Names that people type differ by slips. Only they know whether `Cat` is `cat`."""
    seen: dict[str, str] = {}
    for name in classes:
        plain = re.sub(r"[\s_]|\.$", "", unicodedata.normalize("NFKC", name).casefold())
        if len(plain) > 1 and (first := seen.setdefault(plain, name)) != name:
            logging.getLogger("edgewise").warning(
                "%r and %r count as two classes. If they are one, spell them alike.", first, name
            )


def number(value: Any, where: str) -> float:
    try:
        if not isinstance(value, bool) and abs(float(value)) < _LARGEST:
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    problem = "a number is missing" if value in (None, "") else f"{value!r} is not a number"
    raise InputError(f"{where}: {problem}.")


def stated_size(width: Any, height: Any, where: str) -> tuple[float, float]:
    return number(width or 0, f"{where}, width"), number(height or 0, f"{where}, height")


def enclosing(points: Sequence[Sequence[Any]], where: str, label: str = "") -> Box:
    """The box round a polygon, or between two corners in any order."""
    if not points or any(len(point) != 2 for point in points):
        raise InputError(f"{where}: expected points, each with an x and a y.")
    xs, ys = ([number(point[axis], where) for point in points] for axis in (0, 1))
    return Box(where, min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys), label)


def sized(values: Sequence[Any], where: str, label: str = "") -> Box:
    """The box of x, y, width and height. Drawn from right to left, it has a negative width."""
    x, y, width, height = (number(value, where) for value in values)
    return Box(where, min(x, x + width), min(y, y + height), abs(width), abs(height), label)


def centred(values: Sequence[Any], where: str, label: str = "") -> Box:
    """The box of a centre's x and y, a width and a height."""
    x, y, width, height = (number(value, where) for value in values)
    return sized((x - width / 2, y - height / 2, width, height), where, label)


def turned(box: Box, degrees: Any, pivot: Point | None = None, ellipse: bool = False) -> Box:
    """The upright box round a box, or the ellipse in it, turned clockwise about its centre."""
    if not (angle := math.radians(number(degrees or 0, f"{box.where}, rotation"))):
        return box
    cos, sin = math.cos(angle), math.sin(angle)
    x, y = box.x + box.width / 2, box.y + box.height / 2
    if pivot:
        across, down = x - pivot[0], y - pivot[1]
        x, y = pivot[0] + across * cos - down * sin, pivot[1] + across * sin + down * cos
    width, height = (
        math.hypot(a, b) if ellipse else abs(a) + abs(b)
        for a, b in ((box.width * cos, box.height * sin), (box.width * sin, box.height * cos))
    )
    return box._replace(x=x - width / 2, y=y - height / 2, width=width, height=height)
