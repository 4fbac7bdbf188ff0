"""The extended image set (Eqs. 1 to 5), as integral images.

Channel 0 is intensity. Channels 1 to B are Sobel gradients along (b - 1) 180 / B degrees; with no
padding they start one pixel further in. Normalisation adds a last channel, the edge energy.

Channels hold whole numbers and their integrals wrap around at 2^32, so a rectangle's sum is exact,
and the same in a patch as anywhere in a large image.
"""

from functools import cache
from typing import Any

import numpy as np

from edgewise.boosting.settings import Settings
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled
from edgewise.runtime.simd import load_native, splat_native
from edgewise.runtime.threads import blocks, thread_map

# A cell's gradients are divided by the root of its energy, so that faint edges count beside strong
# ones. The floor, per pixel and orientation, keeps noise in flat areas from counting too.
_ENERGY_FLOOR = 4.0
_COMPRESSED_UNIT = 16.0
_CONTRAST_FLOOR = 16.0
_LANES = simd.NATIVE_LANES
_ROUNDER = 1.5 * 2**23  # A float32 this large has no fraction, so adding it rounds.


def gradient_count(settings: Settings) -> int:
    """How many oriented channels there are. Plain Haar features need none."""
    return settings.orientations if settings.features != "haar" or settings.normalise else 0


def channel_shapes(height: int, width: int, settings: Settings) -> np.ndarray:
    """Rows and columns of cells in each channel of an image of this size: (channels, 2)."""
    edges = [(height - 2, width - 2)] * (gradient_count(settings) + settings.normalise)
    return np.array([(height, width), *edges]) // settings.cell


def integral_shape(height: int, width: int, settings: Settings) -> tuple[int, int, int]:
    channels = 1 + gradient_count(settings) + settings.normalise
    return channels, height // settings.cell + 1, width // settings.cell + 1


def integral_images(images: np.ndarray, settings: Settings, threads: int = 1) -> np.ndarray:
    """int32 (n, channels, rows + 1, columns + 1) from uint8 (n, height, width).

    Entry (y, x) is the sum of the cells above row y and left of column x.
    """
    images = plain_array(images)
    shape = integral_shape(images.shape[1], images.shape[2], settings)
    integrals = np.empty((len(images), *shape), np.int32)
    directions, printed = directions_of(gradient_count(settings)), settings.gradient == "printed"

    if threads == 1:  # The detector calls this for every small level of every image.
        integrate(images, directions, settings.cell, printed, integrals)
        return integrals

    def fill(part: slice) -> None:
        integrate(images[part], directions, settings.cell, printed, integrals[part])

    list(thread_map(fill, blocks(len(images), 512), threads))
    return integrals


def plain_array(array: np.ndarray) -> np.ndarray:
    """Contiguous and writable, since numba compiles a kernel again for any other kind."""
    return array if array.flags.carray else array.copy()


@cache
def directions_of(count: int) -> np.ndarray:
    """The cosine and sine of each bin's central angle, c_b in Eq. 5."""
    angles = np.arange(count) * np.pi / max(count, 1)
    return np.stack([np.cos(angles), np.sin(angles)], 1).round(12).astype(np.float32)


def channel_images(image: np.ndarray, settings: Settings) -> list[np.ndarray]:
    """One image's channels themselves, to look at."""
    cells = np.diff(np.diff(integral_images(image[None], settings)[0], axis=1), axis=2)
    shapes = channel_shapes(image.shape[0], image.shape[1], settings)
    return [plane[:rows, :columns] for plane, (rows, columns) in zip(cells, shapes, strict=True)]


