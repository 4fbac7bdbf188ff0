"""Edges, lines and colour, summed in cells of 4x4 pixels at six scales and three blurs."""

import math
from typing import NamedTuple

import numpy as np

from edgewise.io.resampling import resize
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

CELL = 4
LEVELS = 6  # Half an octave apart.
BLURS = 3  # Of about 1, 3 and 6 pixels.
MARGIN = 4  # Cells around each level, as far as a ring can reach.
EDGES, LINES, COLOUR, CHANNELS = 0, 8, 16, 20  # Where each starts in a cell, and its length.
MAX_ASPECT = 8  # Longer images are squeezed.
SUMMARY_SIZE = LEVELS * (2 * CHANNELS + 1)

_FAINTEST = 0.016  # A level whose cells hold less edge than this is not brought to full contrast.
_SLIGHT = 0.02  # Added before a logarithm.
_ANGLES = np.arange(8) * np.pi / 4
_COS, _SIN, _SIGN = np.cos(_ANGLES), np.sin(_ANGLES), np.repeat([1, -1], 4)
# Eight directions of the first derivative. Four of the second, for dark lines and then light ones.
_STEERING = np.array([_COS, _SIN, *_SIGN * [_COS**2, 2 * _COS * _SIN, _SIN**2]], np.float32)

f32 = np.float32
_load_pair, load_colour = simd.loader(COLOUR), simd.loader(CHANNELS - COLOUR)


class Pyramid(NamedTuple):
    cells: np.ndarray
    """float32 (BLURS, rows, columns, CHANNELS): the levels one under another, with margins."""
    levels: np.ndarray
    """(LEVELS, 3): the row at which each level's margin starts, and its rows and columns."""
    summary: np.ndarray
    """float32 (SUMMARY_SIZE,): each level's contrast, and its channels' means and mean squares."""


def build_pyramid(image: np.ndarray, side: int) -> Pyramid:
    """From a uint8 grey or RGB image, scaled to the area of a square of this side."""
    stretch = math.sqrt(min(max(image.shape[0] / image.shape[1], 1 / MAX_ASPECT), MAX_ASPECT))
    table, top = [], 0
    for level in range(LEVELS):
        across = side / CELL / 2 ** (level / 2)
        rows, columns = max(1, round(across * stretch)), max(1, round(across / stretch))
        table.append((top, rows, columns))
        top += rows + 2 * MARGIN
    _, rows, columns = table[0]
    pixels = np.array(np.atleast_3d(resize(image, CELL * rows, CELL * columns)), order="C")
    cells = np.empty((BLURS, top, columns + 2 * MARGIN, CHANNELS), f32)
    pyramid = Pyramid(cells, np.array(table), np.zeros(SUMMARY_SIZE, f32))
    # Kernels that allocate take far longer to compile.
    planes = np.empty((2, 3, CELL * rows + 4, CELL * columns + 4), f32)
    scratch = np.empty((8, (columns + 2 * MARGIN + 4) * CHANNELS), f32)
    _fill(pixels, *pyramid, planes, scratch, _STEERING)
    return pyramid


def statistics(summaries: np.ndarray) -> np.ndarray:
    """Rows of logarithms and ratios, which vary more evenly between images than summaries do."""
    by_level = summaries.reshape(-1, LEVELS, 2 * CHANNELS + 1)
    means, squares, contrast = np.split(by_level, [CHANNELS, 2 * CHANNELS], axis=2)
    spreads = np.sqrt(np.maximum(squares - means * means, 0))
    # Edges, dark lines and light lines, whatever their direction.
    mean, spread = (
        np.log(
            np.add.reduceat(each[..., :COLOUR], [0, 8, 12], axis=2) / np.array([8, 4, 4], f32)
            + _SLIGHT
        )
        for each in (means, spreads)
    )
    spreads = np.log(spreads[..., : COLOUR + 3] + _SLIGHT)
    overall = np.dstack([mean, spread, contrast, spreads[..., COLOUR:]])
    directed = [np.log(means[..., :COLOUR] + _SLIGHT), spreads, means[..., COLOUR:-1], contrast]
    undirected = [overall, np.diff(overall, axis=1), mean - spread, mean[..., :1] - mean[..., 1:]]
    return np.hstack([each.reshape(len(each), -1) for each in directed + 2 * undirected])


