"""What the third layer sees: five kinds of evidence, summed in 4x4 cells at several scales."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from edgewise.hoc.elements import BLANK_ENERGY, MIN_LONG_SIDE, find_elements
from edgewise.hoc.gabor import ORIENTATIONS, edge_energy, mirrored_border
from edgewise.hoc.inference import PartFinder
from edgewise.hoc.partitions import add_scaled
from edgewise.io.resampling import resize, resize_long_side, to_grey
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

CELL = 4
SCALES = 4
DIRECTIONS = simd.LANES

_ANGLES = 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS
_COMPASS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)
# The 58 patterns with at most two changes around the circle each have a bin. The rest share one.
_UNIFORM = np.array(
    [(code ^ (code >> 1 | code << 7 & 255)).bit_count() <= 2 for code in range(256)]
)
_PATTERN_BINS = np.where(_UNIFORM, _UNIFORM.cumsum(), 0).astype(np.uint8)
_PATTERN_MARGIN = 2  # Grey levels by which a neighbour must be brighter, to ignore noise.
CHANNELS = {
    "energy": ORIENTATIONS,
    "gradients": DIRECTIONS,
    "patterns": int(_PATTERN_BINS.max()) + 1,
    "colour": 3,
}
"""In a cell of each kind of evidence. The kind "parts" has one for each part."""


class Scale:
    """An image at one size. Each kind of evidence is float32 (rows, columns, channels)."""

    def __init__(self, image: np.ndarray, grey: np.ndarray, finder: PartFinder) -> None:
        self._image, self._grey, self._finder = image, grey, finder
        self._shape = (-(-grey.shape[0] // CELL), -(-grey.shape[1] // CELL))

    def evidence(self, kind: str) -> np.ndarray:
        """Blurred over neighbouring cells and square-rooted. Typical cells have a norm near 1."""
        sums, unit = getattr(self, f"_{kind}")()
        return _blurred_roots(sums, np.float32(unit))

    @cached_property
    def _edge_energy(self) -> np.ndarray:
        return edge_energy(self._grey)

    def _zeros(self, channels: int) -> np.ndarray:
        return np.zeros((*self._shape, channels), np.float32)

    def _parts(self) -> tuple[np.ndarray, float]:
        detections = self._finder.detect(find_elements(self._edge_energy, self._grey.shape[1]))
        sums = self._zeros(detections.scores.shape[1])
        _sum_parts(*detections, sums)
        return sums, 1

    def _energy(self) -> tuple[np.ndarray, float]:
        sums = self._zeros(ORIENTATIONS)
        _sum_energy(self._edge_energy, sums)
        peak = self._edge_energy.max()
        return sums, peak if peak > BLANK_ENERGY else math.inf

    def _gradients(self) -> tuple[np.ndarray, float]:
        sums = self._zeros(DIRECTIONS)
        _sum_gradients(self._bordered, *self._grey.shape, _COMPASS, sums)
        return sums, sums.max() / 12 or 1

    def _patterns(self) -> tuple[np.ndarray, float]:
        sums = self._zeros(CHANNELS["patterns"])
        _count_patterns(self._bordered, *self._grey.shape, _PATTERN_BINS, sums)
        return sums, CELL * CELL

    def _colour(self) -> tuple[np.ndarray, float]:
        sums = self._zeros(3)
        sums[:] = np.atleast_3d(resize(self._image, *self._shape))
        return sums, 255

    @cached_property
    def _bordered(self) -> np.ndarray:
        return mirrored_border(self._grey, 1)


def scale_sides(long_side: int) -> list[int]:
    """The long side at each scale, half an octave apart."""
    return [max(round(long_side / 2 ** (level / 2)), MIN_LONG_SIDE) for level in range(SCALES)]


def scales(image: np.ndarray, long_side: int, finder: PartFinder) -> Iterator[Scale]:
    """A uint8 grey or RGB image at each size, the largest first."""
    image = resize_long_side(image, long_side)
    grey, small = to_grey(image), resize_long_side(image, long_side // CELL)
    for side in scale_sides(long_side):
        yield Scale(small, resize_long_side(grey, side), finder)


@compiled()
def _sum_parts(positions: np.ndarray, scores: np.ndarray, sums: np.ndarray) -> None:
    _, columns, parts = sums.shape
    for k in range(len(positions)):
        cell = int(positions[k, 1]) // CELL * columns + int(positions[k, 0]) // CELL
        add_scaled(sums, cell * parts, scores, k * parts, parts, 1.0)


@compiled()
def _sum_energy(energy: np.ndarray, sums: np.ndarray) -> None:
    height, _, stride = energy.shape
    for y in range(height):
        for column in range(sums.shape[1]):
            for orientation in range(ORIENTATIONS):
                pixels = _load_cell(
                    energy, (y * ORIENTATIONS + orientation) * stride + column * CELL
                )
                sums[np.uint64(y // CELL), column, orientation] += simd.total(pixels)


_load_cell = simd.loader(CELL)


@compiled()
def _sum_gradients(
    bordered: np.ndarray, height: int, width: int, compass: np.ndarray, sums: np.ndarray
) -> None:
    """A gradient votes for the directions within 45 degrees of its own, by its cosine's excess."""
    cosines, sines = simd.load(compass, 0), simd.load(compass, DIRECTIONS)
    dx, dy = np.empty(width, np.float32), np.empty(width, np.float32)
    floor = np.empty(width, np.float32)
    for y in range(height):
        for x in range(width):
            dx[x] = np.float32(bordered[y + 1, x + 2]) - np.float32(bordered[y + 1, x])
            dy[x] = np.float32(bordered[y + 2, x + 1]) - np.float32(bordered[y, x + 1])
            floor[x] = math.sqrt((dx[x] * dx[x] + dy[x] * dy[x]) * np.float32(0.5))
        for x in range(width):
            at = (y // CELL * sums.shape[1] + x // CELL) * DIRECTIONS
            votes = simd.maximum(cosines * dx[x] + sines * dy[x] - floor[x], 0)
            simd.store(sums, at, simd.load(sums, at) + votes)


@compiled()
def _count_patterns(
    bordered: np.ndarray, height: int, width: int, bins: np.ndarray, sums: np.ndarray
) -> None:
    """Local binary patterns: which of its eight neighbours are brighter than a pixel."""
    codes = np.empty(width, np.uint8)
    for y in range(height):
        above, row, below = bordered[y], bordered[y + 1], bordered[y + 2]
        for x in range(width):
            level = row[x + 1] + _PATTERN_MARGIN
            codes[x] = (
                (above[x] > level)
                | (above[x + 1] > level) << 1
                | (above[x + 2] > level) << 2
                | (row[x + 2] > level) << 3
                | (below[x + 2] > level) << 4
                | (below[x + 1] > level) << 5
                | (below[x] > level) << 6
                | (row[x] > level) << 7
            )
        cells = sums[y // CELL]
        for x in range(width):
            cells[np.uint64(x // CELL), bins[codes[x]]] += np.float32(1)


@compiled()
def _blurred_roots(sums: np.ndarray, unit: np.float32) -> np.ndarray:
    """sqrt(blur / unit), the blur being (1, 2, 1) / 4 each way with border cells repeated."""
    rows, columns, channels = sums.shape
    length, scale = columns * channels, np.float32(1 / 16) / unit
    source, roots = sums.reshape(rows, length), np.empty((rows, length), np.float32)
    left = np.empty(length + 2 * channels, np.float32)
    middle, right = left[channels:], left[2 * channels :]
    for y in range(rows):
        above, row, below = source[max(y - 1, 0)], source[y], source[min(y + 1, rows - 1)]
        for k in range(length):
            middle[k] = above[k] + row[k] + row[k] + below[k]
        for k in range(channels):
            left[k], middle[length + k] = middle[k], left[length + k]
        for k in range(length):
            roots[y, k] = math.sqrt((left[k] + middle[k] + middle[k] + right[k]) * scale)
    return roots.reshape(rows, columns, channels)
