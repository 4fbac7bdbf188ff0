"""Cut boxes out of images at a fixed size, turned and distorted as training asks."""

from typing import NamedTuple

import numpy as np

from edgewise.detection.pyramid import octave_for
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

SAMPLE = np.dtype([("scene", np.int64), ("box", float, 4), ("turn", np.int64)])
"""A box in one of several images, and the turn of that image in which it is seen."""

# For each turn, the matrix that takes x and y in the turned box back to the image's.
TURNS = np.array(
    [
        np.diag([1 - 2 * (turn & 1), 1 - (turn & 2)])[:, :: -1 if turn & 4 else 1]
        for turn in range(8)
    ],
    float,
)
# The columns of a warp: its scene, centre and matrix, and then its distortions.
_BLUR, _CONTRAST, _BRIGHTNESS, _SATURATION, _TINT, _HIDDEN, _SIDE = 7, 8, 9, 10, 11, 13, 14
WARP_COLUMNS = 15
_COUNTING = np.arange(simd.LANES)
_load_pair = simd.loader(2)


class Distortion(NamedTuple):
    """The largest changes to a cut-out."""

    degrees: float
    contrast: float
    """In octaves."""
    hidden: float
    """The share of cut-outs of which one side is covered."""


def samples_of(scenes: np.ndarray | int, boxes: np.ndarray, turns: np.ndarray | int) -> np.ndarray:
    samples = np.empty(len(boxes), SAMPLE)
    samples["scene"], samples["box"], samples["turn"] = scenes, boxes[:, :4], turns
    return samples


def turned_back(boxes: np.ndarray, shape: tuple[int, int], turn: int) -> np.ndarray:
    """Where boxes in the turned copy of an image of this shape lie in the image itself."""
    boxes = boxes[:, [1, 0, 3, 2] if turn & 4 else [0, 1, 2, 3]]
    for axis in range(2):
        if turn & 1 << axis:
            boxes[:, axis] = shape[1 - axis] - boxes[:, axis] - boxes[:, axis + 2]
    return boxes


def plain_warps(samples: np.ndarray) -> np.ndarray:
    """What `cut_out` needs to show each sample as it is."""
    boxes, warps = samples["box"], np.zeros((len(samples), WARP_COLUMNS))
    warps[:, 0], warps[:, 1:3] = samples["scene"], boxes[:, :2] + boxes[:, 2:] / 2
    warps[:, 3:7] = (boxes[:, 2:, None] * TURNS[samples["turn"]]).reshape(-1, 4)
    return warps


def distorted_warps(samples: np.ndarray, most: Distortion, rng: np.random.Generator) -> np.ndarray:
    warps, count = plain_warps(samples), len(samples)

    def draw(limit: float, share: float = 1) -> np.ndarray:
        return rng.triangular(-1, 0, 1, count) * limit * (rng.random(count) < share)

    angles = np.radians(draw(most.degrees, 0.5))
    rotations = np.array([[np.cos(angles), -np.sin(angles)], [np.sin(angles), np.cos(angles)]])
    warps[:, 3:7] = (rotations.transpose(2, 0, 1) @ matrices(warps)).reshape(-1, 4)
    warps[:, _BLUR] = abs(draw(2, 0.2))
    warps[:, _CONTRAST] = 2 ** draw(most.contrast) - 1
    warps[:, _BRIGHTNESS] = draw(60 * most.contrast)
    # A few lose their colour, so that shape is learnt even where colour would do.
    warps[:, _SATURATION] = np.where(rng.random(count) < 0.03, -1, draw(0.6 * most.contrast))
    warps[:, _TINT], warps[:, _TINT + 1] = draw(8 * most.contrast), draw(8 * most.contrast)
    warps[:, _HIDDEN] = rng.uniform(0.05, 0.3, count) * (rng.random(count) < most.hidden)
    warps[:, _SIDE] = rng.integers(4, size=count)
    return warps


def matrices(warps: np.ndarray) -> np.ndarray:
    """(n, 2, 2): from x and y in a box of unit size around 0, to offsets in the image."""
    return warps[:, 3:7].reshape(-1, 2, 2)


@compiled()
def cut_out(
    pixels: np.ndarray,
    layout: np.ndarray,
    warp: np.ndarray,
    size: tuple[float, float],
    cell: int,
    grey: np.ndarray,
    colours: np.ndarray,
) -> None:
    """Fill `grey` so that the box has this height and width in its middle.

    `colours` gets a value for each cell, in a grid with the same middle.
    """
    gain = 1 + warp[_CONTRAST]
    for plane in range(1 + len(colours)):
        out, unit = (colours[plane - 1], cell) if plane else (grey, 1)
        own = gain * (1 + warp[_SATURATION]) if plane else gain
        offset = warp[_TINT + plane - 1] if plane else warp[_BRIGHTNESS]
        _warp(pixels, layout, plane, warp, size[0] / unit, size[1] / unit, own, offset, out)


