"""One box for each object, from the many windows that fire around it."""

import numpy as np

from edgewise.runtime.jit import compiled

_SUPPRESSED = 0.5  # A box goes if a better one covers this share of the smaller of the two.
_VOTING = 0.65  # From this intersection over union, a window votes for the better one.
_TEMPERATURE = 2.0  # A window that scores this much less has 1 / e of the say.


def suppress(boxes: np.ndarray, scores: np.ndarray, threshold: float) -> np.ndarray:
    """(n, 5): x, y, width, height and score of the boxes that reach the threshold, best first.

    A box is the weighted mean of its voters, and its score their soft maximum: a real object fires
    in many neighbouring windows, a mistake more often alone.
    """
    order = (-scores).argsort(kind="stable")
    merged = _merge(boxes, scores, order)
    merged = merged[merged[:, 4] >= threshold]
    return merged[(-merged[:, 4]).argsort(kind="stable")]


@compiled()
def apart(boxes: np.ndarray, others: np.ndarray, overlap: float) -> np.ndarray:
    """Which boxes have an intersection over union below `overlap` with all the others.

    Unlike a matrix of overlaps, this fits in memory for a million windows and a crowd of objects.
    """
    clear = np.ones(len(boxes), np.bool_)
    for j in range(len(others)):
        for i in range(len(boxes)):
            shared = _shared_area(boxes, i, others, j)
            union = boxes[i, 2] * boxes[i, 3] + others[j, 2] * others[j, 3] - shared
            clear[i] &= shared < overlap * union
    return clear


@compiled(inline="always")
def _shared_area(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    across = min(a[i, 0] + a[i, 2], b[j, 0] + b[j, 2]) - max(a[i, 0], b[j, 0])
    down = min(a[i, 1] + a[i, 3], b[j, 1] + b[j, 3]) - max(a[i, 1], b[j, 1])
    return max(across, 0.0) * max(down, 0.0)


@compiled()
def _merge(boxes: np.ndarray, scores: np.ndarray, order: np.ndarray) -> np.ndarray:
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
                    smaller = min(area, boxes[kept[number], 2] * boxes[kept[number], 3])
                    if _shared_area(boxes, i, boxes, kept[number]) >= _SUPPRESSED * smaller:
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
        if shared >= _VOTING * (area + boxes[best, 2] * boxes[best, 3] - shared):
            vote = np.exp((scores[i] - scores[best]) / _TEMPERATURE)
            merged[owner, 4] += vote
            for k in range(4):
                merged[owner, k] += vote * boxes[i, k]
    for number in range(count):
        for k in range(4):
            merged[number, k] /= merged[number, 4]
        merged[number, 4] = scores[kept[number]] + _TEMPERATURE * np.log(merged[number, 4])
    return merged[:count]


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
    return side, least, int((bottom - least) / side) + 2, int((right - least) / side) + 2
