"""Where a kind of evidence reads the pyramid: on a lattice, or at the spots that stand out most."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from edgewise.hoc.adaptive.kinds import Kind
from edgewise.hoc.adaptive.pyramid import CHANNELS, COLOUR, LEVELS, MARGIN, Pyramid
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

X, Y, LEVEL, WEIGHT, FIRST, SECOND, SHARE, DISTANCE, FIELDS = range(9)
"""What is known of a point: where it is, from 0 to 1, and how much it counts. Later, its two
nearest words, the first one's share of it, and its squared distance from that word."""

_SPOT_POWER = 2.5  # The higher, the more the strongest spot outweighs the rest.
_USUAL_FLOOR = 0.02  # Channels that an image lacks are not magnified without limit.
_load_shape = simd.loader(COLOUR)


class Points(NamedTuple):
    starts: np.ndarray
    """Each one's place in the flat cells."""
    fields: np.ndarray
    offsets: np.ndarray
    """From there to `Taps.places`."""


def points_of(kind: Kind, pyramid: Pyramid) -> Points:
    _, height, span, _ = pyramid.cells.shape
    starts, fields = np.empty(height * span, np.int64), np.empty((height * span, FIELDS), "f")
    thinning = np.array(kind.thinning)
    chosen: slice | np.ndarray = slice(
        _find(pyramid.cells, pyramid.levels, thinning, kind.spots > 0, starts, fields)
    )
    if kind.spots:
        strengths = fields[chosen, WEIGHT]
        chosen = np.argsort(-strengths)[: kind.spots]
        strengths[chosen] = (strengths[chosen] / (strengths.max(initial=0) + 1e-6)) ** _SPOT_POWER
    return Points(starts[chosen], fields[chosen], _offsets(kind, height, span))


@lru_cache(256)
def _offsets(kind: Kind, height: int, span: int) -> np.ndarray:
    return kind.taps.places @ np.array([height * span * CHANNELS, span * CHANNELS, CHANNELS, 1])


@compiled(nogil=False)  # Handing the GIL over takes longer than this does.
def _find(
    cells: np.ndarray,
    levels: np.ndarray,
    thinning: np.ndarray,
    spots: bool,
    starts: np.ndarray,
    fields: np.ndarray,
) -> int:
    """Fill in the lattice's points and count them. With `spots`, weigh each by how it stands out.

    That is how far its edges and lines exceed all of a ring's around it, in units of what is usual
    for their direction. So stripes, borders and an even texture do not stand out.
    """
    count, down, blurred = 0, cells.shape[2] * CHANNELS, cells.size // len(cells)
    for level in range(LEVELS):
        top, rows, columns = levels[level, 0], levels[level, 1], levels[level, 2]
        step, first = thinning[level], count
        for y in range(rows if step else 0):
            for x in range(y * (step // 2) % step if columns >= step else 0, columns, step):
                starts[count] = (top + MARGIN + y) * down + (MARGIN + x) * CHANNELS
                fields[count, X], fields[count, Y] = (x + 0.5) / columns, (y + 0.5) / rows
                fields[count, LEVEL], fields[count, WEIGHT] = level, 1
                count += 1
        if not spots or not step:
            continue
        usual = _load_shape(cells, starts[first]) * 0
        for i in range(first, count):
            own = _load_shape(cells, blurred + starts[i])
            usual = simd.fma(own, own, usual)
        unit = 1 / (usual / (count - first) + _USUAL_FLOOR)
        for i in range(first, count):
            at = blurred + starts[i]
            own, ring = _load_shape(cells, at), unit * 0
            for reach in 3 * CHANNELS, 3 * down, 2 * (down + CHANNELS), 2 * (down - CHANNELS):
                pair = simd.maximum(_load_shape(cells, at + reach), _load_shape(cells, at - reach))
                ring = simd.maximum(ring, pair)
            fields[i, WEIGHT] = simd.total(simd.maximum(own * own - ring * ring, 0) * unit)
    return count
