"""Score every window of an image, eight at a time, giving up early on the hopeless."""

from typing import Any, NamedTuple

import numpy as np

from edgewise.boosting.channels import (
    integral_images,
    norms_from_means,
    whole_window,
)
from edgewise.boosting.ensemble import Ensemble
from edgewise.detection.pyramid import Strip
from edgewise.detection.suppression import suppress
from edgewise.detection.window import Window
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled
from edgewise.runtime.threads import thread_map

_BATCH = 256  # groups of eight windows that meet each tree together
_WORTH_THREADS = 20_000  # windows


class Hits(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    scores: np.ndarray


class Cascade:
    """Depth-2 trees over normalised pairs of rectangles, with a floor after each tree.

    A window whose sum falls below a floor is rejected (Bourdev and Brandt's soft cascade).
    Any other gets exactly the score that `Ensemble.score` gives its pixels.
    """

    def __init__(self, ensemble: Ensemble, window: Window, floors: np.ndarray) -> None:
        self.ensemble, self.window, self.floors = ensemble, window, floors
        trees = ensemble.trees
        if trees.weights.shape[1:] != (3, 2) or not ensemble.settings.normalise:
            raise ValueError("A cascade needs depth-2 trees over normalised pairs of rectangles.")
        whole, per_cell = whole_window(window.shape, ensemble.settings)
        rectangles = np.concatenate([whole, trees.rectangles.reshape(-1, 5)])
        channel, top, left, bottom, right = rectangles.T
        areas = (bottom - top) * (right - left) * (channel == 0)
        weights = np.append(per_cell, trees.weights)
        numbers = areas, weights, trees.thresholds, trees.leaves, floors
        corners = np.array([[channel] * 4, [top, top, bottom, bottom], [left, right] * 2], np.int16)
        coordinates = corners.transpose(0, 2, 1).reshape(3, -1)
        self._arrays = coordinates, *(array.astype(np.float32) for array in numbers)

    def integrals(self, strip: Strip) -> np.ndarray:
        """Computed once, for all of the strip's windows."""
        return integral_images(strip.pixels(self.window)[None], self.ensemble.settings)[0]

    def scores(self, strip: Strip, integrals: np.ndarray) -> np.ndarray:
        """Each window's score, or -inf if it was rejected: (rows, columns)."""
        return self._padded_scores(strip, integrals)[:, : strip.columns]

    def scan(self, strip: Strip) -> Hits:
        """The windows that pass every floor."""
        return Hits(*_survivors(self._padded_scores(strip, self.integrals(strip)), strip.columns))

    def _padded_scores(self, strip: Strip, integrals: np.ndarray) -> np.ndarray:
        scores = np.empty((strip.rows, max(strip.columns, simd.LANES)), np.float32)
        _scan(integrals, *self._arrays, scores)
        return scores

    def detect(self, pieces: list[Strip], threshold: float, threads: int = 1) -> np.ndarray:
        """(n, 5): x, y, width, height and score of each object in these strips, best first."""
        boxes, scores = [], []
        if threads > 1 and sum(strip.rows * strip.columns for strip in pieces) < _WORTH_THREADS:
            threads = 1
        for strip, hits in zip(pieces, thread_map(self.scan, pieces, threads), strict=True):
            if len(hits.scores):
                boxes.append(strip.boxes(self.window, hits.rows, hits.columns))
                scores.append(hits.scores)
        if not boxes:
            return np.empty((0, 5))
        return suppress(np.concatenate(boxes), np.concatenate(scores), threshold)


@compiled()
def _survivors(scores: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    most = 0
    for y in range(len(scores)):
        for x in range(width):
            most += scores[y, x] > -np.inf
    rows, columns, kept = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most)
    count = 0
    for y in range(len(scores)):
        for x in range(width if count < most else 0):
            if scores[y, x] > -np.inf:
                rows[count], columns[count], kept[count] = y, x, scores[y, x]
                count += 1
    return rows, columns, kept


@compiled()
def _scan(
    integrals: np.ndarray,
    coordinates: np.ndarray,
    areas: np.ndarray,
    weights: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
    floors: np.ndarray,
    scores: np.ndarray,
) -> None:
    """`coordinates` has the channel, row and column of each corner of each rectangle.

    Rectangles 0 and 1 are the whole window's; then come six for each tree.
    """
    rows, columns = scores.shape
    _, height, width = integrals.shape
    offsets = np.empty(coordinates.shape[1], np.uint32)
    for i in range(len(offsets)):
        offsets[i] = (coordinates[0, i] * height + coordinates[1, i]) * width + coordinates[2, i]
    corners = offsets.reshape(-1, 4)
    trees = corners, areas, weights, thresholds, leaves, floors
    across = -(-columns // simd.LANES)
    starts, places = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64)
    alive = np.empty(_BATCH, np.uint64)
    state = np.empty((_BATCH, 4, simd.LANES), np.float32)  # three norms and the score
    for batch in range(0, rows * across, _BATCH):
        groups = min(_BATCH, rows * across - batch)
        for group in range(groups):
            row, column = divmod(batch + group, across)
            # A row's last group overlaps its neighbour rather than read past the row.
            column = min(column * simd.LANES, columns - simd.LANES)
            at = starts[group] = row * width + column
            places[group], alive[group] = row * columns + column, group
            intensity = _sums(integrals, _corners(corners, 0), at) * weights[0]
            norms = norms_from_means(
                intensity, _sums(integrals, _corners(corners, 1), at) * weights[1]
            )
            for k in range(3):
                simd.store(state, (4 * group + k) * simd.LANES, norms[k])
            simd.store(state, (4 * group + 3) * simd.LANES, simd.splat(0))
        _run_trees(integrals, trees, starts, alive[:groups], state)
        for group in range(groups):
            simd.store(scores, places[group], simd.load(state, (4 * group + 3) * simd.LANES))


@compiled(_nrt=False)
def _run_trees(
    integrals: np.ndarray,
    trees: tuple[np.ndarray, ...],
    starts: np.ndarray,
    alive: np.ndarray,
    state: np.ndarray,
) -> None:
    leaves, floors = trees[4], trees[5]
    count = len(alive)
    for tree in range(len(floors)):
        # Read once here: the compiler cannot know that the loop's stores leave the tree alone.
        root, low, high = _node(trees, tree, 0), _node(trees, tree, 1), _node(trees, tree, 2)
        a, b, c, d = leaves[tree, 0], leaves[tree, 1], leaves[tree, 2], leaves[tree, 3]
        for i in range(count):
            group = alive[i]
            at, own = starts[group], np.int64(group) * 4 * simd.LANES
            score = simd.load(state, own + 3 * simd.LANES)
            if_low = simd.select(_is_above(integrals, low, at, state, own), score + b, score + a)
            if_high = simd.select(_is_above(integrals, high, at, state, own), score + d, score + c)
            score = simd.select(_is_above(integrals, root, at, state, own), if_high, if_low)
            simd.store(state, own + 3 * simd.LANES, score)
        if floors[tree] == -np.inf:
            continue
        # A loop of its own: a store to an address that hangs on the score would hold up the reads.
        kept = 0
        for i in range(count):
            own = (np.int64(alive[i]) * 4 + 3) * simd.LANES
            score = simd.load(state, own)
            simd.store(state, own, simd.select(score >= floors[tree], score, -np.inf))
            alive[np.uint64(kept)] = alive[i]
            kept += simd.bits(score >= floors[tree]) != 0
        count = kept
        if count == 0:
            break


@compiled(inline="always")
def _node(trees: tuple[np.ndarray, ...], tree: int, node: int) -> Any:
    k = 2 + 6 * tree + 2 * node
    return (
        _rectangle(trees, np.uint64(k)),
        _rectangle(trees, np.uint64(k + 1)),
        trees[3][tree, node],
    )


@compiled(forceinline=True, _nrt=False)
def _rectangle(trees: tuple[np.ndarray, ...], k: int) -> Any:
    """Its corners, area on intensity, weight, and where its gain lies in a group's state."""
    area = trees[1][k]
    return _corners(trees[0], k), area, trees[2][k], simd.LANES * (1 + (area == 0))


@compiled(inline="always")
def _corners(corners: np.ndarray, k: int) -> Any:
    return corners[k, 0], corners[k, 1], corners[k, 2], corners[k, 3]


@compiled(forceinline=True, _nrt=False)
def _is_above(integrals: np.ndarray, node: Any, at: int, state: np.ndarray, own: int) -> Any:
    one, other, threshold = node
    return (
        _term(integrals, one, at, state, own) + _term(integrals, other, at, state, own) >= threshold
    )


@compiled(inline="always")
def _term(integrals: np.ndarray, rectangle: Any, at: int, state: np.ndarray, own: int) -> Any:
    corners, area, weight, gain = rectangle
    centred = _sums(integrals, corners, at) - simd.load(state, own) * area
    return centred * (simd.load(state, own + gain) * weight)


@compiled(inline="always")
def _sums(integrals: np.ndarray, corners: Any, at: int) -> Any:
    a, b, c, d = corners
    above = simd.load(integrals, at + a) - simd.load(integrals, at + b)
    below = simd.load(integrals, at + d) - simd.load(integrals, at + c)
    return simd.convert(above + below, np.float32)
