"""Finding a subpart: the best-placed element of its orientation inside its 5x5 window.

Every pixel stores, for each orientation, five bits that say which of the five pixels from it
rightward hold an element. A row of a window is then one lookup in a table of 32 entries.
"""

from typing import NamedTuple

import numpy as np

from edgewise.hoc.gabor import ORIENTATIONS
from edgewise.hoc.parts import REACH, WINDOW
from edgewise.runtime.jit import compiled

MIN_MATCH = 0.315  # A part is present where the product of its two subparts' fits reaches this.
PLACES = WINDOW * WINDOW
PATTERNS = 1 << WINDOW
BATCH = 256  # Elements matched at a time, so that their results stay in the L1 cache.


class Subparts(NamedTuple):
    """Lookup tables for S subparts. A rank orders a window's places, best first; 25 is none."""

    starts: np.ndarray  # (7,): those around centre orientation k are starts[k]:starts[k + 1]
    orientations: np.ndarray  # uint32 (S,)
    corners: np.ndarray  # uint32 (S, 2): the window's top-left x and y, plus REACH
    ranks: np.ndarray  # uint8 (S, 5, 32): the best rank in this row, given its bit pattern
    fits: np.ndarray  # float32 (S, 26): the tolerance weight of each rank
    places: np.ndarray  # uint32 (S, 26, 2): x and y of each rank, plus REACH


def index_subparts(
    centres: np.ndarray, orientations: np.ndarray, offsets: np.ndarray, tolerances: np.ndarray
) -> Subparts:
    """Tables for subparts that are sorted by their centre's orientation."""
    weights = tolerances.reshape(-1, PLACES)
    best_first = np.argsort(-weights, axis=1, kind="stable")
    place_ranks = np.argsort(best_first, axis=1).reshape(-1, WINDOW, 1, WINDOW)
    occupied = np.arange(PATTERNS)[:, None] >> np.arange(WINDOW) & 1
    corners = offsets + REACH - WINDOW // 2
    places = corners[:, None] + np.stack([best_first % WINDOW, best_first // WINDOW], axis=-1)
    fits = np.take_along_axis(weights, best_first, axis=1)
    return Subparts(
        np.searchsorted(centres, np.arange(ORIENTATIONS + 1)),
        np.ascontiguousarray(orientations, np.uint32),
        np.ascontiguousarray(corners, np.uint32),
        np.ascontiguousarray(np.where(occupied, place_ranks, PLACES).min(axis=-1), np.uint8),
        np.ascontiguousarray(np.pad(fits, ((0, 0), (0, 1))), np.float32),
        np.ascontiguousarray(np.pad(places, ((0, 0), (0, 1), (0, 0))), np.uint32),
    )


class Layout(NamedTuple):
    """An image's elements arranged for matching, on a canvas with a margin of REACH all round."""

    starts: np.ndarray  # (7,): the elements of orientation k are starts[k]:starts[k + 1]
    pixels: np.ndarray  # uint32 (m,): each element's row in `Elements`
    anchors: np.ndarray  # uint32 (m,): the flat index of the place REACH above and left of it
    patterns: np.ndarray  # uint8 (6, canvas height, canvas width): the five bits


@compiled()
def lay_out(shape: tuple[int, int], positions: np.ndarray, responses: np.ndarray) -> Layout:
    span = shape[1] + 2 * REACH
    patterns = np.zeros((ORIENTATIONS, shape[0] + 2 * REACH, span), np.uint8)
    starts = np.zeros(ORIENTATIONS + 1, np.int64)
    pixels = np.empty(responses.size + 1, np.uint32)
    anchors = np.empty(responses.size, np.uint32)
    count = 0
    for orientation in range(ORIENTATIONS):
        for pixel in range(len(positions)):
            pixels[np.uint64(count)] = pixel
            count += responses[pixel, orientation] > 0
        starts[orientation + 1] = count
        plane = patterns[orientation].reshape(-1)
        for element in range(starts[orientation], count):
            pixel = pixels[element]
            anchors[element] = anchor = positions[pixel, 1] * span + positions[pixel, 0]
            for column in range(WINDOW):
                plane[np.uint64(anchor + REACH * span + REACH - column)] |= 1 << column
    return Layout(starts, pixels[:count], anchors[:count], patterns)


@compiled()
def best_ranks(
    patterns: np.ndarray, anchors: np.ndarray, subparts: Subparts, subpart: int, out: np.ndarray
) -> None:
    """The rank of the subpart's best occupied place, around each of these elements."""
    span, ranks = patterns.shape[2], subparts.ranks[subpart].reshape(-1)
    corner = subparts.corners[subpart, 1] * span + subparts.corners[subpart, 0]
    plane = patterns[subparts.orientations[subpart]].reshape(-1)[corner:]
    for element in range(len(anchors)):
        rank = np.uint8(PLACES)
        for row in range(WINDOW):
            pattern = plane[np.uint64(anchors[element] + row * span)]
            rank = min(rank, ranks[np.uint64(row * PATTERNS + pattern)])
        out[element] = rank
