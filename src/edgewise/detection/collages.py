"""Scenes from crops: the objects are pasted into collages of the negative images.

That way a part of an object, or one at the wrong scale, can become a negative, as in boxed images.
"""

import math
from functools import lru_cache

import numpy as np

from edgewise.detection.loading import Survey
from edgewise.detection.pyramid import Pyramids
from edgewise.detection.scenes import Scene, Scenes
from edgewise.io.resampling import resize
from edgewise.runtime.threads import map_in_order, thread_map

_MOST_CROPS = 4000
_SIDE = 56  # Larger crops are shrunk to about this root of their area.
_ACROSS = 3  # Objects lie in a grid of so many rows and columns,
_ROOM = 2.1  # of so many times their size.
_FADE = 0.15  # Beyond its edge a crop is reflected, and fades over this share of its size.
_LEAST_COLLAGES = (30, 6)  # to train on, and held out
_NEGATIVE_PIXELS = 60e6
_SMALL_NEGATIVE = 40_000  # bytes
_LEAST_TILE = 28  # pixels on a side


def collage_scenes(
    survey: Survey,
    crops: np.ndarray,
    negatives: np.ndarray,
    held: np.ndarray,
    rng: np.random.Generator,
    threads: int,
) -> tuple[Scenes, float]:
    """The scenes, and how many times smaller than the images they are.

    `crops` and `negatives` are images' numbers. Scenes of group 1 are made of the `held` images,
    and those of group 0 of the others.
    """
    side = float(np.median(np.sqrt(survey.shapes[crops].prod(1))))
    is_crop = np.isin(np.arange(len(held)), crops)
    shrink = max(side / _SIDE, 1)
    crops = rng.permutation(crops)[:_MOST_CROPS]
    negatives = rng.permutation(negatives)
    pixels = survey.shapes[negatives].prod(1).cumsum() / int(shrink) ** 2
    negatives = negatives[: np.searchsorted(pixels, _NEGATIVE_PIXELS) + 1]

    def read(number: int) -> np.ndarray:
        image = survey.read(number, 1 if is_crop[number] else int(shrink))
        if is_crop[number]:
            factor = side / shrink / math.sqrt(survey.shapes[number].prod())
            image = resize(image, *np.ceil(survey.shapes[number] * factor).astype(int))
        return np.dstack([image] * 3) if survey.colour and image.ndim == 2 else image

    numbers = [*crops, *negatives]
    images = dict(zip(numbers, map_in_order(read, numbers, threads), strict=True))
    size = np.quantile([images[number].shape[:2] for number in crops], 0.9, axis=0)
    height, width = (np.ceil(size * _ROOM) * _ACROSS).astype(int)
    jobs = []
    for group in (0, 1):
        own, grounds = crops[held[crops] == group], negatives[held[negatives] == group]
        grounds = [images[number] for number in (grounds if len(grounds) else negatives)]
        area = sum(ground.shape[0] * ground.shape[1] for ground in grounds)
        count = max(
            -(-len(own) // _ACROSS**2), _LEAST_COLLAGES[group], 2 * area // (height * width)
        )
        for some in np.resize(own, (count, _ACROSS**2)) if len(own) else ():
            # Few crops are not pasted more often than is any use.
            some = (
                some[: max(2, -(-len(own) // count))] if count * _ACROSS**2 > 2 * len(own) else some
            )
            jobs.append(([images[number] for number in some], grounds, group, rng.spawn(1)[0]))

    def collage(job: tuple[list[np.ndarray], list[np.ndarray], int, np.random.Generator]) -> Scene:
        objects, grounds, group, rng = job
        image = _mosaic(grounds, height, width, rng)
        places = rng.permutation(_ACROSS**2)
        boxes = np.array([_paste(crop, image, places[k], rng) for k, crop in enumerate(objects)])
        return Scene(Pyramids.of(image, survey.colour), boxes, np.zeros(len(boxes), int), group)

    # Tiling small negatives is mostly Python's work, which threads only slow.
    is_small = np.median([images[number].size for number in negatives]) < _SMALL_NEGATIVE
    return Scenes.of(list(thread_map(collage, jobs, 1 if is_small else threads))), shrink


def _mosaic(
    negatives: list[np.ndarray], height: int, width: int, rng: np.random.Generator
) -> np.ndarray:
    """Rows of negatives at about their own size, some mirrored, flipped or transposed."""
    image, top = np.empty((height, width, *negatives[0].shape[2:]), np.uint8), 0
    while top < height:
        # Two rows in three are upright.
        flipped, transposed = rng.random(2) < 0.18
        zoom = 2 ** rng.uniform(-0.3, 0.7)
        left, bottom = 0, height
        while left < width:
            tile = negatives[rng.integers(len(negatives))]
            tile = tile[:: -1 if flipped else 1, :: -1 if rng.random() < 0.5 else 1]
            tile = tile.swapaxes(0, 1) if transposed else tile
            tile = _piece(tile, zoom, np.array([height - top, width - left]), rng)
            image[top : top + len(tile), left : left + tile.shape[1]] = tile
            left, bottom = left + tile.shape[1], min(bottom, top + len(tile))
        top = bottom
    return image


def _piece(
    image: np.ndarray, zoom: float, room: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """At most `room` rows and columns from anywhere in the zoomed image."""
    shape = np.array(image.shape[:2])
    fits = (room / shape).max()
    if fits < zoom and shape.min() * zoom > 200:  # A whole scene also shows its coarser scales.
        zoom *= (fits / zoom) ** rng.random()
    zoom = max(zoom, _LEAST_TILE / shape.min())
    size = np.minimum(shape, np.ceil(room / zoom)).astype(int)
    y, x = rng.integers(shape - size + 1)
    zoomed = np.minimum(np.ceil(size * zoom), 2 * room).astype(int)
    return resize(image[y : y + size[0], x : x + size[1]], *zoomed)[: room[0], : room[1]]


def _paste(crop: np.ndarray, image: np.ndarray, place: int, rng: np.random.Generator) -> np.ndarray:
    """Blend the crop into one place of the grid, and give its box."""
    room = np.array(image.shape[:2]) // _ACROSS
    shape = np.minimum(crop.shape[:2], room // (1 + 2 * _FADE) - 2).astype(int).clip(1)
    fade = np.ceil(_FADE * shape * rng.random(2)).astype(int)
    margins = [(fade[0], fade[0]), (fade[1], fade[1]), (0, 0)][: crop.ndim]
    padded = np.pad(resize(crop, *shape), margins, "symmetric")
    ramps = map(_ramp, shape.tolist(), fade.tolist())
    share = np.outer(*ramps).reshape(*padded.shape[:2], *[1] * (crop.ndim - 2))
    top, left = np.multiply(divmod(place, _ACROSS), room) + rng.integers(
        room - padded.shape[:2] + 1
    )
    below = image[top : top + len(padded), left : left + padded.shape[1]]
    below[:] = np.rint(share * padded + (1 - share) * below)
    return np.array([left + fade[1], top + fade[0], shape[1], shape[0]], float)


@lru_cache(1024)
def _ramp(length: int, fade: int) -> np.ndarray:
    return np.pad(np.ones(length), fade, "linear_ramp")
