"""The window that a detector slides, and its places in an image."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

SCALE_STEP = 2 ** (1 / 3)
_OBJECT_CELLS = (6, 8.5)  # on the side of a square object: of a tiny one, and of any other
_LEAST_CELLS = 3
_CELL_PIXELS = (2, 4)
_OVERHANG = 0.15  # The share of an object that may lie beyond the image's edge.


class Window(NamedTuple):
    """Sizes in pixels of a pyramid level. The object lies in the middle of the window."""

    height: int
    width: int
    object_height: float
    object_width: float
    cell: int
    """Also the step from one window to the next."""

    @classmethod
    def for_objects(cls, aspect: float, side: float, margin: int) -> "Window":
        """For objects of this width over height, the smaller of which cover `side` squared.

        `margin` cells of context lie all round.
        """
        cell = int(np.clip(side / _OBJECT_CELLS[1], *_CELL_PIXELS))
        height = cell * np.clip(side / cell, *_OBJECT_CELLS) / np.sqrt(aspect)
        width = height * aspect
        # The Sobel filter takes one more pixel on each side.
        rows, columns = (
            max(round(side / cell), _LEAST_CELLS) + 2 * margin for side in (height, width)
        )
        return cls(rows * cell + 2, columns * cell + 2, float(height), float(width), cell)

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def aspect(self) -> float:
        return self.object_width / self.object_height


@lru_cache(1024)
def strips(
    shape: tuple[int, int],
    window: Window,
    smallest: float,
    largest: float = np.inf,
    scale_step: float = SCALE_STEP,
    cells: int = 2**14,
) -> np.ndarray:
    """The windows for objects from `smallest` to `largest` pixels wide that fit in the image.

    Each row is a strip of one level, with about so many `cells` at most: the image's pixels in
    one of the level's, the top and left of the first window in the level, and the rows and
    columns of windows. The array is shared, and must not be changed.
    """
    found = []
    height, width = shape
    # Half a step more, or objects between the last level and the limit would have no level near.
    limit = math.sqrt(scale_step) * min(largest, width, height * window.aspect)
    step = smallest / window.object_width
    top = -round((window.height - window.object_height) / 2 + _OVERHANG * window.object_height)
    left = -round((window.width - window.object_width) / 2 + _OVERHANG * window.object_width)
    while step * window.object_width <= limit:
        rows = max(int((height / step - 2 * top - window.height) / window.cell + 1.5), 1)
        columns = max(int((width / step - 2 * left - window.width) / window.cell + 1.5), 1)
        # Neighbouring strips render a window's height twice, so none is made much lower.
        at_once = -(-rows // -(-rows // max(cells // columns, 8 * window.height // window.cell)))
        for row in range(0, rows, at_once):
            found.append((step, top + row * window.cell, left, min(at_once, rows - row), columns))
        step *= scale_step
    return np.array(found, float).reshape(-1, 5)


def window_counts(some_strips: np.ndarray) -> np.ndarray:
    return some_strips[:, 3] * some_strips[:, 4]
