"""Judge the training boxes, and bring the images into memory at the resolution that they need."""

import logging
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from edgewise.detection.boxes import areas, centres, clipped
from edgewise.detection.labelling import name_of
from edgewise.detection.pyramid import Pyramids
from edgewise.detection.scenes import IGNORED, Scene, Scenes
from edgewise.errors import InputError
from edgewise.evaluation.groups import signature
from edgewise.io.batches import map_images
from edgewise.io.images import ImageLike, as_image
from edgewise.io.intensity import IntensityScale, learn_scale
from edgewise.runtime.threads import thread_map

LEAST_OBJECTS = 3
LEAST_SIDE = 4
_LEAST_INSIDE = 0.6
_ENOUGH_SIDE = 48  # Images are halved while the smallest objects keep so many pixels on a side.
_TILE = 768  # pixels on a side, at least
_MOST_BYTES = 300e6
_MOST_WINDOWS = 200e6
_LEAST_COLOUR = 4  # levels between channels, in one pixel of a thousand

_log = logging.getLogger("edgewise")


class Survey(NamedTuple):
    """What a first pass over the images shows."""

    images: Sequence[ImageLike]
    scale: IntensityScale | None
    shapes: np.ndarray
    signatures: np.ndarray
    colour: bool

    @classmethod
    def of(cls, images: Sequence[ImageLike], threads: int) -> "Survey":
        scale = learn_scale(images, threads)

        def measure(image: np.ndarray) -> tuple[tuple[int, ...], np.ndarray, bool]:
            some = np.atleast_3d(image[:: len(image) // 64 + 1, :: image.shape[1] // 64 + 1])
            spread = np.maximum.reduce(list(some.T)) - np.minimum.reduce(list(some.T))
            return image.shape[:2], signature(image), (spread >= _LEAST_COLOUR).mean() > 0.001

        read = partial(as_image, colour=True, scale=scale)
        found = [each for _, each in map_images(measure, images, read, threads)]
        shapes, signatures, coloured = (np.array([each[k] for each in found]) for k in range(3))
        return cls(images, scale, shapes, signatures, 2 * coloured.sum() > len(images))

    def read(self, number: int, shrink: int = 1) -> np.ndarray:
        image = as_image(self.images[number], colour=self.colour, scale=self.scale, number=number)
        return image if shrink == 1 else np.asarray(Image.fromarray(image).reduce(shrink))


def usable_classes(
    survey: Survey, boxes: Sequence[np.ndarray], classes: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """The classes, with `IGNORED` for each box that cannot be learnt from. Those are named."""
    kept, faults = [], []
    for number, (some, given) in enumerate(zip(boxes, classes, strict=True)):
        tiny = some[:, 2:].min(1) < LEAST_SIDE
        outside = areas(clipped(some, tuple(survey.shapes[number]))) < _LEAST_INSIDE * areas(some)
        for k in np.flatnonzero((tiny | outside) & (given != IGNORED)):
            x, y, width, height = some[k]
            fault = (
                f"has a side under {LEAST_SIDE} pixels"
                if tiny[k]
                else "lies too far outside the image"
            )
            faults.append(
                f"{name_of(survey.images[number], number)}: the {width:g}x{height:g} box at "
                f"({x:g}, {y:g}) {fault}, and is not learnt from."
            )
        kept.append(np.where(tiny | outside, IGNORED, given))
    for fault in faults:
        _log.warning(fault)
    check_object_count(sum(int((each != IGNORED).sum()) for each in kept))
    return kept


def check_object_count(count: int) -> None:
    if count < LEAST_OBJECTS:
        raise InputError(
            f"A detector needs at least {LEAST_OBJECTS} usable objects, and there are {count}."
        )


def smallest_side(boxes: np.ndarray, classes: np.ndarray) -> float:
    """The root of the area of the smallest objects, of whichever class, bar a few strays."""
    sides = np.sqrt(areas(boxes))
    return min(float(np.quantile(sides[classes == c], 0.03)) for c in np.unique(classes))


def load_scenes(
    survey: Survey,
    boxes: Sequence[np.ndarray],
    classes: Sequence[np.ndarray],
    groups: np.ndarray,
    rng: np.random.Generator,
    threads: int,
) -> tuple[Scenes, int]:
    """The scenes, and how many times smaller than the images they are.

    Large images are cut into tiles. If those are too many, a random choice of them is kept.
    """
    every, kinds = np.concatenate(boxes), np.concatenate(classes)
    every, kinds = every[kinds != IGNORED], kinds[kinds != IGNORED]
    smallest = smallest_side(every, kinds)
    shrink = 2 ** max(int(math.log2(smallest / _ENOUGH_SIDE)), 0)
    boxes = [some / shrink for some in boxes]
    reach = int(np.quantile(every[:, 2:].max(1), 0.98) / shrink)
    tiles = [
        (number, core, inside & (classes[number] != IGNORED))
        for number, shape in enumerate(-(-survey.shapes // shrink))
        for core, inside in _cores(shape, max(_TILE, 6 * reach), boxes[number])
    ]
    windows = 250 / (smallest / shrink) ** 2  # in a pixel, about
    cost = max((1 + 2 * survey.colour) / _MOST_BYTES, windows / _MOST_WINDOWS)
    costs = np.array([cost * np.prod(core[2:] - core[:2]) for _, core, _ in tiles])
    kept = _affordable(costs, [classes[n][own] for n, _, own in tiles], rng)
    by_image: dict[int, list[tuple[np.ndarray, np.ndarray]]] = {}
    for number, core, own in (tiles[k] for k in kept):
        by_image.setdefault(number, []).append((core, own))

    def cut(number: int) -> list[Scene]:
        image, scenes = survey.read(number, shrink), []
        for core, own in by_image[number]:
            (left, top), (right, bottom) = np.maximum(core[:2] - reach, 0), core[2:] + reach
            pixels, moved = image[top:bottom, left:right], boxes[number] - [left, top, 0, 0]
            seen = areas(clipped(moved, pixels.shape)) > 0
            wanted = np.where(own, classes[number], IGNORED)[seen]
            scenes.append(
                Scene(Pyramids.of(pixels, survey.colour), moved[seen], wanted, groups[number])
            )
        return scenes

    return Scenes.of([s for some in thread_map(cut, by_image, threads) for s in some]), shrink


def _cores(
    shape: np.ndarray, side: int, boxes: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each tile's left, top, right and bottom, and which boxes have their centres there."""
    size = shape[::-1]
    counts = np.maximum(size // side, 1)
    places = np.clip(centres(boxes) * counts // size, 0, counts - 1)
    for place in map(np.array, np.ndindex(*counts)):
        yield (
            np.append(place * size // counts, (place + 1) * size // counts),
            (places == place).all(1),
        )


def _affordable(
    costs: np.ndarray, classes: Sequence[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """Tiles that cost about 1 in all. Those with objects are favoured, the rarer the more."""
    if costs.sum() <= 1:
        return np.arange(len(costs))
    sizes = np.bincount(np.concatenate(classes))
    worth = np.array([(1 / sizes[some]).sum() for some in classes])
    order = np.argsort(rng.exponential(size=len(costs)) / (worth + 0.02 * worth.mean()))
    kept = order[: max(np.searchsorted(costs[order].cumsum(), 1), 2 * LEAST_OBJECTS)]
    _log.info(
        "Learning from a random %.0f%% of the images' area, with %d of the %d objects.",
        100 * costs[kept].sum() / costs.sum(),
        sum(len(classes[k]) for k in kept),
        sizes.sum(),
    )
    return np.sort(kept)
