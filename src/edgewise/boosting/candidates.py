"""Count, number and draw rectangle features."""

from typing import NamedTuple

import numpy as np

from edgewise.boosting.channels import channel_shapes
from edgewise.boosting.settings import Settings
from edgewise.runtime.jit import compiled

# Viola and Jones's four types: the grid of equal parts, then (top, left, bottom, right, weight)
# for three rectangles on that grid. Each is a multiple of the white mean less the black mean.
_HAAR_TYPES = (
    ((1, 2), ((0, 0, 1, 1, 1), (0, 0, 1, 1, 0), (0, 1, 1, 2, -1))),
    ((2, 1), ((0, 0, 1, 1, 1), (0, 0, 1, 1, 0), (1, 0, 2, 1, -1))),
    ((1, 3), ((0, 0, 1, 3, 1), (0, 0, 1, 1, 0), (0, 1, 1, 2, -3))),
    ((2, 2), ((0, 0, 2, 2, 1), (0, 1, 1, 2, -2), (1, 0, 2, 1, -2))),
)
_HAAR_TYPE_COUNT = len(_HAAR_TYPES)
_LOCAL_SIDE = 4
_BRIGHTEST = 1443  # No pixel of any channel exceeds 4 x 255 x sqrt(2).


class Features(NamedTuple):
    """Weighted sums of rectangle sums.

    The means of Eq. 7 are cleared of their denominators: Eq. 9's m1 - m2 is held as a2 s1 - a1 s2,
    for areas a and sums s. Whole numbers make equal values exactly equal.
    """

    rectangles: np.ndarray
    """int32 (..., R, 5): channel, top, left, bottom, right."""
    weights: np.ndarray
    """float64 (..., R). A rectangle of weight 0 is padding."""

    def variant(self, index: int, flipped: int) -> "Features":
        """One feature: a sum (Eq. 8) or, with its last rectangle `flipped`, a difference (9)."""
        weights = self.weights[index].copy()
        weights[-1] *= -1 if flipped else 1
        return Features(self.rectangles[index], weights)


class FeaturePool:
    """All features of a window. `len()` counts COF's rectangles, or the Haar features."""

    def __init__(self, window: tuple[int, int], settings: Settings) -> None:
        shapes = channel_shapes(*window, settings)
        self._haar = settings.haar_like
        self._rectangles, self._local = settings.rectangles, settings.features == "local"
        self._last_sign = -1 if settings.features == "differences" else 1
        self.variants = 2 if settings.features in ("cof", "local") else 1
        """Each COF candidate is tried as a sum and as a difference (Fig. 5)."""
        area, pixels = int(shapes[0].prod()), window[0] * window[1]
        largest_weights = 5 if self._haar else self._rectangles * area ** (self._rectangles - 1)
        self.narrow = not settings.normalise and largest_weights * pixels * _BRIGHTEST < 2**31
        """Whether every feature's value fits int32."""
        grids = [grid for grid, _ in _HAAR_TYPES] if self._haar else [(1, 1)]
        channels = shapes[:1] if settings.features == "haar" else shapes
        kinds = [(shape, grid) for shape in channels for grid in grids]
        spans = [_spans(*axis) for shape, grid in kinds for axis in zip(shape, grid, strict=True)]
        if self._local:
            spans = [axis[axis[:, 1] - axis[:, 0] <= _LOCAL_SIDE] for axis in spans]
        lengths = np.array([len(axis) for axis in spans])
        self._spans = np.concatenate(spans)
        self._span_starts = np.append(0, lengths.cumsum())
        self._kind_starts = np.append(0, (lengths[::2] * lengths[1::2]).cumsum())

    def __len__(self) -> int:
        return int(self._kind_starts[-1])

    def draw(self, count: int, rng: np.random.Generator) -> Features:
        """Uniformly and independently, except for local pairs."""
        if self._haar:
            return self.haar_features(rng.integers(len(self), size=count))
        numbers = rng.integers(len(self), size=count * self._rectangles)
        rectangles = self.boxes(numbers).reshape(count, -1, 5)
        if self._local:  # Intensity has a grid of its own, which may be larger.
            shared = (rectangles[:, :, 0].min(1) > 0) & (np.arange(count) % 2 == 0)
            rectangles[shared, -1, 1:] = rectangles[shared, 0, 1:]
        weights = np.ones((count, self._rectangles))
        weights[:, 1:-1] = rng.choice([-1, 1], (count, self._rectangles - 2))
        weights[:, -1] = self._last_sign
        _clear_denominators(rectangles, weights)
        return Features(rectangles, weights)

    def boxes(self, numbers: np.ndarray) -> np.ndarray:
        """Eq. 6's rectangles (kind, top, left, bottom, right), for numbers below `len()`.

        The kind is the channel or, for Haar features, 4 x channel + type.
        """
        boxes = np.empty((len(numbers), 5), np.int32)
        _decode(numbers, self._kind_starts, self._span_starts, self._spans, boxes)
        return boxes

    def haar_features(self, numbers: np.ndarray) -> Features:
        features = Features(np.zeros((len(numbers), 3, 5), np.int32), np.empty((len(numbers), 3)))
        grids, parts = (np.array(column, np.int32) for column in zip(*_HAAR_TYPES, strict=True))
        _subdivide(self.boxes(numbers), grids, parts, *features)
        return features


