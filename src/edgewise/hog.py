"""Dalal and Triggs's histogram of oriented gradients (CVPR 2005).

Unsigned gradients vote into 9 bins, interpolated in angle and position, under a Gaussian window
over each block of 2 x 2 cells of 8 px. Blocks are normalised by L2-Hys. The constants, and the
order of the values (block x, block y, cell x, cell y, bin), are those of OpenCV 4.
"""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from edgewise.errors import InputError
from edgewise.io.resampling import resize, to_grey
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled
from edgewise.runtime.threads import blocks, thread_map

CELL = 8
BINS = 9
BLOCK_VALUES = 4 * BINS
MAX_SIDE = 1024
_FIRST_EPSILON, _CLIP, _SECOND_EPSILON = 0.1 * BLOCK_VALUES, 0.2, 1e-3


def _pixel_weights() -> np.ndarray:
    """(2, 16): what each pixel along one axis of a block gives to its first and second cell."""
    pixel = np.arange(2 * CELL)
    window = np.exp(-0.5 * ((pixel - CELL) / (CELL / 2)) ** 2)
    share = np.maximum(0, 1 - np.abs((pixel + 0.5) / CELL - [[0.5], [1.5]]))
    return (window * share).astype(np.float32)


_WEIGHTS = _pixel_weights()
# arctan(r) / r on [-1, 1] in powers of r squared, to 1e-5 (Abramowitz and Stegun, 4.4.47); in bins.
_ARCTAN = tuple(c * BINS / np.pi for c in (0.999866, -0.3302995, 0.180141, -0.085133, 0.0208351))
# A column's histogram over a band of 8 rows is (bin, half of the block, cell y): the band is the
# top half of one block and the bottom half of the one above. A tenth bin stands in for bin 0.
_HISTOGRAM = (BINS + 1) * 4
# By row of the band, the weights that spread a vote over the lower or the upper of two bins.
_ROW_WEIGHTS = np.zeros((CELL, 2 * simd.LANES), np.float32)
_ROW_WEIGHTS[:, :4] = _ROW_WEIGHTS[:, -4:] = np.hstack(np.split(_WEIGHTS.T, 2))
_load4, _load32, _load36 = simd.loader(4), simd.loader(32), simd.loader(36)
_by_cell = simd.shuffler([4 * bin_ + cell_y for cell_y in range(2) for bin_ in range(BINS)])


@dataclass(frozen=True)
class HOGDescriptor:
    """HOG of the grey image, stretched to `side` x `side` pixels."""

    side: int = 64
    colour: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if isinstance(self.side, float) or self.side not in range(2 * CELL, MAX_SIDE + 1, CELL):
            raise InputError(
                f"HOG's side must be a multiple of {CELL} from {2 * CELL} to {MAX_SIDE}, "
                f"not {self.side!r}."
            )

    @property
    def size(self) -> int:
        return (self.side // CELL - 1) ** 2 * BLOCK_VALUES

    @property
    def decode_side(self) -> int:
        return 4 * self.side  # Leaves the short side enough pixels up to an aspect ratio of 4.

    @classmethod
    def default(cls, side: int = 64) -> Self:
        return cls(side)

    def describe(self, image: np.ndarray) -> np.ndarray:
        return hog_batch(resize(to_grey(image), self.side, self.side)[np.newaxis])[0]

    def to_state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**state)


def hog_batch(images: np.ndarray, threads: int = 1) -> np.ndarray:
    """float32 (n, size) descriptors of uint8 (n, side, side) images."""
    if images.dtype != np.uint8 or images.ndim != 3 or images.shape[1] != images.shape[2]:
        raise InputError(f"Expected uint8 (n, side, side), not {images.dtype} {images.shape}.")
    out = np.empty((len(images), HOGDescriptor(images.shape[1]).size), np.float32)
    pixels = np.ascontiguousarray(images).view()
    pixels.flags.writeable = False  # One array type, so one compilation.
    parts = blocks(len(images), 256)
    list(thread_map(lambda part: _describe(pixels[part], out[part]), parts, threads))
    return out


