"""Train a cascade in stages, each on the mistakes of those before it."""

import numpy as np

from edgewise.detection.boxes import reshaped
from edgewise.detection.cascade import Cascade, Trees
from edgewise.detection.mining import (
    Quota,
    Search,
    is_background,
    plan_visits,
    random_windows,
    scan_visits,
    with_floors,
)
from edgewise.detection.rectangle_features import Binning, Features
from edgewise.detection.scenes import Scenes, jittered
from edgewise.detection.tree_growing import boost, scores_of
from edgewise.detection.warping import Distortion, distorted_warps, plain_warps, samples_of
from edgewise.errors import InputError
from edgewise.runtime.workers import Workers

_FEATURES = 2000
_POSITIVES = 6000
_NEGATIVES = 4000  # added in each stage, at most
_ROOM = 33_000  # For about all of those, since copying them costs more than growing the trees.
_MINED_WINDOWS = 4_000_000
_FLOOR_WINDOWS = 150_000
_GROWING_THREADS = 4  # A tree takes a millisecond.
_DISTORTION = Distortion(degrees=5, contrast=0.6, hidden=0.08)


class CascadeTrainer:
    """Keeps the binned features of all the windows that it has been given or has mined."""

    def __init__(
        self,
        scenes: Scenes,
        search: Search,
        pairs: bool,
        effort: float,
        rng: np.random.Generator,
        threads: int,
    ) -> None:
        self._search, self._effort, self._rng, self._threads = search, effort, rng, threads
        self._features = Features.draw(_FEATURES, search.window, scenes.pyramids.colour, pairs, rng)
        negatives = random_windows(scenes, search, int(effort * _NEGATIVES), rng)
        negatives = negatives[is_background(negatives, scenes, search)]
        if not len(negatives):
            raise InputError("No window fits beside the objects. Add images without the object.")
        warps = distorted_warps(negatives, _DISTORTION, rng)
        some = np.concatenate([self._positives(scenes, 300), warps[:300]])
        self._binning = Binning.of(self._features.values(scenes.pyramids, some))
        self._bins = np.empty((_FEATURES, int(effort * _ROOM)), np.uint8)
        self._positive: list[np.ndarray] = []
        self._scores = np.empty(0)
        self._trees = [np.empty((0, 3), int), np.empty((0, 3), int), np.empty((0, 4))]
        self._add(scenes, warps, False)
        self.add_objects(scenes, 1)

    def add_objects(self, scenes: Scenes, share: float) -> None:
        self._add(scenes, self._positives(scenes, int(share * self._effort * _POSITIVES) + 1), True)

    def mine(self, scenes: Scenes, cascade: Cascade) -> None:
        """Add the background windows that the cascade likes best."""
        visits = plan_visits(scenes, self._search, self._effort * _MINED_WINDOWS, self._rng)
        samples, scores = scan_visits(scenes, cascade, visits, _spread, self._threads)
        self.add_mistakes(scenes, samples, scores)

    def add_mistakes(self, scenes: Scenes, samples: np.ndarray, scores: np.ndarray) -> None:
        clear = is_background(samples, scenes, self._search, self._threads)
        # Noise spreads the choice, which would else be many neighbours of a few windows.
        keys = scores[clear] + self._rng.gumbel(size=clear.sum())
        best = samples[clear][np.argsort(-keys)[: int(self._effort * _NEGATIVES)]]
        # Some are distorted, or distortion itself would mark the objects.
        others = best[::4]
        warps = plain_warps(best), distorted_warps(others, _DISTORTION, self._rng)
        self._add(scenes, np.concatenate(warps), False)

    def train(self, scenes: Scenes, rounds: int, quota: Quota) -> Cascade:
        """Add trees until there are so many."""
        more = boost(
            self._bins,
            np.concatenate(self._positive),
            self._scores,
            rounds - len(self._trees[0]),
            self._rng,
            Workers(min(self._threads, _GROWING_THREADS)),
        )
        chosen, cuts, leaves = self._trees = [
            np.concatenate(pair) for pair in zip(self._trees, more, strict=True)
        ]
        thresholds = self._binning.lows[chosen] + cuts * self._binning.steps[chosen]
        rectangles, weights, _ = self._features
        trees = Trees(rectangles[chosen], weights[chosen], thresholds, leaves)
        visits = plan_visits(scenes, self._search, self._effort * _FLOOR_WINDOWS, self._rng)
        return with_floors(trees, scenes, self._search, visits, quota, self._threads)

    def _positives(self, scenes: Scenes, count: int) -> np.ndarray:
        """Warps of the objects as a scan might meet them: off by a little over half a step."""
        window, objects = self._search.window, scenes.balanced_objects(count, self._rng)
        shift = 0.6 * window.cell / np.array([window.object_width, window.object_height])
        boxes = jittered(
            reshaped(scenes.boxes[objects], window.aspect), shift, 0.2, 0.04, self._rng
        )
        turns = self._rng.choice(self._search.turns, count)
        return distorted_warps(
            samples_of(scenes.owners[objects], boxes, turns), _DISTORTION, self._rng
        )

    def _add(self, scenes: Scenes, warps: np.ndarray, positive: bool) -> None:
        start, stop = len(self._scores), len(self._scores) + len(warps)
        if stop > self._bins.shape[1]:
            self._bins = np.pad(self._bins[:, :start], [(0, 0), (0, len(warps))])
        bins = self._bins[:, start:stop]
        self._binning.fill(bins, self._features, scenes.pyramids, warps, self._threads)
        self._scores = np.append(self._scores, scores_of(bins, *self._trees))
        self._positive.append(np.full(len(warps), positive))


def _spread(found: np.ndarray) -> np.ndarray:
    """A few thousand of a visit's windows, so that memory stays small."""
    return found[:: len(found) // 3000 + 1]
