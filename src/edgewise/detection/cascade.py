"""The first stage: boosted trees over pairs of rectangles, which propose boxes of any class."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from edgewise.detection.pyramid import Pyramids
from edgewise.detection.scanning import ENERGY, GREY_CHANNELS, scan_strips
from edgewise.detection.window import Window, window_counts
from edgewise.errors import InputError
from edgewise.io.storage import State, checked_array
from edgewise.runtime.threads import thread_map

_WORTH_THREADS = 20_000  # windows
_LONGEST_SIDE = 4096  # of a window, in pixels


class Trees(NamedTuple):
    """Trees of depth 2. At a node, a value below the threshold leads to the first child."""

    rectangles: np.ndarray
    """(trees, 3 nodes, 2, 5): channel, top, left, bottom and right, in cells."""
    weights: np.ndarray
    """(trees, 3, 2): a node's value is this weighted sum of two normalised rectangle sums."""
    thresholds: np.ndarray
    leaves: np.ndarray


class Cascade:
    """Trees with a floor after each.

    A window whose sum falls below a floor is rejected (Bourdev and Brandt's soft cascade).
    """

    def __init__(self, trees: Trees, window: Window, floors: np.ndarray) -> None:
        self.trees, self.window, self.floors = trees, window, floors
        terms = rectangle_terms(trees.rectangles, trees.weights, window)
        numbers = trees.thresholds, trees.leaves, floors
        self._arrays = *terms, *(np.array(array, np.float32, order="C") for array in numbers)

    def scan(self, pyramid: Pyramids, strips: np.ndarray, threads: int = 1) -> np.ndarray:
        """(n, 5): the box and score of each window in these strips that passes every floor."""
        scan = partial(scan_strips, *pyramid, window=tuple(self.window), trees=self._arrays)
        if threads == 1 or window_counts(strips).sum() < _WORTH_THREADS:
            return scan(strips)
        return np.concatenate(list(thread_map(scan, strips[:, None], threads)))

    def to_state(self) -> State:
        state = {"trees": self.trees._asdict(), "window": self.window._asdict()}
        return state | {"floors": self.floors}

    @classmethod
    def from_state(cls, state: State, colour: bool) -> "Cascade":
        window = _checked_window(**state["window"])
        stored = Trees(**state["trees"])
        count = len(checked_array(stored.leaves, "leaves", (None, 4)))
        checked_array(stored.weights, "weights", (count, 3, 2))
        checked_array(stored.thresholds.clip(-1e30, 1e30), "thresholds", (count, 3))
        checked_array(state["floors"].clip(-1e30), "floors", (count,))
        checked_array(stored.rectangles, "rectangles", (count, 3, 2, 5), "i", (0, _LONGEST_SIDE))
        channels = stored.rectangles[..., 0]
        if not count or channels.max() >= GREY_CHANNELS + 2 * colour:
            raise InputError("It has no trees, or they use a channel that it lacks.")
        room = _channel_shapes(channels, window)
        if (stored.rectangles[..., 1:3] > room).any() or (stored.rectangles[..., 3:] > room).any():
            raise InputError("A rectangle lies outside the window.")
        return cls(stored, window, state["floors"])


def rectangle_terms(
    rectangles: np.ndarray, weights: np.ndarray, window: Window
) -> tuple[np.ndarray, ...]:
    """Rectangles' corners, areas on intensity, kinds of gain and weights, for the kernels.

    The whole window on intensity and on edge energy comes first, since those give the gains.
    """
    shapes = _channel_shapes(np.array([0, ENERGY]), window)
    whole = np.array([(0, 0, 0, *shapes[0]), (ENERGY, 0, 0, *shapes[1])])
    channel, top, left, bottom, right = np.concatenate([whole, rectangles.reshape(-1, 5)]).T
    corners = np.array([[channel] * 4, [top, top, bottom, bottom], [left, right] * 2], np.int16)
    return (
        corners.transpose(0, 2, 1).reshape(3, -1),
        ((bottom - top) * (right - left) * (channel == 0)).astype(np.float32),
        (1 + (channel > 0) + (channel > ENERGY)).astype(np.uint8),
        np.append(1 / shapes.prod(1).astype(np.float32), weights).astype(np.float32),
    )


def channel_names(colour: bool) -> Sequence[str]:
    gradients = [f"gradient {30 * number}°" for number in range(ENERGY - 1)]
    return ["intensity", *gradients, "edge energy", *["red - green", "blue - yellow"][: 2 * colour]]


def _channel_shapes(channels: np.ndarray, window: Window) -> np.ndarray:
    return (np.array(window.shape) - 2 * (channels[..., None] > 0)) // window.cell


def _checked_window(
    height: int, width: int, object_height: float, object_width: float, cell: int
) -> Window:
    sizes = np.array([height, width, cell])
    checked_array(sizes, "window sizes", (3,), "i", (1, _LONGEST_SIDE))
    if min(height, width) < cell + 2 or not (
        0.5 <= object_height <= 2 * height and 0.5 <= object_width <= 2 * width
    ):
        raise InputError("Its window does not fit its objects.")
    return Window(int(height), int(width), float(object_height), float(object_width), int(cell))