@compiled()
def _pad(image: np.ndarray, padded: np.ndarray) -> None:
    """Copy as floats inside a one-pixel border, mirrored so that gradients across it vanish."""
    side = len(image)
    for y in range(side + 2):
        source = 1 if y == 0 else side - 2 if y == side + 1 else y - 1
        for x in range(0, side, CELL):
            row = simd.convert(simd.load(image, source * side + x), np.float32)
            simd.store(padded, y * padded.shape[1] + CELL + x, row)
        padded[y, CELL - 1], padded[y, CELL + side] = image[source, 1], image[source, side - 2]


@compiled(inline="always")
def _vote(padded: np.ndarray, y: int, x: int) -> tuple[Any, Any, Any]:
    """Share 8 gradients, from (y, x) on, between the two bins around their angles.

    Returns the lower bin's place in a histogram, its vote, and the upper bin's vote.
    """
    stride = padded.shape[1]
    at = (y + 1) * stride + CELL + x
    dx = simd.load(padded, at + 1) - simd.load(padded, at - 1)
    dy = simd.load(padded, at + stride) - simd.load(padded, at - stride)
    magnitude = simd.sqrt(simd.fma(dx, dx, dy * dy))
    # The tangent of the angle to the diagonal stays within [-1, 1].
    across, down = simd.absolute(dx), simd.absolute(dy)
    tangent = (down - across) / simd.maximum(down + across, 1)
    square = tangent * tangent
    high = simd.fma(square, simd.fma(square, _ARCTAN[4], _ARCTAN[3]), _ARCTAN[2])
    series = simd.fma(square * square, high, simd.fma(square, _ARCTAN[1], _ARCTAN[0]))
    acute = simd.fma(tangent, series, BINS / 4 + 0.5)
    angle = simd.select(dx * dy < 0, BINS + 1 - acute, acute)  # Bin b is centred on b + 1.
    upper = simd.convert(angle, np.int32)
    upper_vote = magnitude * (angle - simd.convert(upper, np.float32))
    # Unsigned, bin -1 is the largest of all, and so becomes bin 8.
    place = simd.minimum(simd.convert((upper - 1) * 4, np.uint32), (BINS - 1) * 4)
    return place, magnitude - upper_vote, upper_vote


@compiled(inline="always")
def _keep(made: tuple[Any, Any, Any], x: int, places: np.ndarray, votes: np.ndarray) -> None:
    """`votes` holds 8 lower votes, then their 8 upper votes, and so on along the row."""
    simd.store(places, x, made[0])
    simd.store(votes, 2 * x, made[1])
    simd.store(votes, 2 * x + CELL, made[2])


@compiled()
def _pool_down(
    padded: np.ndarray, top: int, places: np.ndarray, votes: np.ndarray, columns: np.ndarray
) -> None:
    """Add a band's votes to the columns' histograms.

    Each row's votes are made while the row before is added: the two use different CPU units.
    """
    side = len(columns)
    for row in range(CELL):
        to_lower = simd.load(_ROW_WEIGHTS, 2 * row * simd.LANES)
        to_upper = simd.load(_ROW_WEIGHTS, (2 * row + 1) * simd.LANES)
        for left in range(0, side, CELL):
            made = _vote(padded, min(top + row + 1, side - 1), left)
            for step in range(CELL):
                # Unsigned indices skip numba's test for negative ones.
                at = (left + step) * _HISTOGRAM + places[np.uintp(left + step)]
                lower = votes[np.uintp(2 * left + step)]
                upper = votes[np.uintp(2 * left + CELL + step)]
                sums = simd.fma(to_lower, lower, simd.load(columns, at))
                simd.store(columns, at, simd.fma(to_upper, upper, sums))
            _keep(made, left, places, votes)


