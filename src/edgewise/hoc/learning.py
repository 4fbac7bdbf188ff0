"""Learning layer 2: which arrangements of three edge elements are common in general images."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edgewise.errors import InputError
from edgewise.hoc.elements import Elements, check_long_side, image_elements
from edgewise.hoc.gabor import ORIENTATIONS
from edgewise.hoc.matching import (
    BATCH,
    MIN_MATCH,
    Layout,
    Subparts,
    best_ranks,
    index_subparts,
    lay_out,
)
from edgewise.hoc.parts import REACH, WINDOW, Parts
from edgewise.runtime.jit import compiled
from edgewise.runtime.threads import thread_map

# A neighbour counts if it touches the centre element without lying on it: 4 to 6 px, rounded.
NEAREST, FARTHEST = 3.5, 6.5
BLUR_SIGMA = 0.75
PEAKS_PER_MAP = 4
MAP_SIDE = 2 * REACH + 1


class Peaks(NamedTuple):
    """Places where one orientation is often found around another, sorted by the centre's."""

    centres: np.ndarray
    orientations: np.ndarray
    offsets: np.ndarray
    tolerances: np.ndarray


def learn_parts(
    images: Iterable[np.ndarray], size: int = 77, long_side: int = 300, threads: int = 1
) -> Parts:
    """The most frequent parts of each centre orientation, from uint8 images in any order."""
    check_long_side(long_side)
    if size < 1 or size % 1:
        raise InputError(f"A library's size must be a whole number from 1, not {size}.")
    layers = list(thread_map(partial(image_elements, long_side=long_side), images, threads))
    if not layers:
        raise InputError("There are no images to learn parts from.")
    peaks = find_peaks(np.asarray(sum(thread_map(cooccurrences, layers, threads))))
    count = partial(count_pairs, subparts=index_subparts(*peaks))
    return _most_frequent(peaks, np.asarray(sum(thread_map(count, layers, threads))), int(size))


def cooccurrences(elements: Elements) -> np.ndarray:
    """Counts (centre orientation, neighbour orientation, y, x), by each pixel's strongest."""
    height, width = elements.shape
    strongest = np.full((height + 2 * REACH, width + 2 * REACH), ORIENTATIONS, np.uint8)
    x, y = elements.positions.T
    strongest[y + REACH, x + REACH] = elements.responses.argmax(axis=1)
    distances = np.hypot(*np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1])
    ring = np.argwhere((distances >= NEAREST) & (distances <= FARTHEST))
    counts = np.zeros((ORIENTATIONS, ORIENTATIONS + 1, MAP_SIDE, MAP_SIDE), np.int64)
    _count_neighbours(elements.positions, strongest, np.ascontiguousarray(ring, np.uint32), counts)
    return counts[:, :ORIENTATIONS]


def find_peaks(maps: np.ndarray) -> Peaks:
    """The highest separate local maxima of each blurred map, with the patch around each."""
    steps = np.arange(MAP_SIDE)
    blur = np.exp(-(((steps[:, None] - steps) / BLUR_SIGMA) ** 2) / 2)
    # Rounded so that the two halves of a symmetric map tie on every CPU.
    blurred = np.round(blur @ maps @ blur, 3)
    patches = sliding_window_view(blurred, (WINDOW, WINDOW), axis=(2, 3))
    heights = patches[..., WINDOW // 2, WINDOW // 2]
    is_peak = (heights == patches.max(axis=(-2, -1))) & (heights > 0)
    found = []
    for pair in np.ndindex(ORIENTATIONS, ORIENTATIONS):
        highest_first = np.argsort(-heights[pair][is_peak[pair]], kind="stable")
        kept: list[np.ndarray] = []
        for place in np.argwhere(is_peak[pair])[highest_first]:
            if all(np.abs(place - other).max() > WINDOW // 2 for other in kept):
                kept.append(place)
        # In reading order, so that a near tie in height cannot reorder a part's subparts.
        found += sorted((*pair, *place) for place in kept[:PEAKS_PER_MAP])
    centres, orientations, y, x = index = tuple(np.array(found, np.int64).reshape(-1, 4).T)
    tolerances = (patches[index] / heights[index][:, None, None]).astype(np.float32)
    return Peaks(centres, orientations, np.column_stack([x, y]) + WINDOW // 2 - REACH, tolerances)


def count_pairs(elements: Elements, subparts: Subparts) -> np.ndarray:
    """[s, t] for s < t: the number of elements around which both subparts match."""
    return _count_pairs(lay_out(*elements), subparts)


def _most_frequent(peaks: Peaks, pair_counts: np.ndarray, size: int) -> Parts:
    apart = np.abs(peaks.offsets[:, None] - peaks.offsets).max(axis=-1, initial=0) >= WINDOW
    pairs = np.argwhere(np.triu(apart & (peaks.centres[:, None] == peaks.centres)))
    first, second = pairs.T
    counts = pair_counts[first, second]
    if (available := np.count_nonzero(counts)) < size:
        raise InputError(
            f"These images yield only {available} different parts, and {size} were asked for. "
            "Use more images with varied edges, or a smaller library."
        )
    # The centre orientations take turns, or horizons and their like would fill half the library.
    by_count = np.argsort(-counts, kind="stable")[:available]
    centres = peaks.centres[first[by_count]]
    turns = np.eye(ORIENTATIONS, dtype=int)[centres].cumsum(axis=0)[np.arange(available), centres]
    chosen = by_count[np.sort(np.argsort(turns, kind="stable")[:size])]
    subparts = pairs[chosen]
    return Parts(
        peaks.centres[first[chosen]],
        peaks.orientations[subparts],
        peaks.offsets[subparts],
        peaks.tolerances[subparts],
        counts[chosen],
    )


@compiled()
def _count_neighbours(
    positions: np.ndarray, strongest: np.ndarray, ring: np.ndarray, counts: np.ndarray
) -> None:
    for pixel in range(len(positions)):
        x, y = np.uint32(positions[pixel, 0]), np.uint32(positions[pixel, 1])
        centre = strongest[y + REACH, x + REACH]
        for neighbour in range(len(ring)):
            dy, dx = ring[neighbour, 0], ring[neighbour, 1]
            counts[centre, strongest[y + dy, x + dx], dy, dx] += 1


@compiled()
def _count_pairs(layout: Layout, subparts: Subparts) -> np.ndarray:
    counts = np.zeros((len(subparts.fits), len(subparts.fits)), np.int64)
    ranks, fits = np.empty(BATCH, np.uint8), np.empty((len(counts), BATCH), np.float32)
    for centre in range(ORIENTATIONS):
        for start in range(layout.starts[centre], layout.starts[centre + 1], BATCH):
            anchors = layout.anchors[start : min(start + BATCH, layout.starts[centre + 1])]
            for second in range(subparts.starts[centre], subparts.starts[centre + 1]):
                best_ranks(layout.patterns, anchors, subparts, second, ranks)
                for k in range(len(anchors)):
                    fits[second, k] = subparts.fits[second, ranks[k]]
                for first in range(subparts.starts[centre], second):
                    both = 0
                    for k in range(len(anchors)):
                        both += fits[first, k] * fits[second, k] >= np.float32(MIN_MATCH)
                    counts[first, second] += both
    return counts
