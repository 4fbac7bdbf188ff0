"""Layer 2: detecting a library's parts among an image's edge elements."""

from typing import NamedTuple

import numpy as np

from edgewise.hoc.elements import Elements
from edgewise.hoc.gabor import ORIENTATIONS
from edgewise.hoc.matching import (
    BATCH,
    MIN_MATCH,
    PLACES,
    Layout,
    Subparts,
    best_ranks,
    index_subparts,
    lay_out,
)
from edgewise.hoc.parts import REACH, WINDOW, Parts
from edgewise.runtime.jit import compiled

CELL = 2  # Each part keeps its best score in every cell of this many pixels squared.
GEOMETRY_POWER = 0.6


class Detections(NamedTuple):
    """Every cell that holds an edge, with the score of each part there: 0 where it is absent."""

    positions: np.ndarray  # float32 (n, 2): x, y of the cell's middle; pixel k spans k to k + 1
    scores: np.ndarray  # float32 (n, L)


class PartFinder:
    """A library arranged for detection, so that parts with a subpart in common match it once."""

    def __init__(self, parts: Parts) -> None:
        described = np.column_stack(
            [
                np.repeat(parts.centres, 2),
                parts.orientations.reshape(-1),
                parts.offsets.reshape(-1, 2),
                parts.tolerances.reshape(-1, WINDOW * WINDOW),
            ]
        )
        distinct, used = np.unique(described, axis=0, return_inverse=True)
        geometry = distinct[:, :4].astype(int)
        self._subparts = index_subparts(
            geometry[:, 0], geometry[:, 1], geometry[:, 2:], distinct[:, 4:]
        )
        self._geometry_scores = self._subparts.fits ** np.float32(GEOMETRY_POWER)
        order = np.argsort(parts.centres, kind="stable")
        self._starts = np.searchsorted(parts.centres[order], np.arange(ORIENTATIONS + 1))
        self._members = np.column_stack([order, used.reshape(-1, 2)[order]]).astype(np.uint32)

    def detect(self, elements: Elements) -> Detections:
        """The set of detected parts of the paper's Eq. 1, trying every element as a centre.

        With fits m1 and m2, a part scores (m1 m2)^0.6 times the mean of its three responses.
        """
        middles, cells = _cells(elements.positions, elements.shape[1])
        tables = self._subparts, self._geometry_scores, self._starts, self._members
        scores = _score(lay_out(*elements), elements.responses, cells, len(middles), *tables)
        return Detections(middles, scores)


@compiled()
def _cells(positions: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The middles of the cells that hold these pixels, and each pixel's cell."""
    middles = np.empty((len(positions), 2), np.float32)
    cells = np.empty(len(positions), np.uint32)
    latest = np.zeros((width, 2), np.int64)  # for each column: its last cell's row + 1, and number
    count = 0
    for pixel in range(len(positions)):
        column, row = np.uint64(positions[pixel, 0] // CELL), positions[pixel, 1] // CELL
        is_new = latest[column, 0] <= row
        cell = count if is_new else latest[column, 1]
        latest[column, 0], latest[column, 1], cells[pixel] = row + 1, cell, cell
        middles[cell, 0], middles[cell, 1] = (column + 0.5) * CELL, (row + 0.5) * CELL
        count += is_new
    return middles[:count], cells


@compiled()
def _score(
    layout: Layout,
    responses: np.ndarray,
    cells: np.ndarray,
    cell_count: int,
    subparts: Subparts,
    geometry_scores: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
) -> np.ndarray:
    _, height, span = layout.patterns.shape
    pixel_at = np.zeros(height * span, np.uint32)
    for element in range(len(layout.pixels)):
        pixel_at[layout.anchors[element] + REACH * span + REACH] = layout.pixels[element]
    scores = np.zeros((cell_count, len(members)), np.float32)
    ranks, steps = np.empty(BATCH, np.uint8), np.empty(PLACES + 1, np.uint32)
    geometry = np.empty((len(geometry_scores), BATCH), np.float32)
    contrast = np.empty((len(geometry_scores), BATCH), np.float32)
    own, score = np.empty(BATCH, np.float32), np.empty(BATCH, np.float32)
    rows = np.empty(BATCH, np.uint64)
    floor = np.float32(MIN_MATCH**GEOMETRY_POWER)
    for centre in range(ORIENTATIONS):
        for start in range(layout.starts[centre], layout.starts[centre + 1], BATCH):
            stop = min(start + BATCH, layout.starts[centre + 1])
            anchors, pixels = layout.anchors[start:stop], layout.pixels[start:stop]
            for k in range(len(pixels)):
                own[k], rows[k] = responses[pixels[k], centre], cells[pixels[k]] * len(members)
            for subpart in range(subparts.starts[centre], subparts.starts[centre + 1]):
                best_ranks(layout.patterns, anchors, subparts, subpart, ranks)
                orientation, places = subparts.orientations[subpart], subparts.places[subpart]
                for rank in range(PLACES + 1):
                    steps[rank] = places[rank, 1] * span + places[rank, 0]
                for k in range(len(pixels)):
                    found = pixel_at[anchors[k] + steps[ranks[k]]]
                    geometry[subpart, k] = geometry_scores[subpart, ranks[k]]
                    contrast[subpart, k] = responses[found, orientation]
            for member in range(starts[centre], starts[centre + 1]):
                part, first, second = members[member, 0], members[member, 1], members[member, 2]
                for k in range(len(pixels)):
                    fit = geometry[first, k] * geometry[second, k]
                    mean = (own[k] + contrast[first, k] + contrast[second, k]) * np.float32(1 / 3)
                    score[k] = fit * mean * np.float32(fit >= floor)
                for k in range(len(pixels)):
                    scores.flat[rows[k] + part] = max(scores.flat[rows[k] + part], score[k])
    return scores
