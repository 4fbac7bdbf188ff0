"""A trained sum of trees, and scoring patches with it."""

from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from edgewise.boosting.channels import (
    channel_shapes,
    corner_offsets,
    integral_images,
    integral_shape,
    rectangle_sum,
    window_norms,
)
from edgewise.boosting.settings import Settings
from edgewise.errors import InputError
from edgewise.io.storage import State, checked_array
from edgewise.runtime.jit import compiled
from edgewise.runtime.threads import blocks, thread_map

MAX_SIDE = 512

_LARGEST_NUMBER = 1e30  # Beyond any weight that training gives, and finite in float32.
_CACHED_ENTRIES = 2**16  # Patches are scored in groups that fit the second-level cache.


class Trees(NamedTuple):
    """Full binary trees; a stump has one node. From node k, a value below the threshold leads to
    2k + 1 and any other to 2k + 2."""

    rectangles: np.ndarray
    """int32 (trees, nodes, R, 5), as in `Features`."""
    weights: np.ndarray
    """(trees, nodes, R)"""
    thresholds: np.ndarray
    """(trees, nodes)"""
    leaves: np.ndarray
    """(trees, nodes + 1)"""


@dataclass(frozen=True, eq=False)
class Ensemble:
    settings: Settings
    window: tuple[int, int]
    """A patch's height and width."""
    trees: Trees
    stop_reason: str = ""
    """Why there are fewer trees than `settings.rounds`, if there are."""

    def __len__(self) -> int:
        return len(self.trees.leaves)

    def __getitem__(self, rounds: slice) -> "Ensemble":
        return replace(self, trees=Trees(*(array[rounds] for array in self.trees)))

    def score(self, patches: np.ndarray, rounds: int | None = None, threads: int = 1) -> np.ndarray:
        """Fig. 5's final sum, over the first `rounds` trees, for uint8 (n, height, width).

        Above 0 is positive, which is the paper's threshold of 1/2.
        """
        check_patches(patches)
        if patches.shape[1:] != self.window:
            found, wanted = (f"{w}x{h}" for h, w in (patches.shape[1:], self.window))
            raise InputError(f"These patches are {found}, but the model was trained on {wanted}.")
        first = self[:rounds]

        def score_block(part: slice) -> np.ndarray:
            return first.score_integrals(integral_images(patches[part], self.settings))

        size = int(np.prod(integral_shape(*self.window, self.settings)))
        parts = blocks(len(patches), max(1, 16 * _CACHED_ENTRIES // size))
        return np.concatenate([np.empty(0), *thread_map(score_block, parts, threads)])

    def score_integrals(self, integrals: np.ndarray) -> np.ndarray:
        """The scores of patches whose integral images are at hand."""
        size = int(np.prod(integrals.shape[1:]))
        origins = np.arange(len(integrals), dtype=np.uint64) * np.uint64(size)
        norms = window_norms(integrals, origins, self.window, self.settings)
        scores, group = np.empty(len(origins), norms.dtype), max(4, _CACHED_ENTRIES // size)
        terms = self._terms(integrals.shape)
        numbers = (array.astype(norms.dtype) for array in self.trees[1:])
        _score(integrals.reshape(-1), origins, norms, terms, *numbers, group, scores)
        return scores

    def _terms(self, shape: tuple[int, ...]) -> np.ndarray:
        """For each rectangle: four corners in integrals of this shape, how many times the
        window's mean is to be subtracted, and which of the window's norms is its gain."""
        channel, top, left, bottom, right = np.moveaxis(self.trees.rectangles, -1, 0)
        terms = np.empty((*channel.shape, 6), np.uint32)
        terms[..., :4] = corner_offsets(self.trees.rectangles, shape)
        terms[..., 4] = (bottom - top) * (right - left) * (channel == 0)
        terms[..., 5] = 1 + (channel > 0)
        return terms

    def to_state(self) -> State:
        return {
            "settings": asdict(self.settings),
            "window": list(self.window),
            "trees": self.trees._asdict(),
            "stop_reason": self.stop_reason,
        }

    @classmethod
    def from_state(cls, state: State) -> "Ensemble":
        """Raises on a damaged state, which the kernels would follow out of bounds."""
        settings = Settings(**state["settings"])
        sides = checked_array(np.array(state["window"]), "window sides", (2,), "i", (1, MAX_SIDE))
        window = int(sides[0]), int(sides[1])
        trees = _checked_trees(Trees(**state["trees"]), window, settings)
        return cls(settings, window, trees, str(state["stop_reason"]))


def _checked_trees(trees: Trees, window: tuple[int, int], settings: Settings) -> Trees:
    nodes, limits = 2**settings.depth - 1, (-_LARGEST_NUMBER, _LARGEST_NUMBER)
    shapes = channel_shapes(*window, settings)
    rectangles = checked_array(
        trees.rectangles, "rectangles", (None, nodes, None, 5), "i", (0, MAX_SIDE)
    )
    channel, starts, stops = rectangles[..., 0], rectangles[..., 1:3], rectangles[..., 3:]
    if (
        shapes.min() < 1
        or rectangles.shape[2] < 1
        or (channel >= len(shapes)).any()
        or (starts > stops).any()
        or (stops > shapes[channel]).any()
    ):
        raise InputError("Some of the rectangles lie outside the window.")
    count = len(rectangles)
    numbers = (
        checked_array(trees.weights, "weights", rectangles.shape[:3], "f", limits),
        checked_array(trees.thresholds, "thresholds", (count, nodes)),
        checked_array(trees.leaves, "leaves", (count, nodes + 1), "f", limits),
    )
    return Trees(
        np.ascontiguousarray(rectangles, np.int32),
        *(np.ascontiguousarray(array, np.float64) for array in numbers),
    )


def check_patches(patches: np.ndarray) -> None:
    if patches.ndim != 3 or patches.dtype != np.uint8:
        raise InputError(
            f"Patches must be uint8 (count, height, width), not {patches.dtype} {patches.shape}."
        )


@compiled()
def _score(
    flat: np.ndarray,
    origins: np.ndarray,
    norms: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
    group: int,
    scores: np.ndarray,
) -> None:
    # Each node computes Eq. 8 or 9 and compares it as in Eq. 10. The inner loop runs over patches
    # and has no branches, so that the processor can overlap their memory reads.
    trees, nodes, rectangles = weights.shape
    number = scores.dtype.type
    places = np.empty(group, np.uint64)
    for start in range(0, len(origins), group):
        count = min(group, len(origins) - start)
        for i in range(count):
            places[i], scores[start + i] = 0, 0
        for tree in range(trees):
            term, weight, threshold = terms[tree], weights[tree], thresholds[tree]
            passed = 0
            while passed < nodes:
                for i in range(count):
                    window, node, value = np.uint64(start + i), places[i], number(0)
                    for k in range(rectangles):
                        a, b = term[node, k, 0], term[node, k, 1]
                        c, d = term[node, k, 2], term[node, k, 3]
                        total = rectangle_sum(flat, origins[window], a, b, c, d)
                        centred = number(total) - number(term[node, k, 4]) * norms[window, 0]
                        value += centred * (weight[node, k] * norms[window, term[node, k, 5]])
                    places[i] = node + node + np.uint64(1 + (value >= threshold[node]))
                passed = 2 * passed + 1
            for i in range(count):
                scores[start + i] += leaves[tree, places[i] - np.uint64(nodes)]
                places[i] = 0
