"""Score every window of an image, eight at a time, giving up early on the hopeless.

The channels are boosting's normalised ones: intensity, six gradients and edge energy. In colour,
two opponent colours follow.
"""

from typing import Any

import numpy as np

from edgewise.boosting.channels import directions_of, integrate, norms_from_means
from edgewise.detection.pyramid import plane_for, resample
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

ORIENTATIONS = 6
ENERGY = ORIENTATIONS + 1
GREY_CHANNELS = ENERGY + 1
DIRECTIONS = directions_of(ORIENTATIONS)

_BATCH = 256  # groups of eight windows that meet each tree together
# A group's state is its mean intensity, the gains of intensity, edges and colour, and its score.
_SLOTS, _SCORE = 5, 4


@compiled()
def scan_strips(
    pixels: np.ndarray,
    layout: np.ndarray,
    strips: np.ndarray,
    window: tuple[int, int, float, float, int],
    trees: tuple[np.ndarray, ...],
) -> np.ndarray:
    """(n, 5): the object's box and the score of each window that passes every floor."""
    height, width, object_height, object_width, cell = window
    found, count = np.empty(5 * 256), 0
    for strip in strips:
        step, top, left, rows, columns = strip[0], strip[1], strip[2], int(strip[3]), int(strip[4])
        scores = np.empty((rows, max(columns, simd.LANES)), np.float32)
        level = np.empty(
            (height + (rows - 1) * cell, width + (scores.shape[1] - 1) * cell), np.uint8
        )
        source, size = plane_for(pixels, layout, 0, 0, step)
        resample(source, step / size, top, left, level)
        colours = np.empty(
            (layout.shape[1] - 1, len(level) // cell, level.shape[1] // cell), np.uint8
        )
        for plane in range(len(colours)):
            source, size = plane_for(pixels, layout, 0, plane + 1, step * cell)
            # Colour cells lie on the gradients' cells, which start a pixel in.
            resample(
                source, step * cell / size, (top + 1) / cell, (left + 1) / cell, colours[plane]
            )
        _scan(channel_integrals(level, colours, cell), *trees, scores)
        left, top = left + (width - object_width) / 2, top + (height - object_height) / 2
        for y in range(rows):
            for x in range(columns):
                if scores[y, x] > -np.inf:
                    if count == len(found):
                        found = _doubled(found)
                    found[count], found[count + 1] = (
                        (left + x * cell) * step,
                        (top + y * cell) * step,
                    )
                    found[count + 2], found[count + 3] = object_width * step, object_height * step
                    found[count + 4] = scores[y, x]
                    count += 5
    return found[:count].reshape(-1, 5)


@compiled(inline="always")
def _doubled(array: np.ndarray) -> np.ndarray:
    longer = np.empty(2 * len(array))
    for i in range(len(array)):
        longer[i] = array[i]
    return longer


@compiled()
def channel_integrals(grey: np.ndarray, colours: np.ndarray, cell: int) -> np.ndarray:
    """int32 (channels, rows + 1, columns + 1), from pixels and from each cell's colours."""
    rows, columns = len(grey) // cell + 1, grey.shape[1] // cell + 1
    integrals = np.empty((GREY_CHANNELS + len(colours), rows, columns), np.int32)
    integrate(
        grey.reshape(1, *grey.shape),
        DIRECTIONS.copy(),
        cell,
        np.bool_(False),
        integrals[:GREY_CHANNELS].reshape(1, GREY_CHANNELS, rows, columns),
    )
    for plane in range(len(colours)):
        integral = integrals[GREY_CHANNELS + plane]
        for x in range(columns):
            integral[0, x] = 0
        for y in range(colours.shape[1]):
            above, row, cells, total = integral[y], integral[y + 1], colours[plane, y], 0
            row[0] = 0
            for x in range(len(cells)):
                total += cells[x]
                row[x + 1] = above[x + 1] + total
    return integrals


@compiled()
def _scan(
    integrals: np.ndarray,
    coordinates: np.ndarray,
    areas: np.ndarray,
    gains: np.ndarray,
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
    trees = corners, areas, weights, thresholds, leaves, floors, gains
    across = -(-columns // simd.LANES)
    starts, places = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64)
    alive = np.empty(_BATCH, np.uint64)
    state = np.empty((_BATCH, _SLOTS, simd.LANES), np.float32)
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
                simd.store(state, (_SLOTS * group + k) * simd.LANES, norms[k])
            simd.store(state, (_SLOTS * group + 3) * simd.LANES, simd.splat(1))
            simd.store(state, (_SLOTS * group + _SCORE) * simd.LANES, simd.splat(0))
        _run_trees(integrals, trees, starts, alive[:groups], state)
        for group in range(groups):
            simd.store(
                scores, places[group], simd.load(state, (_SLOTS * group + _SCORE) * simd.LANES)
            )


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
            at, own = starts[group], np.int64(group) * _SLOTS * simd.LANES
            score = simd.load(state, own + _SCORE * simd.LANES)
            if_low = simd.select(_is_above(integrals, low, at, state, own), score + b, score + a)
            if_high = simd.select(_is_above(integrals, high, at, state, own), score + d, score + c)
            score = simd.select(_is_above(integrals, root, at, state, own), if_high, if_low)
            simd.store(state, own + _SCORE * simd.LANES, score)
        if floors[tree] == -np.inf:
            continue
        # A loop of its own: a store to an address that hangs on the score would hold up the reads.
        kept = 0
        for i in range(count):
            own = (np.int64(alive[i]) * _SLOTS + _SCORE) * simd.LANES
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
    return _corners(trees[0], k), trees[1][k], trees[2][k], simd.LANES * trees[6][k]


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