@compiled(inline="always")
def _opponent_colours(pixels: np.ndarray, planes: np.ndarray) -> None:
    """Lightness, red less green, and yellow less blue, inside a border of two pixels."""
    height, width, channels = pixels.shape
    second, third = np.uint64(channels // 2), np.uint64(channels - 1)
    for y in range(height):
        for x in range(width):
            red, green, blue = f32(pixels[y, x, 0]), pixels[y, x, second], pixels[y, x, third]
            planes[0, y + 2, x + 2] = (f32(0.3) * red + f32(0.59) * green + f32(0.11) * blue) / f32(
                255
            )
            planes[1, y + 2, x + 2] = (red - green) * f32(1 / 255)
            planes[2, y + 2, x + 2] = ((red + green) * f32(0.5) - blue) * f32(1 / 255)


@compiled(inline="always")
def _shrink(
    source: np.ndarray, rows: int, columns: int, target: np.ndarray, height: int, width: int,
    scratch: np.ndarray,
) -> None:  # fmt: skip
    """Bilinearly, from `rows` x `columns` pixels to no more than that."""
    for x in range(width):
        scratch[1, x] = (x + 0.5) * columns / width + 1.5
    for plane in range(3):
        for y in range(height):
            down = (y + 0.5) * rows / height + 1.5
            above, lower = np.uint64(down), f32(down - int(down))
            below = np.uint64(min(int(down) + 1, rows + 1))
            for x in range(columns):
                top = source[plane, above, x + 2]
                scratch[0, x + 2] = top + lower * (source[plane, below, x + 2] - top)
            scratch[0, columns + 2] = 0
            for x in range(width):
                left = np.uint32(scratch[1, x])
                step = scratch[0, left + np.uint32(1)] - scratch[0, left]
                target[plane, y + 2, x + 2] = scratch[0, left] + (scratch[1, x] - f32(left)) * step


@compiled(inline="always")
def _smooth(planes: np.ndarray, height: int, width: int, out: np.ndarray) -> None:
    """Repeat the lightness into its border, and blur it into `out`, whose border is one pixel."""
    for y in range(height + 4):
        inner = np.uint64(min(max(y, 2), height + 1))
        if inner != y:
            for x in range(width):
                planes[0, y, x + 2] = planes[0, inner, x + 2]
        planes[0, y, 0] = planes[0, y, 1] = planes[0, inner, 2]
        planes[0, y, width + 2] = planes[0, y, width + 3] = planes[0, inner, width + 1]
    for y in range(height + 2):
        a, b, c = planes[0, y], planes[0, y + 1], planes[0, y + 2]
        for x in range(width + 2):
            sides = a[x + 1] + b[x] + b[x + 2] + c[x + 1] + f32(2) * b[x + 1]
            out[y, x] = (a[x] + a[x + 2] + c[x] + c[x + 2] + f32(2) * sides) * f32(1 / 16)


@compiled(inline="always")
def _add_row(
    planes: np.ndarray, smooth: np.ndarray, y: int, columns: int, cells: np.ndarray, start: int,
    scratch: np.ndarray, steering: np.ndarray,
) -> None:  # fmt: skip
    """Each pixel votes for the directions near its own, by its derivative's excess over a floor."""
    for x in range(CELL * columns):
        scratch[0, x] = dx = planes[0, y + 2, x + 3] - planes[0, y + 2, x + 1]
        scratch[1, x] = dy = planes[0, y + 3, x + 2] - planes[0, y + 1, x + 2]
        scratch[2, x] = math.sqrt((dx * dx + dy * dy) * f32(0.5))
    a, b, c = smooth[y], smooth[y + 1], smooth[y + 2]
    for x in range(CELL * columns):
        scratch[3, x] = xx = b[x] + b[x + 2] - f32(2) * b[x + 1]
        scratch[4, x] = xy = (a[x] + c[x + 2] - a[x + 2] - c[x]) * f32(0.25)
        scratch[5, x] = yy = a[x + 1] + c[x + 1] - f32(2) * b[x + 1]
        scratch[6, x] = math.sqrt(xx * xx + yy * yy + f32(2) * xy * xy) * f32(0.5)
    cos, sin = simd.load(steering, 0), simd.load(steering, 8)
    cos2, both, sin2 = simd.load(steering, 16), simd.load(steering, 24), simd.load(steering, 32)
    for column in range(columns):
        at = start + column * CHANNELS
        edges, lines = simd.load(cells, at + EDGES), simd.load(cells, at + LINES)
        for step in range(CELL):
            x = column * CELL + step
            edges += simd.maximum(cos * scratch[0, x] + sin * scratch[1, x] - scratch[2, x], 0)
            bend = cos2 * scratch[3, x] + both * scratch[4, x] + sin2 * scratch[5, x]
            lines += simd.maximum(bend - scratch[6, x], 0)
        simd.store(cells, at + EDGES, edges)
        simd.store(cells, at + LINES, lines)
        for plane in range(3):
            pixels = load_colour(
                planes, (plane * planes.shape[1] + y + 2) * planes.shape[2] + 2 + column * CELL
            )
            cells.flat[np.uint64(at + COLOUR + plane)] += simd.total(pixels) * f32(1 / CELL**2)


@compiled(inline="always")
def _blur(lines: np.ndarray, blur: int, top: int, rows: int, length: int, row: np.ndarray) -> None:
    """Make one blur from the one before, by (1, 2, 1) each way with taps `blur` cells apart."""
    reach = blur * CHANNELS
    middle, right = row[reach:], row[2 * reach :]
    for y in range(rows):
        above, here = lines[blur - 1, top + max(y - blur, 0)], lines[blur - 1, top + y]
        below, out = lines[blur - 1, top + min(y + blur, rows - 1)], lines[blur, top + y]
        for k in range(length):
            middle[k] = above[k] + here[k] + here[k] + below[k]
        for k in range(0, reach, 4):
            simd.store(row, k, load_colour(middle, k))
            simd.store(middle, length + k, load_colour(row, length + k))
        for k in range(length):
            out[k] = (row[k] + middle[k] + middle[k] + right[k]) * f32(1 / 16)


@compiled()
def _fill(
    pixels: np.ndarray,
    cells: np.ndarray,
    levels: np.ndarray,
    summary: np.ndarray,
    planes: np.ndarray,
    scratch: np.ndarray,
    steering: np.ndarray,
) -> None:
    _, height, span, _ = cells.shape
    lines = cells.reshape(BLURS, height, span * CHANNELS)
    _opponent_colours(pixels, planes[0])
    for level in range(LEVELS):
        top, rows, columns = levels[level, 0], levels[level, 1], levels[level, 2]
        these, others = planes[level % 2], planes[1 - level % 2]
        if level:
            larger = CELL * levels[level - 1, 1], CELL * levels[level - 1, 2]
            _shrink(others, larger[0], larger[1], these, CELL * rows, CELL * columns, scratch)
        _smooth(these, CELL * rows, CELL * columns, others[0])
        outer_rows, outer_columns = rows + 2 * MARGIN, columns + 2 * MARGIN
        for y in range(outer_rows):
            line = lines[0, top + y]
            for k in range(outer_columns * CHANNELS):
                line[k] = 0
        for y in range(CELL * rows):
            start = ((top + MARGIN + y // CELL) * span + MARGIN) * CHANNELS
            _add_row(these, others[0], y, columns, cells, start, scratch, steering)
        # The margin has no edges or lines, and the colour of the nearest cell.
        edges = simd.splat(0)
        for y in range(outer_rows):
            inner = (top + min(max(y, MARGIN), rows + MARGIN - 1)) * span
            for x in range(outer_columns):
                nearest = (inner + min(max(x, MARGIN), columns + MARGIN - 1)) * CHANNELS
                at = ((top + y) * span + x) * CHANNELS
                simd.store(cells, at + COLOUR, load_colour(cells, nearest + COLOUR))
                edges += simd.load(cells, at + EDGES)
        for blur in range(1, BLURS):
            _blur(lines, blur, top, outer_rows, outer_columns * CHANNELS, scratch[0])
        contrast = f32(simd.total(edges) / (rows * columns) + _FAINTEST)
        for blur in range(BLURS):
            for y in range(outer_rows):
                for x in range(outer_columns):
                    at = ((blur * height + top + y) * span + x) * CHANNELS
                    simd.store(cells, at, simd.sqrt(_load_pair(cells, at) * (f32(1) / contrast)))
        first, share = level * (2 * CHANNELS + 1), f32(1 / (rows * columns))
        summary[first + 2 * CHANNELS] = math.log(contrast)
        for y in range(rows):
            for x in range(columns):
                at = ((top + MARGIN + y) * span + MARGIN + x) * CHANNELS
                for k in range(0, CHANNELS, 4):
                    values, to = load_colour(cells, at + k), first + k
                    simd.store(summary, to, load_colour(summary, to) + values * share)
                    to += CHANNELS
                    simd.store(summary, to, load_colour(summary, to) + values * values * share)
