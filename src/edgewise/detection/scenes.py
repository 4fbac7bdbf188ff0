"""The training images in memory, with their objects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from edgewise.detection.boxes import around, centres, reshaped
from edgewise.detection.pyramid import Pyramids
from edgewise.detection.suppression import nearest_objects

IGNORED = -1
"""The class of a region that holds neither an object to learn nor background."""


class Scene(NamedTuple):
    pyramid: Pyramids
    boxes: np.ndarray
    classes: np.ndarray
    group: int
    """Scenes of one group are alike, and are held out together."""


class Matches(NamedTuple):
    objects: np.ndarray
    """For each sample, the number of the object that it overlaps most,"""
    overlaps: np.ndarray
    """and their intersection over union."""
    known: np.ndarray
    """False if it lies on an ignored region."""


@dataclass(frozen=True, eq=False)
class Scenes:
    """Boxes are in the order of their scenes."""

    pyramids: Pyramids
    groups: np.ndarray
    numbers: np.ndarray
    """The scenes that belong to this part of the data."""
    boxes: np.ndarray
    owners: np.ndarray
    classes: np.ndarray

    @classmethod
    def of(cls, scenes: Sequence[Scene]) -> "Scenes":
        pyramids, boxes, classes, groups = zip(*scenes, strict=True)
        numbers = np.arange(len(scenes))
        owners = np.repeat(numbers, [len(each) for each in boxes])
        labelled = np.concatenate(boxes), owners, np.concatenate(classes)
        return cls(Pyramids.joined(pyramids), np.array(groups), numbers, *labelled)

    @property
    def objects(self) -> np.ndarray:
        """The numbers of the boxes that are not ignored."""
        return np.flatnonzero(self.classes != IGNORED)

    def part(self, scenes: np.ndarray, boxes: np.ndarray) -> "Scenes":
        """The scenes in one mask, with the objects in another. Other objects are ignored."""
        classes = np.where(boxes & scenes[self.owners], self.classes, IGNORED)
        return replace(self, numbers=np.flatnonzero(scenes), classes=classes)

    def balanced_objects(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Random objects. A class is drawn in proportion to the root of its size."""
        classes = self.classes[self.objects]
        weights = np.bincount(classes)[classes] ** -0.5
        return rng.choice(self.objects, count, p=weights / weights.sum())

    def matches(self, samples: np.ndarray, aspect: float) -> Matches:
        """A box also matches an object if the two would, were both of this aspect ratio."""
        boxes, scenes = samples["box"].copy(), samples["scene"].copy()

        def nearest(some: np.ndarray, chosen: np.ndarray, fitted: bool, of_union: bool) -> tuple:
            firsts = np.searchsorted(self.owners[chosen], np.arange(len(self.groups) + 1))
            others = reshaped(self.boxes[chosen], aspect) if fitted else self.boxes[chosen]
            return nearest_objects(some, scenes, others, firsts, of_union)

        objects, overlaps = nearest(boxes, self.objects, False, True)
        others, fitted = nearest(reshaped(boxes, aspect), self.objects, True, True)
        objects, overlaps = (
            np.where(fitted > overlaps, others, objects),
            np.maximum(fitted, overlaps),
        )
        _, covered = nearest(boxes, np.flatnonzero(self.classes == IGNORED), False, False)
        return Matches(self.objects[objects], overlaps, (overlaps >= 0.5) | (covered < 0.3))


def jittered(
    boxes: np.ndarray,
    shift: np.ndarray | float,
    scale: np.ndarray | float,
    stretch: np.ndarray | float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Boxes moved by up to a share of their sides, scaled and stretched by up to some octaves."""
    count = len(boxes)
    moves = rng.uniform(-1, 1, (count, 2)) * shift * boxes[:, 2:]
    octaves = rng.uniform(-1, 1, (count, 1)) * scale + rng.uniform(-1, 1, (count, 1)) * stretch * [
        1,
        -1,
    ]
    return around(centres(boxes) + moves, boxes[:, 2:] * 2**octaves)
