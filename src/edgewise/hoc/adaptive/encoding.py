"""From a pyramid's cells to one kind's Fisher vector. The kernels allocate nothing."""

import math

import numpy as np

from edgewise.hoc.adaptive.points import DISTANCE, FIRST, SECOND, SHARE, WEIGHT, X, Y
from edgewise.hoc.adaptive.pyramid import load_colour
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled
from edgewise.runtime.simd import NATIVE_LANES, load_native

TILE = 64  # Points that go through all the steps together, and so stay in the CPU's cache.
SLOTS = 5  # The whole image, and up to four regions.

_FLAT = 0.1  # Contrast that is not brought to full strength.
_FAINT = 0.3  # The contrast at which a point counts half.
_PLAIN = 0.02  # Contrast that a plain colour is credited with, or it would not count at all.
_SHARPNESS = 10.0  # Two words share a point in the ratio of exp(-5 distance^2).
_MIDDLE = 0.3  # The standard deviation of the image's middle, as a share of its sides.
_ROOT_FLOOR = 0.1  # Sums far below this share of their word's typical one are not magnified.

f32 = np.float32
_load16 = simd.loader(16)
_COUNTING = np.arange(16, dtype=np.int32)


@compiled()
def gather(
    cells: np.ndarray,
    starts: np.ndarray,
    offsets: np.ndarray,
    orders: np.ndarray,
    steered: bool,
    values: np.ndarray,
    points: np.ndarray,
) -> None:
    """Each point's neighbourhood, normalised for contrast. Faint ones lose weight.

    A row of `values` needs room for one value more than it gets.
    """
    members, shapes, width = offsets.shape[1], orders.shape[1], values.shape[1]
    for i in range(len(starts)):
        start, pose, row = starts[i], np.uint64(0), i * width
        if steered:
            # The strongest edge comes first, and its stronger side next.
            edges = simd.load(cells, start + cells.size // len(cells))
            turn, most = 0, simd.lane(edges, 0)
            for k in range(1, 8):
                turn = k if simd.lane(edges, k) > most else turn
                most = max(most, simd.lane(edges, k))
            left = simd.lane(edges, turn + 1 & 7) + simd.lane(edges, turn + 2 & 7)
            right = simd.lane(edges, turn + 7 & 7) + simd.lane(edges, turn + 6 & 7)
            pose = np.uint64(turn + 8 * (left < right))
        squares = simd.splat(0)
        for m in range(shapes):
            one, other = start + offsets[pose, m, 0], start + offsets[pose, m, 1]
            cell = simd.load(cells, one) + simd.load(cells, other)
            squares = simd.fma(cell, cell, squares)
            order = simd.load(orders, (np.int64(pose) * shapes + m) * 8)
            simd.store(values, row + 8 * m, simd.permute(cell, order))
        contrast = simd.total(squares) / f32(4 * shapes)
        gain = f32(0.5) / math.sqrt((contrast + f32(_FLAT)) * f32(shapes))
        for m in range(shapes):
            simd.store(values, row + 8 * m, simd.load(values, row + 8 * m) * gain)
        if members > shapes:
            row += 8 * shapes
            own = load_colour(cells, start + offsets[pose, members - 1, 0])
            spread = own * 0
            for m in range(8):
                spread += simd.absolute(
                    load_colour(cells, start + offsets[pose, shapes + m, 0]) - own
                )
            softening = simd.total(spread) + f32(0.4)
            for m in range(8):
                step = load_colour(cells, start + offsets[pose, shapes + m, 0]) - own
                step /= simd.sqrt((simd.absolute(step) + f32(0.01)) * softening)
                simd.store(values, row + 3 * m, step)
            simd.store(values, row + 24, own)
            contrast += f32(_PLAIN)
        points[i, WEIGHT] *= contrast / (contrast + f32(_FAINT))


@compiled()
def _multiply(rows: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    """A tile of rows times all of a matrix but its last row, plus that row."""
    depth, width = len(matrix) - 1, matrix.shape[1]
    for i in range(TILE // 8):
        at = 8 * i
        for column in range(0, width, NATIVE_LANES):
            a = b = c = d = e = f = g = h = load_native(matrix, depth * width + column)
            for k in range(depth):
                line = load_native(matrix, k * width + column)
                a, b = simd.fma(line, rows[at, k], a), simd.fma(line, rows[at + 1, k], b)
                c, d = simd.fma(line, rows[at + 2, k], c), simd.fma(line, rows[at + 3, k], d)
                e, f = simd.fma(line, rows[at + 4, k], e), simd.fma(line, rows[at + 5, k], f)
                g, h = simd.fma(line, rows[at + 6, k], g), simd.fma(line, rows[at + 7, k], h)
            for k, sums in enumerate((a, b, c, d, e, f, g, h)):
                simd.store(out, (at + k) * width + column, sums)


@compiled()
def assign(
    values: np.ndarray,
    projection: np.ndarray,
    closeness: np.ndarray,
    embedded: np.ndarray,
    products: np.ndarray,
    points: np.ndarray,
) -> None:
    """Project a tile of neighbourhoods to unit vectors, and find their two nearest words."""
    _multiply(values, projection, embedded)
    dimensions, words = embedded.shape[1], products.shape[1]
    for i in range(TILE):
        squares = _load16(embedded, 0) * 0
        for k in range(i * dimensions, (i + 1) * dimensions, 16):
            squares = simd.fma(_load16(embedded, k), _load16(embedded, k), squares)
        scale = f32(1) / math.sqrt(simd.total(squares) + f32(1e-12))
        for k in range(i * dimensions, (i + 1) * dimensions, 16):
            simd.store(embedded, k, _load16(embedded, k) * scale)
    _multiply(embedded, closeness, products)
    # Closeness in the high bits and the word in the low ones: a plain maximum finds both.
    unit, lowest = f32(2**21), np.int32(-(2**31))
    for i in range(len(points)):
        first = second = simd.convert(_load16(_COUNTING, 0) * 0 + lowest, np.int32)
        for k in range(0, words, 16):
            keys = simd.convert(_load16(products, i * words + k) * unit, np.int32) << 8
            keys |= _load16(_COUNTING, 0) + k
            second = simd.maximum(second, simd.minimum(first, keys))
            first = simd.maximum(first, keys)
        best = simd.largest(first)
        next_best = simd.largest(simd.select(first == best, second, first))
        odds = math.exp(f32((next_best >> 8) - (best >> 8)) * f32(_SHARPNESS / unit))
        points[i, FIRST], points[i, SECOND] = (
            min(best & 255, words - 1),
            min(next_best & 255, words - 1),
        )
        points[i, SHARE], points[i, DISTANCE] = f32(1) / (f32(1) + odds), 1 - 2 * (best >> 8) / unit


@compiled()
def pool(
    points: np.ndarray,
    embedded: np.ndarray,
    words: np.ndarray,
    inverse_spreads: np.ndarray,
    grid: int,
    sums: np.ndarray,
    usage: np.ndarray,
    backward: bool,
) -> None:
    """Add the points' standardised residuals, and their squares less one, to `sums`.

    `sums` is (hand, whole image and regions, word, 2 * dimensions). The second hand has the mirror
    images of the first one's words and regions. `usage` gains each word's weight and, last, the
    distances. `backward` leaves `sums` alone, and sets each point's weight to the inner product of
    `sums` with what the point would add.
    """
    _, regions, count, _ = sums.shape
    dimensions = words.shape[1]
    for i in range(len(points)):
        weight, product = points[i, WEIGHT], _load16(words, 0) * 0
        usage[len(words)] += weight * points[i, DISTANCE]
        for rank in range(2):
            word = int(points[i, FIRST + rank])
            share = weight * (f32(1) - points[i, SHARE] if rank else points[i, SHARE])
            usage[np.uint64(word)] += share
            hand = int(word >= count)
            x, y = f32(1) - points[i, X] if hand else points[i, X], points[i, Y]
            slots, shares = _regions(x, y, grid)
            for k in range(0, dimensions, 16):
                at = word * dimensions + k
                residual = _load16(embedded, i * dimensions + k) - _load16(words, at)
                residual *= _load16(inverse_spreads, at)
                first, second = (
                    residual * share,
                    (residual * residual - 1) * (share * f32(0.5**0.5)),
                )
                for slot in range(1 + min(grid * grid, SLOTS - 1)):
                    at = ((hand * regions + slots[slot] - hand) * count + word) * 2 * dimensions + k
                    means, squares = _load16(sums, at), _load16(sums, at + dimensions)
                    if backward:
                        product += (means * first + squares * second) * shares[slot]
                    else:
                        simd.store(sums, at, simd.fma(first, shares[slot], means))
                        simd.store(sums, at + dimensions, simd.fma(second, shares[slot], squares))
        if backward:
            points[i, WEIGHT] = simd.total(product)


@compiled(inline="always")
def _regions(x: float, y: float, grid: int) -> tuple[tuple, tuple]:
    """The regions that a point belongs to, and how much: bilinearly, or by a Gaussian."""
    across = min(max(x * f32(grid) - f32(0.5), f32(0)), f32(grid - 1))
    down = min(max(y * f32(grid) - f32(0.5), f32(0)), f32(grid - 1))
    column, row = max(min(int(across), grid - 2), 0), max(min(int(down), grid - 2), 0)
    right, low, corner = across - f32(column), down - f32(row), 1 + row * grid + column
    left, high = f32(1) - right, f32(1) - low
    if grid == 1:
        square = (x - f32(0.5)) ** 2 + (y - f32(0.5)) ** 2
        left = f32(math.exp(square * f32(-0.5 / _MIDDLE**2)))
    slots = 0, corner, corner + 1, corner + grid, corner + grid + 1
    return slots, (f32(1), left * high, right * high, left * low, right * low)


@compiled()
def find_gains(sums: np.ndarray, gains: np.ndarray, row: np.ndarray) -> None:
    """Normalise `sums` into `row`, and keep in `gains` the factor by which each was multiplied.

    Signed roots, of each sum and then of each word's length, keep a repeated texture from drowning
    the rest. The whole image has length 1, and so have the regions together. Two hands become their
    sum and their difference: what a mirror image has in common with the image, and the rest.
    """
    hands, regions, count, width = sums.shape
    whole, written = count * width, 0
    for start, stop in (0, whole), (whole, regions * whole):
        total = 1e-20
        for hand in range(hands):
            for at in range(hand * regions * whole + start, hand * regions * whole + stop, width):
                sizes = _load16(sums, 0) * 0
                for k in range(at, at + width, 16):
                    sizes += simd.absolute(_load16(sums, k))
                size = simd.total(sizes) + f32(1e-6)
                floor, scale = size * f32(_ROOT_FLOOR / width), f32(1) / math.sqrt(math.sqrt(size))
                squares = sizes * 0
                for k in range(at, at + width, 16):
                    gain = scale / simd.sqrt(simd.absolute(_load16(sums, k)) + floor)
                    simd.store(gains, k, gain)
                    gain *= _load16(sums, k)
                    squares = simd.fma(gain, gain, squares)
                total += simd.total(squares)
        scale = f32(1 / math.sqrt(total * hands))
        for k in range(start, stop, 16):
            simd.store(gains, k, _load16(gains, k) * scale)
            values, to = _load16(sums, k) * _load16(gains, k), written + k - start
            if hands == 2:
                at = regions * whole + k
                simd.store(gains, at, _load16(gains, at) * scale)
                mirrored = _load16(sums, at) * _load16(gains, at)
                simd.store(row, to + stop - start, values - mirrored)
                values += mirrored
            simd.store(row, to, values)
        written += hands * (stop - start)


@compiled()
def encode(
    cells: np.ndarray,
    starts: np.ndarray,
    points: np.ndarray,
    offsets: np.ndarray,
    orders: np.ndarray,
    steered: bool,
    grid: int,
    projection: np.ndarray,
    closeness: np.ndarray,
    words: np.ndarray,
    inverse_spreads: np.ndarray,
    values: np.ndarray,
    embedded: np.ndarray,
    products: np.ndarray,
    sums: np.ndarray,
    gains: np.ndarray,
    usage: np.ndarray,
    row: np.ndarray,
    backward: bool,
) -> None:
    """Gather, assign and pool all points, a tile at a time, and then normalise into `row`.

    It clears its own arrays, since NumPy would hand the GIL over for each.
    """
    for i in range(values.size):
        values.flat[i] = 0
    for at in range(0, 0 if backward else sums.size, 16):
        simd.store(sums, at, simd.convert(_load16(_COUNTING, 0) * 0, np.float32))
    for first in range(0, len(starts), TILE):
        tile = points[first : first + TILE]
        gather(cells, starts[first : first + TILE], offsets, orders, steered, values, tile)
        assign(values, projection, closeness, embedded, products, tile)
        pool(tile, embedded, words, inverse_spreads, grid, sums, usage, backward)
    if not backward:
        find_gains(sums, gains, row)
