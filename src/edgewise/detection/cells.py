"""What the second look sees of a box: edge directions, brightness and colour, in a grid of cells.

These are the extended HoC's signed gradients and colour, at the one scale that the box sets.
"""

import math
from typing import NamedTuple

import numpy as np

from edgewise.detection.warping import cut_out
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

CELL = 3
DIRECTIONS = simd.LANES
_ANGLES = 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS
_COMPASS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)
_EDGE_FLOOR = 1.5 * CELL * CELL  # Votes in a cell that are more likely noise than an edge.
_CONTRAST_FLOOR = 8.0


class Grid(NamedTuple):
    """Sizes in cells. The box lies in the middle."""

    rows: int
    columns: int
    object_height: float
    object_width: float

    @classmethod
    def for_objects(cls, aspect: float, side: float, margin: float) -> "Grid":
        """A square object spans `side` cells, with about `margin` more all round."""
        height = side / math.sqrt(aspect)
        # An odd number of cells loses none to a stride of two.
        rows, columns = (max(int(n / 2 + margin) * 2 + 1, 9) for n in (height, height * aspect))
        return cls(rows, columns, height, height * aspect)


def channel_count(colour: bool) -> int:
    return DIRECTIONS + 2 + 2 * colour


@compiled()
def describe_boxes(
    pixels: np.ndarray,
    layout: np.ndarray,
    warps: np.ndarray,
    grid: tuple[int, int, float, float],
    cells: np.ndarray,
) -> None:
    """Fill float32 (warps, rows, columns, channels).

    The channels are eight directions, relative and absolute brightness, and any colours.
    """
    rows, columns, height, width = grid
    grey = np.empty((rows * CELL + 2, columns * CELL + 2), np.uint8)
    colours = np.empty((layout.shape[1] - 1, rows, columns), np.uint8)
    lines = np.empty((4, columns * CELL), np.float32)
    for i in range(len(warps)):
        cut_out(pixels, layout, warps[i], (height * CELL, width * CELL), CELL, grey, colours)
        _vote(grey, lines, cells[i])
        _normalise(cells[i], colours)


@compiled(_nrt=False, nogil=False)
def leave_edges(cells: np.ndarray, chosen: np.ndarray) -> None:
    """Take brightness, colour and the edges' polarity out of the chosen boxes' cells."""
    half, (count, rows, columns, channels) = DIRECTIONS // 2, cells.shape
    for box in range(count):
        for y in range(rows if chosen[box] else 0):
            for x in range(columns):
                cell = cells[box, y, x]
                for k in range(half):
                    cell[k] = cell[half + k] = (cell[k] + cell[half + k]) / np.float32(2)
                for k in range(DIRECTIONS, channels):
                    cell[k] = 0


@compiled(_nrt=False)
def _vote(grey: np.ndarray, lines: np.ndarray, cells: np.ndarray) -> None:
    """A gradient votes for the directions within 45 degrees of its own, by its cosine's excess."""
    rows, columns, channels = cells.shape
    cosines, sines = simd.load(_COMPASS, 0), simd.load(_COMPASS, DIRECTIONS)
    for y in range(rows * CELL):
        above, middle, below = grey[y], grey[y + 1], grey[y + 2]
        for x in range(columns * CELL):
            dx = np.float32(middle[x + 2]) - np.float32(middle[x])
            dy = np.float32(below[x + 1]) - np.float32(above[x + 1])
            lines[0, x], lines[1, x], lines[3, x] = dx, dy, middle[x + 1]
            lines[2, x] = math.sqrt((dx * dx + dy * dy) * np.float32(0.5))
        row = np.uint64(y // CELL)
        for column in range(columns):
            at, votes, light = (
                (y // CELL * columns + column) * channels,
                simd.splat(0),
                np.float32(0),
            )
            if y % CELL:
                votes, light = simd.load(cells, at), cells[row, column, DIRECTIONS]
            for k in range(CELL):
                own = np.uint64(column * CELL + k)
                along = cosines * lines[0, own] + sines * lines[1, own]
                votes += simd.maximum(along - lines[2, own], 0)
                light += lines[3, own]
            simd.store(cells, at, votes)
            cells[row, column, DIRECTIONS] = light


@compiled(_nrt=False)
def _normalise(cells: np.ndarray, colours: np.ndarray) -> None:
    """Edges are weighed against their own cell's and the whole grid's, half each."""
    rows, columns, channels = cells.shape
    votes, total, squares = simd.splat(0), 0.0, 0.0
    for y in range(rows):
        for x in range(columns):
            votes += simd.load(cells, (y * columns + x) * channels)
            light = cells[y, x, DIRECTIONS] / CELL**2
            total, squares = total + light, squares + light * light
    energy, mean = simd.total(votes) / (rows * columns), total / (rows * columns)
    gain = 0.7 / (math.sqrt(max(squares / (rows * columns) - mean**2, 0)) + _CONTRAST_FLOOR)
    for y in range(rows):
        for x in range(columns):
            at = (y * columns + x) * channels
            votes, light = simd.load(cells, at), cells[y, x, DIRECTIONS] / CELL**2
            scale = 6 / (simd.total(votes) + energy + _EDGE_FLOOR)
            simd.store(cells, at, simd.sqrt(votes * scale) - 0.3)
            cells[y, x, DIRECTIONS] = (light - mean) * gain
            cells[y, x, DIRECTIONS + 1] = (light - 128) / 128
            for k in range(len(colours)):
                # The root spreads the faint colours, which are the commonest.
                colour = np.float32(colours[k, y, x]) - np.float32(128)
                cells[y, x, DIRECTIONS + 2 + k] = colour / math.sqrt(20 * abs(colour) + 100)