@compiled(inline="always")
def _pool_across(columns: np.ndarray, pooled: np.ndarray) -> None:
    """Pool the columns' histograms into (block x, cell x, histogram), and clear them."""
    zero = simd.splat(0)
    for part in range(0, _HISTOGRAM, simd.LANES):
        first = second = zero
        for strip in range(len(columns) // CELL):
            next_first = next_second = zero
            for x in range(CELL):
                at = (strip * CELL + x) * _HISTOGRAM + part
                values = simd.load(columns, at)
                simd.store(columns, at, zero)
                next_first = simd.fma(values, _WEIGHTS[0, x], next_first)
                second = simd.fma(values, _WEIGHTS[1, CELL + x], second)
                if x < CELL // 2:  # The other weights are zero.
                    first = simd.fma(values, _WEIGHTS[0, CELL + x], first)
                else:
                    next_second = simd.fma(values, _WEIGHTS[1, x], next_second)
            if strip:
                simd.store(pooled, (2 * strip - 2) * _HISTOGRAM + part, first)
                simd.store(pooled, (2 * strip - 1) * _HISTOGRAM + part, second)
            first, second = next_first, next_second


@compiled(inline="always")
def _join(above: np.ndarray, below: np.ndarray, block_y: int, out: np.ndarray) -> None:
    """Make a row of blocks from two bands' pooled histograms."""
    count = len(above) // 2
    for cell in range(len(above)):
        start = (((cell // 2) * count + block_y) * 2 + cell % 2) * 2 * BINS
        halves = _load36(above, cell * _HISTOGRAM) + _load36(below, cell * _HISTOGRAM + 2)
        simd.store(out, start, _by_cell(halves))
        for cell_y in range(2):
            tenth = above[cell, 4 * BINS + cell_y] + below[cell, 4 * BINS + 2 + cell_y]
            out[np.uintp(start + cell_y * BINS)] = simd.lane(halves, cell_y) + tenth


@compiled()
def _normalise(values: np.ndarray, out: np.ndarray, epsilon: float, ceiling: float) -> None:
    """Divide each block by its L2 norm plus `epsilon`, and clip it."""
    for at in range(0, len(values), BLOCK_VALUES):
        most, rest = _load32(values, at), _load4(values, at + 32)
        norm = np.sqrt(simd.total(most * most) + simd.total(rest * rest))
        scale = np.float32(1) / (norm + np.float32(epsilon))
        simd.store(out, at, simd.minimum(most * scale, ceiling))
        simd.store(out, at + 32, simd.minimum(rest * scale, ceiling))


@compiled()
def _describe(images: np.ndarray, out: np.ndarray) -> None:
    """The weights are separable, so pool down each band of 8 rows, and then across it."""
    side = images.shape[1]
    padded = np.empty((side + 2, side + 2 * CELL), np.float32)  # Keeps rows aligned.
    places = np.empty(side, np.uint32)
    votes = np.empty(2 * side, np.float32)
    columns = np.empty((side, _HISTOGRAM), np.float32)
    columns[:] = 0
    raw = np.empty(out.shape[1], np.float32)
    pooled = np.empty((2, 2 * (side // CELL - 1), _HISTOGRAM), np.float32)
    for number in range(len(images)):
        _pad(images[number], padded)
        for left in range(0, side, CELL):
            _keep(_vote(padded, 0, left), left, places, votes)
        for band in range(side // CELL):
            _pool_down(padded, band * CELL, places, votes, columns)
            _pool_across(columns, pooled[band % 2])
            if band:
                _join(pooled[1 - band % 2], pooled[band % 2], band - 1, raw)
        # L2-Hys: v = min(v / (|v| + epsilon), clip), and then v / (|v| + epsilon) again.
        _normalise(raw, raw, _FIRST_EPSILON, _CLIP)
        _normalise(raw, out[number], _SECOND_EPSILON, 1.0)
