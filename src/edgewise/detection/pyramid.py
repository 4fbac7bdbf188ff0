"""An image at every scale, rendered in pieces so that memory stays bounded."""

import math
from typing import NamedTuple

import numpy as np

from edgewise.boosting.channels import plain_array
from edgewise.detection.window import Window
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

SCALE_STEP = 2 ** (1 / 4)
_OVERHANG = 0.15  # The share of an object that may lie beyond the image's edge.
_load16 = simd.loader(16)


class Strip(NamedTuple):
    """Whole rows of windows of one level."""

    source: np.ndarray
    """The image, halved until one more halving would make it smaller than the level."""
    source_step: float
    step: float
    """Pixels of the source, and of the image, in one pixel of the level."""
    top: int
    left: int
    """Where the first window starts in the level. Negative beyond the image's edge."""
    rows: int
    columns: int

    def pixels(self, window: Window) -> np.ndarray:
        """All that the windows cover, and more on the right if they do not fill a vector."""
        height = window.height + (self.rows - 1) * window.cell
        width = window.width + (max(self.columns, simd.LANES) - 1) * window.cell
        return resample(self.source, self.source_step, self.top, self.left, height, width)

    def patch(self, window: Window, row: int, column: int) -> np.ndarray:
        """One window's part of `pixels`."""
        top, left = self.top + row * window.cell, self.left + column * window.cell
        return resample(self.source, self.source_step, top, left, *window.shape)

    def boxes(self, window: Window, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Where these windows' objects lie in the image."""
        width, height = window.object_width, window.object_height
        x, y = self.left + (window.width - width) / 2, self.top + (window.height - height) / 2
        return _boxes(rows, columns, (x, y, width, height), window.cell, self.step)


def strips(
    image: np.ndarray, window: Window, smallest: float, largest: float = np.inf, cells: int = 2**16
) -> list[Strip]:
    """The windows for objects from `smallest` to `largest` pixels wide that fit in the image.

    A strip has about so many `cells`, at most.
    """
    found = []
    height, width = image.shape
    source, halved = plain_array(image), 1
    # Half a step more, or objects between the last level and the limit would have no level near.
    limit = math.sqrt(SCALE_STEP) * min(
        largest, width, height * window.object_width / window.object_height
    )
    step = smallest / window.object_width
    top = -round((window.height - window.object_height) / 2 + _OVERHANG * window.object_height)
    left = -round((window.width - window.object_width) / 2 + _OVERHANG * window.object_width)
    while step * window.object_width <= limit:
        while step >= 2 * halved:
            source = resample(source, 2.0, 0, 0, *((side + 1) // 2 for side in source.shape))
            halved *= 2
        rows = max(int((height / step - 2 * top - window.height) / window.cell + 1.5), 1)
        columns = max(int((width / step - 2 * left - window.width) / window.cell + 1.5), 1)
        at_once = max(cells // columns, 16)
        for row in range(0, rows, at_once):
            start, count = top + row * window.cell, min(at_once, rows - row)
            found.append(Strip(source, step / halved, step, start, left, count, columns))
        step *= SCALE_STEP
    return found


def resample(
    source: np.ndarray, step: float, top: int, left: int, height: int, width: int
) -> np.ndarray:
    """Part of the source shrunk bilinearly by `step`, its edge pixels continuing beyond it."""
    pixels = np.empty((height, max(width, simd.LANES)), np.uint8)
    _resample(source, step, top, left, pixels)
    return pixels if width >= simd.LANES else pixels[:, :width].copy()


@compiled()
def _boxes(
    rows: np.ndarray, columns: np.ndarray, first: tuple[float, ...], cell: int, step: float
) -> np.ndarray:
    boxes = np.empty((len(rows), 4))
    for i in range(len(rows)):
        boxes[i, 0] = (first[0] + columns[i] * cell) * step
        boxes[i, 1] = (first[1] + rows[i] * cell) * step
        boxes[i, 2], boxes[i, 3] = first[2] * step, first[3] * step
    return boxes


@compiled()
def _resample(source: np.ndarray, step: float, top: int, left: int, pixels: np.ndarray) -> None:
    height, width = pixels.shape
    first, _ = _between(left, step, source.shape[1])
    last, _ = _between(left + width - 1, step, source.shape[1])
    count = min(last + 2, source.shape[1]) - first
    span = -(-width // simd.LANES) * simd.LANES
    columns, shares = np.zeros(span, np.uint32), np.zeros(span, np.int32)
    for x in range(width):
        column, shares[x] = _between(left + x, step, source.shape[1])
        columns[x] = column - first
    line = np.zeros(count + 2 * simd.LANES, np.uint16)
    pairs, gathered = np.empty(count + simd.LANES, np.int32), np.empty(span, np.int32)
    for y in range(height):
        row, share = _between(top + y, step, len(source))
        upper = row * source.shape[1] + first
        lower = min(row + 1, len(source) - 1) * source.shape[1] + first
        _blend_rows(source, upper, lower, share, count, line)
        # Neighbours travel in one word, so that the only loop without vectors is a bare copy.
        for x in range(0, count, simd.LANES):
            own, following = simd.load(line, x), simd.load(line, x + 1)
            simd.store(
                pairs, x, simd.convert(own, np.int32) | simd.convert(following, np.int32) << 16
            )
        for x in range(span):
            gathered[x] = pairs[columns[x]]
        for start in range(0, width, simd.LANES):
            x = min(start, width - simd.LANES)  # The last vector overlaps its neighbour.
            pair = simd.load(gathered, x)
            near, far = pair & 0xFFFF, pair >> 16 & 0xFFFF
            mixed = (near << 8) + (far - near) * simd.load(shares, x) + 2**15
            simd.store(pixels, y * width + x, simd.convert(mixed >> 16, np.uint8))


@compiled(inline="always")
def _blend_rows(
    source: np.ndarray, upper: int, lower: int, share: int, count: int, line: np.ndarray
) -> None:
    """`upper` and `lower` are offsets in the flat source."""
    vectors = min(count + 15, source.size - lower) // 16 * 16
    for x in range(0, vectors, 16):
        above = simd.convert(_load16(source, upper + x), np.uint16)
        below = simd.convert(_load16(source, lower + x), np.uint16)
        simd.store(line, x, above * (256 - share) + below * share)
    for x in range(vectors, count):  # Only at the very end of the source.
        line[x] = source.flat[upper + x] * (256 - share) + source.flat[lower + x] * share


@compiled(inline="always")
def _between(index: int, step: float, length: int) -> tuple[int, int]:
    """The source pixel at or before this pixel's centre, and the next one's share in 256ths."""
    place = int(min(max((index + 0.5) * step - 0.5, 0.0), length - 1.0) * 256 + 0.5)
    return place >> 8, place & 255