@compiled()
def _warp(
    pixels: np.ndarray,
    layout: np.ndarray,
    plane: int,
    warp: np.ndarray,
    height: float,
    width: float,
    gain: float,
    offset: float,
    out: np.ndarray,
) -> None:
    step = np.sqrt(abs(warp[3] * warp[6] - warp[4] * warp[5]) / (height * width))
    octave = octave_for(step * 2 ** warp[_BLUR])
    first, source_height, source_width = layout[int(warp[0]), plane, octave]
    rows, columns = out.shape
    places = np.empty((2, out.size + simd.LANES), np.int64)
    # Positions are in 65536ths of the source's pixels.
    unit, counting = 65536 / (1 << octave), simd.load(_COUNTING, 0)
    across_x, across_y = int(warp[3] * unit / width), int(warp[5] * unit / width)
    side, sign = int(warp[_SIDE]) // 2, 1 - int(warp[_SIDE]) % 2 * 2
    for row in range(rows):
        u, v = (1 - columns) / 2 / width, (row + (1 - rows) / 2) / height
        # The covered columns show what lies one and a half boxes further out.
        covered = 0
        if warp[_HIDDEN] > 0 and side == 0:
            covered = min(max(int(columns / 2 - (0.5 - warp[_HIDDEN]) * width), 0), columns)
        elif warp[_HIDDEN] > 0 and sign * v > 0.5 - warp[_HIDDEN]:
            covered = columns
        border = columns - covered if sign > 0 else covered
        for part in range(2):
            start, stop = (border, columns) if part else (0, border)
            far = 1.5 * sign * (part == (sign > 0))
            du, dv = u + far * (1 - side), v + far * side
            x = int((warp[1] + warp[3] * du + warp[4] * dv) * unit) - 32768 + start * across_x
            y = int((warp[2] + warp[5] * du + warp[6] * dv) * unit) - 32768 + start * across_y
            xs, ys = counting * across_x + x, counting * across_y + y
            for at in range(row * columns + start, row * columns + stop, simd.LANES):
                at_x = simd.minimum(simd.maximum(xs, 0), source_width - 1 << 16)
                at_y = simd.minimum(simd.maximum(ys, 0), source_height - 1 << 16)
                top = simd.convert(simd.convert(at_y >> 16, np.uint32), np.int64)
                simd.store(places, at, top * np.uint32(source_width) + (at_x >> 16) + first)
                simd.store(places, places.shape[1] + at, at_x >> 8 & 255 | at_y & 0xFF00)
                xs, ys = xs + across_x * simd.LANES, ys + across_y * simd.LANES
    scale, shift = int(gain * 256), int((128.5 - 128 * gain + offset) * 2**24)
    _interpolate(pixels, source_width, places, scale, shift, out)


@compiled(inline="always")
def _interpolate(
    pixels: np.ndarray, width: int, places: np.ndarray, scale: int, shift: int, out: np.ndarray
) -> None:
    """From each value's top left pixel, and the right and lower ones' shares in 256ths."""
    count = out.size
    corners = np.empty((count + simd.LANES, 4), np.uint8)
    for i in range(count):  # A bare copy, since vectors gather no faster.
        upper = places[0, i]
        simd.store(corners, 4 * i, _load_pair(pixels, upper))
        simd.store(corners, 4 * i + 2, _load_pair(pixels, upper + width * (places[1, i] > 255)))
    words = corners.view(np.int32)
    for at in range(0, count, simd.LANES):
        four = simd.load(words, at)
        shares = simd.convert(simd.load(places, count + simd.LANES + at), np.int32)
        a, b, c, d = four & 255, four >> 8 & 255, four >> 16 & 255, four >> 24 & 255
        upper, lower = (a << 8) + (b - a) * (shares & 255), (c << 8) + (d - c) * (shares & 255)
        mixed = simd.convert((upper << 8) + (lower - upper) * (shares >> 8), np.float64)
        values = simd.minimum(simd.maximum(simd.fma(mixed, scale / 2**24, shift / 2**24), 0), 255)
        simd.store(corners, at, simd.convert(simd.convert(values, np.int32), np.uint8))
    for i in range(count):
        out.flat[i] = corners.flat[i]
