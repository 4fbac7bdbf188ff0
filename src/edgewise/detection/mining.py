"""Scan the training scenes for the windows that a cascade likes best, and set its floors."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from edgewise.detection.cascade import Cascade, Trees
from edgewise.detection.scenes import Scenes
from edgewise.detection.warping import SAMPLE, samples_of, turned_back
from edgewise.detection.window import SCALE_STEP, Window, strips, window_counts
from edgewise.runtime.threads import blocks, thread_map

NEAR = 0.22
"""From this intersection over union with an object, a window is no mistake."""
_LOWEST_FLOOR = -20.0  # Below it a window is hopeless, whatever room the quota leaves.
_MOST_PASSES = 24
_MOST_MET = 1500  # Passes over the scenes end once so many objects have been met.


class Quota(NamedTuple):
    """How many background windows a cascade lets through: (free_trees / t)^2 after t trees."""

    free_trees: int
    least_share: float
    highest_floor: float


STRICT, LENIENT = Quota(6, 1 / 250, -0.5), Quota(8, 1 / 60, -1.2)


class Search(NamedTuple):
    """How the scenes are scanned in training."""

    window: Window
    smallest: float
    """The width from which the detector scans."""
    common: float
    """Few objects are narrower, so finer levels get less than their share of the scanning."""
    turns: np.ndarray
    """Those that suit the objects."""


class Visit(NamedTuple):
    scene: int
    turn: int
    strips: np.ndarray


def plan_visits(
    scenes: Scenes, search: Search, windows: float, rng: np.random.Generator
) -> list[Visit]:
    """About so many windows, spread over all the scenes.

    Few scenes are visited many times: flipped, at other scales, and enlarged.
    """
    window, visits, seen = search.window, [], 0.0
    turns = np.union1d(search.turns, [0, 1, 2, 3])
    for number in range(min(_MOST_PASSES, 1 + _MOST_MET // len(scenes.objects))):
        enlarged = min(search.smallest, max(search.smallest / 2, window.object_width * 0.6))
        start = enlarged if number % 4 == 3 else search.smallest
        planned = []
        for scene in scenes.numbers.tolist():
            turn = int(rng.choice(turns if number % 2 else search.turns)) if number else 0
            shape = scenes.pyramids.shape(scene)[:: -1 if turn & 4 else 1]
            smallest = start * SCALE_STEP ** (int(rng.integers(-4, 4)) / 8)
            planned.append(Visit(scene, turn, strips(shape, window, smallest, cells=2**13)))
        every = np.concatenate([visit.strips for visit in planned])
        chances = np.minimum(every[:, 0] * window.object_width / search.common, 1) ** 2
        share = (windows - seen) / max(chances @ window_counts(every), 1)
        for visit in planned:
            own, chances = np.split(chances, [len(visit.strips)])
            if len(chosen := visit.strips[rng.random(len(own)) < share * own]):
                visits.append(visit._replace(strips=chosen))
                seen += window_counts(chosen).sum()
        if visits and (share <= 1 or seen >= windows):
            break
    return visits


def scan_visits(
    scenes: Scenes,
    cascade: Cascade,
    visits: list[Visit],
    choose: Callable[[np.ndarray], np.ndarray],
    threads: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Samples and scores of what `choose` keeps of each visit's (n, 5) windows."""

    def scan(visit: Visit) -> tuple[np.ndarray, np.ndarray]:
        found = choose(cascade.scan(scenes.pyramids.turned(visit.scene, visit.turn), visit.strips))
        boxes = turned_back(found, scenes.pyramids.shape(visit.scene), visit.turn)
        return samples_of(visit.scene, boxes, visit.turn), found[:, 4]

    found = list(thread_map(scan, visits, threads))
    samples = np.concatenate([each[0].view(np.uint8) for each in found])  # Records copy slowly.
    return samples.view(SAMPLE), np.concatenate([each[1] for each in found])


def is_background(
    samples: np.ndarray, scenes: Scenes, search: Search, threads: int = 1
) -> np.ndarray:
    """An object in a turn that does not suit it is not background either."""
    limits = np.where(np.isin(range(8), search.turns), NEAR, NEAR / 2)

    def judge(part: slice) -> np.ndarray:
        matches = scenes.matches(samples[part], search.window.aspect)
        return matches.known & (matches.overlaps < limits[samples["turn"][part]])

    return np.concatenate(
        [np.zeros(0, bool), *thread_map(judge, blocks(len(samples), 2**14), threads)]
    )


def random_windows(
    scenes: Scenes, search: Search, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Samples anywhere, of the sizes that are scanned, the smaller ones more often."""
    numbers = rng.choice(scenes.numbers, count)
    room = scenes.pyramids.layout[numbers, 0, 0][:, :0:-1]
    widths = search.smallest * 2 ** rng.exponential(0.8, (count, 1))
    widths[::10] /= 2  # Some are mere parts, in case the objects leave no room for more.
    sizes = widths * [1, 1 / search.window.aspect]
    boxes = np.hstack([rng.random((count, 2)) * (room - 0.7 * sizes) - 0.15 * sizes, sizes])
    samples = samples_of(numbers, boxes, rng.choice(search.turns, count))
    return samples[(sizes < 1.3 * room).all(1)]


def with_floors(
    trees: Trees, scenes: Scenes, search: Search, visits: list[Visit], quota: Quota, threads: int
) -> Cascade:
    """Floors that leave a quota of the visits' background windows.

    That fixes the cost at about ten trees a window, and spends it on the most hopeful ones. Floors
    set from a few objects' scores instead would lose the many unlike them.
    """
    floors, total = np.full(len(trees.leaves), -np.inf), 0
    for count in np.unique(
        np.geomspace(quota.free_trees + 2, len(floors), 8).round().astype(int).clip(max=len(floors))
    ):
        first = Cascade(Trees(*(array[:count] for array in trees)), search.window, floors[:count])
        samples, scores = scan_visits(scenes, first, visits, np.asarray, threads)
        scores = scores[is_background(samples, scenes, search, threads)]
        total = total or len(scores)
        share = max((quota.free_trees / count) ** 2, quota.least_share)
        left = np.sort(scores)[-1 - int(total * share) :]
        # Just above, or a plain background's many equal scores would all pass.
        floor = min(left[0] + 1e-3, quota.highest_floor) if len(left) else floors.max()
        floors[count - 1] = max(floor, _LOWEST_FLOOR)
    return Cascade(trees, search.window, floors)
