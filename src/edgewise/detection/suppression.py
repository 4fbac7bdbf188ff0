"""One box for each object, from the many that are found around it."""

from typing import NamedTuple

import numpy as np

from edgewise.runtime.jit import compiled

NEVER = 2.0
"""A limit that no two boxes reach."""


class Suppression(NamedTuple):
    """When a better box takes the place of another."""

    overlap: float
    """From this intersection over union,"""
    cover: float
    """or if they share this much of the smaller one."""
    voting: float
    """From this intersection over union, the other has a say in where the box lies."""
    temperature: float
    """A box that scores this much less has 1 / e of the say."""

    def apply(self, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The merged (n, 5) boxes with their scores, and the numbers of the rows that were kept.

        A box is the weighted mean of its voters, and its score their soft maximum: a real object
        is found many times over, a mistake more often alone.
        """
        if not len(found):
            return np.empty((0, 5)), np.empty(0, np.int64)
        return _merge(found, (-found[:, 4]).argsort(kind="stable"), *self)

    @classmethod
    def from_state(cls, state: dict[str, float]) -> "Suppression":
        limits = cls(**{name: float(value) for name, value in state.items()})
        if not all(0.01 <= value <= 100 for value in limits):
            raise ValueError("A limit of suppression is out of range.")
        return limits


@compiled()
def nearest_objects(
    boxes: np.ndarray, scenes: np.ndarray, objects: np.ndarray, firsts: np.ndarray, of_union: bool
) -> tuple[np.ndarray, np.ndarray]:
    """For each box, the object in its scene that it overlaps most, or else 0, and the overlap.

    Scene s has the objects from `firsts[s]` to `firsts[s + 1]`. The overlap is a share of the two
    boxes' union, or else of the box itself.
    """
    nearest, overlaps = np.empty(len(boxes), np.int64), np.empty(len(boxes))
    for i in range(len(boxes)):
        nearest[i], overlaps[i] = 0, 0
        for j in range(firsts[scenes[i]], firsts[scenes[i] + 1]):
            shared = _shared_area(boxes, i, objects, j)
            if shared == 0:
                continue
            whole = boxes[i, 2] * boxes[i, 3] + of_union * (objects[j, 2] * objects[j, 3] - shared)
            if shared > overlaps[i] * whole:
                nearest[i], overlaps[i] = j, shared / whole
    return nearest, overlaps


@compiled(inline="always")
def _shared_area(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    across = min(a[i, 0] + a[i, 2], b[j, 0] + b[j, 2]) - max(a[i, 0], b[j, 0])
    down = min(a[i, 1] + a[i, 3], b[j, 1] + b[j, 3]) - max(a[i, 1], b[j, 1])
    return max(across, 0.0) * max(down, 0.0)


@compiled()
def _merge(
    boxes: np.ndarray,
    order: np.ndarray,
    overlap: float,
    cover: float,
    voting: float,
    temperature: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each box, best first, joins the first kept one that suppresses it, or is kept itself."""
    # Kept boxes are listed under the squares of a grid that they touch, which keeps this linear.
    side, least, rows, columns = _grid(boxes)
    newest = np.full((rows, columns), -1)
    entries = [(-1, -1)]  # a kept box's number, and the square's entry before
    kept, merged, count = np.empty_like(order), np.zeros((len(order), 5)), 0
    for i in order:
        left, top = (boxes[i, 0] - least) / side, (boxes[i, 1] - least) / side
        across = range(int(left), int(left + boxes[i, 2] / side) + 1)
        down = range(int(top), int(top + boxes[i, 3] / side) + 1)
        area, owner = boxes[i, 2] * boxes[i, 3], count
        for y in down:
            for x in across:
                entry = newest[y, x]
                while entry >= 0:
                    number, entry = entries[entry]
                    other = boxes[kept[number], 2] * boxes[kept[number], 3]
                    shared = _shared_area(boxes, i, boxes, kept[number])
                    if shared >= min(cover * min(area, other), overlap * (area + other - shared)):
                        owner = min(owner, number)
        if owner == count:
            kept[count] = i
            count += 1
            for y in down:
                for x in across:
                    entries.append((owner, newest[y, x]))
                    newest[y, x] = len(entries) - 1
        best = kept[owner]
        shared = _shared_area(boxes, i, boxes, best)
        if i == best or shared >= voting * (area + boxes[best, 2] * boxes[best, 3] - shared):
            vote = np.exp((boxes[i, 4] - boxes[best, 4]) / temperature)
            merged[owner, 4] += vote
            for k in range(4):
                merged[owner, k] += vote * boxes[i, k]
    for number in range(count):
        for k in range(4):
            merged[number, k] /= merged[number, 4]
        merged[number, 4] = boxes[kept[number], 4] + temperature * np.log(merged[number, 4])
    return merged[:count], kept[:count]


@compiled(inline="always")
def _grid(boxes: np.ndarray) -> tuple[float, float, int, int]:
    """A square's side, the grid's first coordinate on both axes, and its rows and columns."""
    side, least, right, bottom = np.inf, 0.0, 0.0, 0.0
    for i in range(len(boxes)):
        side = min(side, 2 * max(boxes[i, 2], boxes[i, 3]))
        least = min(least, boxes[i, 0], boxes[i, 1])
        right, bottom = (
            max(right, boxes[i, 0] + boxes[i, 2]),
            max(bottom, boxes[i, 1] + boxes[i, 3]),
        )
    side = max(side, np.sqrt((right - least) * (bottom - least) / len(boxes)) / 4)
    return side, least, int((bottom - least) / side) + 2, int((right - least) / side) + 2
