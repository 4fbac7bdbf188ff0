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
_TELLING = 0.8  # A turn does not suit if it can be told for this share of the objects.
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
    """A turn suits if the objects cannot be told from their turned copies.

    The mirror image suits even so, since things that were only seen facing left may face right,
    unless it looks like another class, as arrows do. Without `mirror`, only rotations are tried,
    and a mirror image that is like no class is background.
    """
    cells, kinds = [], np.unique(scenes.classes[scenes.objects])
    for kind in kinds:
        objects = rng.permutation(np.flatnonzero(scenes.classes == kind))[:_MOST_OBJECTS]
        cells.append(np.array([_described(scenes, objects, turn) for turn in range(8)]))
    turns = {0}
    for turn in range(1, 8 if 1 / _SQUARE < aspect < _SQUARE else 4):
        told = [_told_apart(each[0], each[turn]) for each in cells]
        # One telling class is enough, if it has the objects to show it.
        sure = any(each.mean() >= _TELLING + 0.5 / len(each) ** 0.5 for each in told)
        every = np.concatenate(told)
        by_chance = every.mean() < np.clip(0.5 + len(every) ** -0.5, 0.68, _TELLING)
        if by_chance and not sure and (mirror or turn in _ROTATIONS):
            turns.add(turn)
    handed = np.array([_told_apart(each[0], each[1]).mean() >= _TELLING for each in cells])
    changes_class = handed & _mirror_is_another_class(cells)
    if mirror and not changes_class.any():
        turns |= {turn ^ 1 for turn in turns}
    return Symmetries(np.array(sorted(turns)), kinds[handed & ~changes_class & (not mirror)])


def _described(scenes: Scenes, objects: np.ndarray, turn: int) -> np.ndarray:
    warps = plain_warps(samples_of(scenes.owners[objects], scenes.boxes[objects], turn))
    cells = np.empty((len(objects), *_GRID[:2], channel_count(scenes.pyramids.colour)), np.float32)
    describe_boxes(*scenes.pyramids, warps, tuple(_GRID), cells)
    return cells.reshape(len(objects), -1)


def _told_apart(plain: np.ndarray, turned: np.ndarray) -> np.ndarray:
    """Which objects differ from their turned copies in the way that the other objects do."""
    differences = plain - turned
    return (differences * (differences.sum(0) - differences)).sum(1) >= 0


def _mirror_is_another_class(cells: list[np.ndarray]) -> np.ndarray:
    """Which classes' mirrored means are much nearer another class's mean than their own."""
    plain, mirrored = (np.array([each[turn].mean(0) for each in cells]) for turn in (0, 1))
    distances = np.array([np.square(plain - mean).sum(1) for mean in mirrored])
    return distances.min(1) < 0.6 * distances.diagonal()
