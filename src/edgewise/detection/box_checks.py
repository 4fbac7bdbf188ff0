"""Turn what files say about a picture into boxes in its pixels, each usable and there once."""

import logging
import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from edgewise.detection.boxes import iou
from edgewise.io.boxes.entries import Box, Entry
from edgewise.runtime.threads import blocks

# Two objects hardly ever overlap so much. One box, moved by a twelfth of both sides, does.
SAME_OBJECT = 0.7
_FAR_OUTSIDE = 0.2  # of a box's area


@dataclass
class BoxChecker:
    """Collects what is wrong with all the pictures' boxes, so that it is said once."""

    faults: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    far_outside: list[str] = field(default_factory=list)
    kept: int = 0

    def boxes(self, path: Path, size: tuple[int, int], entries: list[Entry]) -> list[Box]:
        """One picture's boxes, in an order that does not depend on the file's."""
        boxes = []
        for entry in entries:
            if not _fits(entry, size):
                self.faults.append(_size_fault(entry, path, size))
                return []
            self.left_out += entry.left_out
            across, down = size if entry.fractions else (1, 1)
            for where, x, y, width, height, *rest in entry.boxes:
                values = (
                    round(v, 2) for v in (x * across, y * down, width * across, height * down)
                )
                boxes.append(Box._make((where, *values, *rest)))
        usable = sorted((box for box in boxes if self._is_usable(box, size)), key=lambda b: b[1:])
        self.kept += len(usable)
        return self._without_doubles(usable)

    def report(self) -> None:
        log = logging.getLogger("edgewise")
        if self.left_out:
            log.warning("Left out %d box(es):\n%s", len(self.left_out), "\n".join(self.left_out))
        if self.merged:
            log.warning(
                "Merged %d box(es) with another round the same object:\n%s",
                len(self.merged),
                "\n".join(self.merged),
            )
        if len(self.far_outside) > max(self.kept / 3, 2):
            log.warning(
                "%d of %d boxes reach far past their picture, such as %s. "
                "Do the files hold corners where a centre or a size belongs?",
                len(self.far_outside),
                self.kept,
                self.far_outside[0],
            )

    def _is_usable(self, box: Box, size: tuple[int, int]) -> bool:
        across = min(box.x + box.width, size[0]) - max(box.x, 0)
        down = min(box.y + box.height, size[1]) - max(box.y, 0)
        if min(box.width, box.height) == 0:
            self.left_out.append(f"{box.where}: the box has no area.")
        elif min(across, down) <= 0:
            self.left_out.append(f"{box.where}: the box lies outside the picture.")
        elif across * down < (1 - _FAR_OUTSIDE) * box.width * box.height:
            self.far_outside.append(box.where)
        return min(across, down) > 0

    def _without_doubles(self, boxes: list[Box]) -> list[Box]:
        """`boxes` are sorted by x, so only a few that follow each one can be its double."""
        if len(boxes) < 2:
            return boxes
        places = np.array([box[1:5] for box in boxes])
        copies = {number: [number] for number in range(len(boxes))}
        for block in blocks(len(boxes), 64):
            reach = (places[block, 0] + (1 - SAME_OBJECT) * places[block, 2]).max()
            near = places[block.start : np.searchsorted(places[:, 0], reach, "right")]
            pairs = np.argwhere(np.triu(iou(places[block], near) >= SAME_OBJECT, 1))
            for a, b in (pairs + block.start).tolist():
                same_kind = (boxes[a].label, boxes[a].crowd) == (boxes[b].label, boxes[b].crowd)
                if same_kind and a in copies and b in copies:
                    copies[a] += copies.pop(b)
                    self.merged.append(f"{boxes[b].where}, with {boxes[a].where}.")
        return [
            _moved(boxes[first], places[group].mean(axis=0)) if len(group) > 1 else boxes[first]
            for first, group in copies.items()
        ]


def _moved(box: Box, place: np.ndarray) -> Box:
    x, y, width, height = place.round(2).tolist()
    return box._replace(x=x, y=y, width=width, height=height)


def _fits(entry: Entry, size: tuple[int, int]) -> bool:
    if not all(entry.size):
        return True
    if entry.fractions:  # These hold at any scale.
        return math.isclose(entry.size[0] * size[1], entry.size[1] * size[0], rel_tol=0.02)
    return entry.size == size


def _size_fault(entry: Entry, path: Path, size: tuple[int, int]) -> str:
    turned = entry.size == size[::-1]
    return (
        f"{entry.where}: the boxes are for an image of {entry.size[0]:g} x {entry.size[1]:g}, "
        f"but {path} is {size[0]} x {size[1]}. "
        + (
            "They must be drawn on the upright picture (EXIF)."
            if turned
            else "Was it resized since?"
        )
    )
