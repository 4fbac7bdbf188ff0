"""Box geometry. A box is x, y, width, height, with (x, y) its top-left corner in pixels."""

import numpy as np


def intersections(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(len(a), len(b)) shared areas. Columns past the fourth, such as scores, are ignored."""
    low = np.maximum(a[:, np.newaxis, :2], b[:, :2])
    high = np.minimum((a[:, :2] + a[:, 2:4])[:, np.newaxis], b[:, :2] + b[:, 2:4])
    return np.maximum(high - low, 0).prod(axis=2)


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(len(a), len(b)) intersections over unions."""
    shared = intersections(a, b)
    return shared / np.maximum(areas(a)[:, np.newaxis] + areas(b) - shared, 1e-12)


def areas(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, 2] * boxes[:, 3]


def centres(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, :2] + boxes[:, 2:4] / 2


def around(middles: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([middles - sizes / 2, sizes], axis=1)


def reshaped(boxes: np.ndarray, aspect: float, share: np.ndarray | float = 1) -> np.ndarray:
    """Boxes of the same centres and areas, brought this `share` of the way to an aspect ratio."""
    boxes = np.asfortranarray(boxes)  # NumPy is slow on rows of two.
    stretch = (aspect * boxes[:, 3:4] / boxes[:, 2:3]) ** (share / 2)
    sizes = boxes[:, 2:4] * np.concatenate([stretch.T, 1 / stretch.T]).T
    return np.ascontiguousarray(around(centres(boxes), sizes))


def clipped(boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The parts of the boxes that lie in an image of this shape."""
    low = np.minimum(np.maximum(boxes[:, :2], 0), shape[1::-1])
    high = np.maximum(np.minimum(boxes[:, :2] + boxes[:, 2:4], shape[1::-1]), low)
    return np.concatenate([low, high - low], axis=1)
