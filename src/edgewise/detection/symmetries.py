"""Learn which flips and turns of an object give another object of its class.

A turn is a number from 0 to 7, whose bits mirror, flip and then transpose.
"""

from typing import NamedTuple

import numpy as np

from edgewise.detection.cells import Grid, channel_count, describe_boxes
from edgewise.detection.scenes import Scenes
from edgewise.detection.warping import plain_warps, samples_of

_GRID = Grid(7, 7, 6.0, 6.0)
_MOST_OBJECTS = 200  # of a class
# Changes to a class's mean: from the first a turn does not suit. Lighting and labellers' habits
# cause lesser ones. From the second, a mirror image is clearly something else.
_TELLING, _HANDED = 0.055, 0.1
_SQUARE = 1.25  # Longer objects are never transposed.
_ROTATIONS = (0, 3, 5, 6)


class Symmetries(NamedTuple):
    turns: np.ndarray
    """Those that suit the objects."""
    handed: np.ndarray
    """The classes whose mirror images are background."""


def learn_symmetries(
    scenes: Scenes, aspect: float, mirror: bool, rng: np.random.Generator
) -> Symmetries:
    """A turn suits if it hardly changes the classes' means, and makes none look like another.

    The mirror image may change them, since things that were only seen facing left may face
    right. Without `mirror`, only rotations are tried, and a mirror image that is like no class is
    background.
    """
    cells, kinds = [], np.unique(scenes.classes[scenes.objects])
    for kind in kinds:
        objects = rng.permutation(np.flatnonzero(scenes.classes == kind))[:_MOST_OBJECTS]
        cells.append(np.array([_described(scenes, objects, turn) for turn in range(8)]))
    counts = np.array([each.shape[1] for each in cells])
    changes = np.array([[_change(each[0], each[turn]) for each in cells] for turn in range(8)])
    moved, swapped = np.array([_effects(cells, turn) for turn in range(8)]).transpose(1, 0, 2)
    # Where a turn alone tells two classes apart, as with arrows, no other may move them either.
    barred = (moved & swapped.any(0)).any(1)
    # One class is enough to rule a turn out, if it has the objects to show it.
    telling = (changes >= _TELLING + 0.6 / counts).any(1)
    telling |= changes @ counts >= _TELLING * counts.sum()
    tried = range(8 if 1 / _SQUARE < aspect < _SQUARE else 4)
    turns = {turn for turn in tried if not telling[turn] and (mirror or turn in _ROTATIONS)}
    turns |= {turn ^ mirror for turn in turns if not barred[1]}
    turns = {turn for turn in turns if not barred[turn]}
    handed = (changes[1] >= _HANDED) & ~swapped[1] & (not mirror)
    return Symmetries(np.array(sorted(turns)), kinds[handed])


def _described(scenes: Scenes, objects: np.ndarray, turn: int) -> np.ndarray:
    warps = plain_warps(samples_of(scenes.owners[objects], scenes.boxes[objects], turn))
    cells = np.empty((len(objects), *_GRID[:2], channel_count(scenes.pyramids.colour)), np.float32)
    describe_boxes(*scenes.pyramids, warps, tuple(_GRID), cells)
    return cells


def _change(plain: np.ndarray, turned: np.ndarray) -> float:
    """How much turning changes the objects' mean, beside all the variation in their cells.

    Products of different objects' changes alone are summed, so that chance adds nothing.
    """
    differences, count = plain - turned, len(plain)
    shared = np.square(differences.sum(0)).sum() - np.square(differences).sum()
    variation = np.square(plain - plain.mean((0, 1, 2))).sum()
    return float(shared / max(count - 1, 1) / (2 * variation + 1e-6))


def _effects(cells: list[np.ndarray], turn: int) -> tuple[np.ndarray, np.ndarray]:
    """Which classes' means a turn moves more than chance would, and which near to another's."""
    plain = np.array([each[0].mean(0) for each in cells])
    distances = np.array([np.square(plain - each[turn].mean(0)).sum((1, 2, 3)) for each in cells])
    chance = np.array(
        [np.square(each[0] - each[turn]).sum() / each.shape[1] ** 2 for each in cells]
    )
    moved = distances.diagonal() > 2 * chance
    return moved, moved & (distances.min(1) < 0.6 * distances.diagonal())