def corner_offsets(rectangles: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Where rectangles' corners a, b, c, d lie in a flat integral image. The sum is a - b - c + d.

    A rectangle (Eq. 6) is (channel, top, left, bottom, right) in cells, bottom and right excluded.
    """
    corners = np.empty((*rectangles.shape[:-1], 4), np.uint32)
    _locate(rectangles.reshape(-1, 5), shape[-2], shape[-1], corners.reshape(-1, 4))
    return corners


def score_type(settings: Settings) -> type:
    """float64 holds plain features exactly. Normalised ones are rounded, so float32 will do."""
    return np.float32 if settings.normalise else np.float64


def window_norms(
    integrals: np.ndarray, origins: np.ndarray, window: tuple[int, int], settings: Settings
) -> np.ndarray:
    """For each window: its mean intensity per cell, a gain for intensity and one for gradients.

    `origins` are the windows' top left corners in the flat integrals.
    """
    norms: np.ndarray = np.empty((len(origins), 3), score_type(settings))
    if not settings.normalise:
        norms[:] = 0, 1, 1
        return norms
    whole, per_cell = whole_window(window, settings)
    _measure(
        integrals.reshape(-1), origins, corner_offsets(whole, integrals.shape), per_cell, norms
    )
    return norms


def whole_window(window: tuple[int, int], settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """A window's rectangles on the intensity and energy channels, and one over their areas."""
    shapes = channel_shapes(*window, settings)
    whole = np.array([(0, 0, 0, *shapes[0]), (len(shapes) - 1, 0, 0, *shapes[-1])], np.int32)
    return whole, 1 / shapes[[0, -1]].prod(1).astype(np.float32)


@compiled(inline="always")
def norms_from_means(intensity: Any, energy: Any) -> tuple[Any, Any, Any]:
    """A row of `window_norms`, from a window's means. They may be numbers or SIMD vectors."""
    gain = np.float32(256) / (energy + np.float32(_CONTRAST_FLOOR))
    return intensity, gain * gain, gain  # Energy grows with the root of contrast.


@compiled(inline="always")
def rectangle_sum(flat: np.ndarray, origin: int, a: int, b: int, c: int, d: int) -> np.int32:
    """Eq. 7, before it is divided by the area."""
    return np.int32(flat[origin + a] - flat[origin + b] - flat[origin + c] + flat[origin + d])


@compiled()
def _measure(
    flat: np.ndarray, origins: np.ndarray, at: np.ndarray, per_cell: np.ndarray, norms: np.ndarray
) -> None:
    for i in range(len(origins)):
        intensity = rectangle_sum(flat, origins[i], at[0, 0], at[0, 1], at[0, 2], at[0, 3])
        energy = rectangle_sum(flat, origins[i], at[1, 0], at[1, 1], at[1, 2], at[1, 3])
        norms[i, 0], norms[i, 1], norms[i, 2] = norms_from_means(
            np.float32(intensity) * per_cell[0], np.float32(energy) * per_cell[1]
        )


@compiled()
def _locate(rectangles: np.ndarray, rows: int, columns: int, corners: np.ndarray) -> None:
    for i in range(len(rectangles)):
        top = (rectangles[i, 0] * rows + rectangles[i, 1]) * columns
        bottom = (rectangles[i, 0] * rows + rectangles[i, 3]) * columns
        corners[i, 0] = top + rectangles[i, 2]
        corners[i, 1] = top + rectangles[i, 4]
        corners[i, 2] = bottom + rectangles[i, 2]
        corners[i, 3] = bottom + rectangles[i, 4]


@compiled()
def integrate(
    images: np.ndarray, directions: np.ndarray, cell: int, printed: bool, integrals: np.ndarray
) -> None:
    """Fill `integrals`. Gradient channels are smaller, and their spare entries are undefined."""
    height, width = images.shape[1:]
    _, channels, rows, columns = integrals.shape
    # Rows have room for whole vectors, and for the neighbours of their last lanes.
    span = -(-width // _LANES) * _LANES
    lines = np.zeros((cell + 2, span + cell + 2), np.float32)
    gradients = np.empty((cell, 2, span), np.float32)
    totals = np.zeros(span + cell * 2 * _LANES, np.float32)
    cells = np.zeros((channels, -(-columns // _LANES) * _LANES), np.float32)
    whole = np.empty(cells.shape[1], np.int32)
    for n in range(len(images)):
        image, integral = images[n], integrals[n]
        for channel in range(channels):
            for x in range(columns):
                integral[channel, 0, x] = 0
        for row in range(rows - 1):
            for y in range(min(cell + 2, height - row * cell)):
                source = np.uint64(row * cell + y)
                for x in range(width):
                    lines[y, x] = image[source, x]
            for x in range(0, span, _LANES):
                total = splat_native(0)
                for y in range(cell):
                    total += load_native(lines, y * lines.shape[1] + x)
                simd.store(totals, x, total)
            _pool(totals, cell, cells, 0)
            if len(directions):
                _sobel(lines, printed, gradients)
            for b in range(len(directions)):
                if cell == 4 and not printed:  # The detector's usual case, with loops unrolled.
                    _project(gradients, 4, directions[b, 0], directions[b, 1], False, totals)
                else:
                    _project(gradients, cell, directions[b, 0], directions[b, 1], printed, totals)
                _pool(totals, cell, cells, b + 1)
            if channels > len(directions) + 1:
                _compress(cells, cell)
            for channel in range(channels):
                _add_row(cells, channel, row, whole, integral)


@compiled(inline="always")
def _sobel(lines: np.ndarray, printed: bool, gradients: np.ndarray) -> None:
    """Eqs. 1 and 2: gx and gy of the 3x3 blocks whose top left corners are in one row of cells."""
    cell, _, span = gradients.shape
    down = lines.shape[1]
    for y in range(cell):
        for x in range(0, span, _LANES):
            at = y * down + x
            falling = load_native(lines, at + 2 * down + 2) - load_native(lines, at)
            rising = load_native(lines, at + 2) - load_native(lines, at + 2 * down)
            across = load_native(lines, at + down + 2) - load_native(lines, at + down)
            downwards = load_native(lines, at + 2 * down + 1) - load_native(lines, at + 1)
            gx, gy = falling + rising + across * 2, falling - rising + downwards * 2
            if printed:  # Eq. 4's arctangent lies between -90 and 90 degrees.
                gx, gy = simd.absolute(gx), simd.select(gx < 0, gy * -1, gy)
            simd.store(gradients, 2 * y * span + x, gx)
            simd.store(gradients, (2 * y + 1) * span + x, gy)


@compiled(inline="always")
def _project(
    gradients: np.ndarray, cell: int, cos: float, sin: float, printed: bool, totals: np.ndarray
) -> None:
    """Eqs. 3 to 5, summed down each column: g cos(d - c) equals gx cos c + gy sin c."""
    span = gradients.shape[2]
    for x in range(0, span, _LANES):
        total = splat_native(0)
        for y in range(cell):
            at = 2 * y * span + x
            along = load_native(gradients, at) * cos + load_native(gradients, at + span) * sin
            total += along if printed else simd.absolute(along)
        simd.store(totals, x, total)


@compiled(forceinline=True, _nrt=False)
def _pool(totals: np.ndarray, cell: int, cells: np.ndarray, channel: int) -> None:
    """Add up the columns of each cell."""
    if cell == 4:  # A constant stride gets vector code.
        for x in range(cells.shape[1]):
            cells[channel, x] = (
                totals[4 * x] + totals[4 * x + 1] + totals[4 * x + 2] + totals[4 * x + 3]
            )
        return
    for x in range(cells.shape[1]):
        cells[channel, x] = totals[np.uint64(x * cell)]
    for step in range(1, cell):
        for x in range(cells.shape[1]):
            cells[channel, x] += totals[np.uint64(x * cell + step)]


@compiled(inline="always")
def _add_row(
    cells: np.ndarray, channel: int, row: int, whole: np.ndarray, integral: np.ndarray
) -> None:
    before = 0
    for x in range(0, len(whole), _LANES):
        rounded = load_native(cells, channel * len(whole) + x) + _ROUNDER - _ROUNDER
        values = simd.convert(rounded, np.int32)
        totals = simd.running_total(values)
        simd.store(whole, x, totals - values + before)
        before += simd.lane(totals, _LANES - 1)
    above, below = integral[channel, row], integral[channel, row + 1]
    for x in range(len(below)):
        below[x] = above[x] + whole[x]


@compiled(inline="always")
def _compress(cells: np.ndarray, cell: int) -> None:
    """Fill the energy channel, and divide all gradient channels by its root."""
    last, span = len(cells) - 1, cells.shape[1]
    for x in range(0, span, _LANES):
        energy = splat_native(0)
        for channel in range(1, last):
            energy += load_native(cells, channel * span + x) * (1 / (last - 1))
        simd.store(cells, last * span + x, energy)
        factor = _COMPRESSED_UNIT * cell / simd.sqrt(energy + _ENERGY_FLOOR * cell * cell)
        for channel in range(1, last + 1):
            simd.store(cells, channel * span + x, load_native(cells, channel * span + x) * factor)