def _spans(length: int, parts: int) -> np.ndarray:
    """Every (start, stop) within `length` that divides into equal parts."""
    spans = np.stack(np.triu_indices(length + 1, 1), 1).astype(np.int32)
    return spans[(spans[:, 1] - spans[:, 0]) % parts == 0]


@compiled()
def _decode(
    numbers: np.ndarray,
    kind_starts: np.ndarray,
    span_starts: np.ndarray,
    spans: np.ndarray,
    boxes: np.ndarray,
) -> None:
    for i in range(len(numbers)):
        kind = np.uint64(0)
        for later in range(1, len(kind_starts) - 1):
            kind += np.uint64(numbers[i] >= kind_starts[later])
        first = np.int64(kind) * 2
        number = np.uint64(numbers[i] - kind_starts[kind])
        across = np.uint64(span_starts[first + 2] - span_starts[first + 1])
        row = np.uint64(span_starts[first]) + number // across
        column = np.uint64(span_starts[first + 1]) + number % across
        boxes[i, 0] = kind
        boxes[i, 1], boxes[i, 3] = spans[row, 0], spans[row, 1]
        boxes[i, 2], boxes[i, 4] = spans[column, 0], spans[column, 1]


@compiled()
def _clear_denominators(rectangles: np.ndarray, weights: np.ndarray) -> None:
    for i in range(len(weights)):
        for k in range(weights.shape[1]):
            height = rectangles[i, k, 3] - rectangles[i, k, 1]
            area = height * (rectangles[i, k, 4] - rectangles[i, k, 2])
            for other in range(weights.shape[1]):
                weights[i, other] *= 1 if other == k else area


@compiled()
def _subdivide(
    boxes: np.ndarray,
    grids: np.ndarray,
    parts: np.ndarray,
    rectangles: np.ndarray,
    weights: np.ndarray,
) -> None:
    for i in range(len(boxes)):
        channel, kind = divmod(np.uint32(boxes[i, 0]), np.uint32(_HAAR_TYPE_COUNT))
        for axis in range(2):
            start = boxes[i, 1 + axis]
            step = np.uint32(boxes[i, 3 + axis] - start) // np.uint32(grids[kind, axis])
            for k in range(3):
                rectangles[i, k, 1 + axis] = start + step * parts[kind, k, axis]
                rectangles[i, k, 3 + axis] = start + step * parts[kind, k, 2 + axis]
                rectangles[i, k, 0], weights[i, k] = channel, parts[kind, k, 4]
