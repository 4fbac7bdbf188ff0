"""The kinds of evidence: which cells make a neighbourhood, and how it is turned and pooled."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from edgewise.errors import InputError
from edgewise.hoc.adaptive.pyramid import BLURS, COLOUR, EDGES, LEVELS, LINES, MARGIN

POSES = 16  # Eight turns, and then the same mirrored.
MIRRORED = 12  # The pose that swaps left and right.
_COMPASS = np.array([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)])
_CHANNELS = {"edges": EDGES, "lines": LINES}


class Ring(NamedTuple):
    """Eight cells around a point, or with radius 0 the point's own."""

    channel: str
    blur: int
    radius: int


class Taps(NamedTuple):
    """What a neighbourhood reads in each pose: cells of edges or lines, then those of colour."""

    places: np.ndarray
    """(POSES, cells, 2, 4): blur, down, across and channel of the two places that a cell mixes."""
    orders: np.ndarray
    """int32 (POSES, cells of edges or lines, 8): the order in which to take their directions."""


@dataclass(frozen=True)
class Kind:
    name: str
    rings: tuple[Ring, ...]
    colour: int
    """The radius of a ring of differences from the point's own colour; 0 for no colour."""
    steered: bool
    """Turn and mirror each neighbourhood to a standard pose. If not, words come in mirror pairs."""
    dimensions: int
    words: int
    grid: int
    """Besides the whole image, pool in grid x grid regions; for 1, around the image's middle."""
    thinning: tuple[int, ...]
    """At each level, one cell in this many is a point. 0 skips the level."""
    spots: int = 0
    """Keep only this many points, which stand out most from their surroundings; 0 keeps all."""

    def __post_init__(self) -> None:
        # Kernels index with these unchecked, and they may come from a file.
        limits = [
            (self.colour, range(MARGIN + 1)),
            (self.dimensions, range(16, 257, 16)),
            (self.words, range(16, 257, 16)),
            (self.grid, range(9)),
            (self.spots, range(2**16)),
            (len(self.rings), range(1, 17)),
            (len(self.thinning), [LEVELS]),
            *((step, range(17)) for step in self.thinning),
            *((ring.blur, range(BLURS)) for ring in self.rings),
            *((ring.radius, range(MARGIN + 1)) for ring in self.rings),
        ]
        if not (
            all(type(value) is int and value in allowed for value, allowed in limits)
            and all(ring.channel in _CHANNELS for ring in self.rings)
            and any(self.thinning)
            and isinstance(self.name, str)
            and isinstance(self.steered, bool)
        ):
            raise InputError(f"The settings of the evidence {self.name!r} are out of range.")

    @property
    def hands(self) -> int:
        return 1 if self.steered else 2

    @property
    def width(self) -> int:
        """The number of values in a neighbourhood."""
        return self.taps.orders[0].size + (27 if self.colour else 0)

    @cached_property
    def taps(self) -> Taps:
        places, orders = zip(*map(self._posed, range(POSES)), strict=True)
        return Taps(np.array(places), np.array(orders, np.int32))

    @property
    def mirror(self) -> np.ndarray:
        """`values[mirror]` is a neighbourhood's mirror image."""
        places, orders = self.taps
        same = (places[MIRRORED, :, None] == places[0]).all(axis=(2, 3))
        cells, shapes = same.argmax(axis=1), len(orders[0])
        colours = 8 * shapes + 3 * (cells[shapes:, None] - shapes) + np.arange(3)
        return np.append(8 * cells[:shapes, None] + orders[MIRRORED], colours)

    def _posed(self, pose: int) -> tuple[list, list]:
        turned = (pose + np.arange(8) * (1 if pose < 8 else -1)) % 8
        order = {"edges": turned, "lines": turned % 4 + np.repeat([0, 4], 4)}
        places, orders = [], []
        for channel, blur, radius in self.rings:
            for direction in turned[: 8 if radius else 1]:
                places.append([(blur, *at, _CHANNELS[channel]) for at in _pair(radius, direction)])
                orders.append(order[channel])
        if self.colour:
            own = (1, 0, 0, COLOUR)
            places += [[(1, *_pair(self.colour, each)[1], COLOUR), own] for each in turned]
            places.append([own, own])
        return places, orders


def _pair(radius: int, direction: int | np.integer) -> tuple[np.ndarray, np.ndarray]:
    """Two cells whose middle is `radius` away. On a diagonal, that may lie between cells."""
    twice = round(radius * 2**0.5) if direction % 2 else 2 * radius
    return twice // 2 * _COMPASS[direction], (twice - twice // 2) * _COMPASS[direction]


def disc(channel: str, blur: int = 1, radius: int = 2) -> tuple[Ring, Ring]:
    return Ring(channel, blur, 0), Ring(channel, blur, radius)


_SHAPE = disc("edges") + disc("lines")
_FINE = disc("edges", 0, 1) + disc("lines", 0, 1)
_FAR = Ring("lines", 2, 4)
_USUAL = (4, 2, 1, 1, 1, 1)
KINDS = (
    # name, rings, colour, steered, dimensions, words, grid, thinning, spots
    Kind("upright lines", (*disc("lines"), _FAR), 0, False, 64, 32, 3, _USUAL),
    Kind("upright edges", disc("edges"), 0, False, 48, 32, 3, _USUAL),
    Kind("shapes", (*_SHAPE, _FAR), 0, True, 64, 64, 0, _USUAL),
    Kind("coloured shapes", _SHAPE, 2, True, 64, 64, 1, _USUAL),
    Kind("spots", _FINE + _SHAPE[1::2], 2, True, 32, 16, 0, (1, 1, 1, 1, 1, 0), 128),
)
