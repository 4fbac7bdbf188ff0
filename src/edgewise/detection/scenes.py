"""Training material: objects, and an endless supply of scenes to look for mistakes in.

Boxed images are their own scenes. Crops are pasted into collages of the negative images, so that
either way a part of an object, or one at the wrong scale, can become a negative.
"""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from edgewise.detection.boxes import areas
from edgewise.detection.objects import ZOOM, cut_out, name_of, usable
from edgewise.detection.window import Window
from edgewise.errors import InputError
from edgewise.io.images import ImageLike, all_faults_named, as_image
from edgewise.io.resampling import resize
from edgewise.runtime.threads import thread_map

MOST_OBJECTS = 4000
"""Of more, a random choice is learnt from."""
_SMALLEST_SHARE = 2 / 3
_HELD_OUT_SHARE = 0.2
_PASTED = 6  # objects in a collage
_LEAST_TILE = 28  # pixels on a side
_WANTED_BACKGROUNDS = 100
_KEPT_PIXELS = 3e8  # Negatives are decoded once if they have no more in all.


class Scene(NamedTuple):
    image: np.ndarray
    boxes: np.ndarray
    """Every object. Nothing near one counts as a mistake."""
    wanted: np.ndarray
    """Which of them a detector should find."""
    smallest: float
    """The width from which a detector would scan it."""


SceneMaker = Callable[[int, np.random.Generator], Scene]
"""Makes scene number n. Low numbers show each image once; later ones are variations."""


class Part(NamedTuple):
    cutouts: np.ndarray
    scene: SceneMaker


class Material(NamedTuple):
    window: Window
    smallest: float
    training: Part
    held_out: Part
    everything: Part


def from_boxes(
    images: Sequence[ImageLike],
    boxes: Sequence[np.ndarray],
    mirror: bool,
    rng: np.random.Generator,
    threads: int,
) -> Material:
    """From images and, for each, the (n, 4) boxes of all its objects."""
    frames = _frames(images, threads)
    window, smallest, chosen, cutouts = _objects(images, frames, boxes, rng, threads)
    _report_shortfall(areas(frames).sum() - areas(np.concatenate(boxes)).sum(), window, smallest)
    owners = np.repeat(np.arange(len(images)), [len(found) for found in boxes])
    # Objects of one image are alike, so they stay together unless there are few images.
    groups = owners[chosen] if len(np.unique(owners[chosen])) >= 5 else chosen
    held = _hold_out(groups, rng)
    others = np.setdiff1d(np.arange(len(images)), owners[chosen])
    others_held = _hold_out(others, rng) if len(others) >= 5 else np.zeros(len(others), bool)

    def part(mask: np.ndarray, more: np.ndarray) -> Part:
        wanted = np.isin(np.arange(len(owners)), chosen[mask])
        wanted_in = np.split(wanted, np.cumsum([len(found) for found in boxes]))
        order = rng.permutation(np.union1d(owners[wanted], more))

        def scene(number: int, rng: np.random.Generator) -> Scene:
            turn, index = divmod(number, len(order))
            i = order[index]
            plain = Scene(as_image(images[i]), boxes[i], wanted_in[i], smallest)
            # Half the passes are upright, since those make the likeliest mistakes.
            upright = turn % 4 < 2
            return _turned(plain, turn % (1 + mirror) if upright else int(rng.integers(16)), mirror)

        return Part(cutouts[mask], scene)

    parts = part(~held, others[~others_held]), part(held, others[others_held])
    return Material(window, smallest, *parts, part(held | ~held, others))


def from_crops(
    crops: Sequence[ImageLike],
    negatives: Sequence[ImageLike],
    mirror: bool,
    rng: np.random.Generator,
    threads: int,
) -> Material:
    """From images that each show one object, and images that show none."""
    if len(negatives) == 0:
        raise InputError("Training on crops needs at least one negative image, without the object.")
    frames, background = _frames(crops, threads), areas(_frames(negatives, threads)).sum()
    window, smallest, chosen, cutouts = _objects(crops, frames, None, rng, threads)
    _report_shortfall(background, window, smallest)
    if background <= _KEPT_PIXELS:
        negatives = list(thread_map(as_image, negatives, threads))
    held, numbers = _hold_out(chosen, rng), np.arange(len(negatives))
    spared = _hold_out(numbers, rng) if len(negatives) >= 5 else None
    scale = ZOOM * window.object_width * _SMALLEST_SHARE / smallest

    def part(mask: np.ndarray, indices: np.ndarray) -> Part:
        some, grounds = cutouts[mask], [negatives[i] for i in indices]
        return Part(some, partial(_collage, some, grounds, window, scale, mirror))

    return Material(
        window,
        smallest,
        part(~held, numbers if spared is None else numbers[~spared]),
        part(held, numbers if spared is None else numbers[spared]),
        part(held | ~held, numbers),
    )


def _objects(
    images: Sequence[ImageLike],
    frames: np.ndarray,
    boxes: Sequence[np.ndarray] | None,
    rng: np.random.Generator,
    threads: int,
) -> tuple[Window, float, np.ndarray, np.ndarray]:
    """The window, the least width to scan for, the boxes used, and their cut-outs.

    Without `boxes`, the images are crops.
    """
    are_crops = boxes is None
    owners = np.repeat(np.arange(len(images)), 1 if boxes is None else [len(b) for b in boxes])
    every = frames if boxes is None else np.concatenate([np.empty((0, 4)), *boxes])
    good = usable(every, frames[owners], [name_of(images[i], i) for i in owners.tolist()])
    # A crop brings its own context, and has no more to give.
    window = Window.for_objects(every[good, 2:], margin=0 if are_crops else 1)
    smallest = _SMALLEST_SHARE * float(np.quantile(window.fitted(every[good])[:, 2], 0.02))
    chosen = np.sort(rng.permutation(np.flatnonzero(good))[:MOST_OBJECTS])

    def cut_from(index: int) -> list[np.ndarray]:
        image = as_image(images[index])
        return [
            cut_out(image, box, window, are_crops) for box in every[chosen[owners[chosen] == index]]
        ]

    found = thread_map(cut_from, np.unique(owners[chosen]), threads)
    cutouts = np.array([cutout for some in found for cutout in some])
    if not np.ptp(cutouts, axis=(1, 2)).any():
        raise InputError("The objects are blank: each is one flat grey, as is all around it.")
    return window, smallest, chosen, cutouts


def _frames(images: Sequence[ImageLike], threads: int) -> np.ndarray:
    """Each whole image as a box."""
    with all_faults_named(images, threads):
        shapes = list(thread_map(lambda image: as_image(image).shape, images, threads))
    return np.array([(0, 0, width, height) for height, width in shapes], float).reshape(-1, 4)


def _report_shortfall(background: float, window: Window, smallest: float) -> None:
    """Mining can turn and rescale so many pixels of background, but it cannot invent more."""
    shrunk = min(1, smallest / window.object_width)
    windows = int(max(background, 0) / (shrunk**2 * window.object_width * window.object_height))
    if windows < _WANTED_BACKGROUNDS:
        logging.getLogger("edgewise").warning(
            f"The backgrounds have room for only {windows} of the {_WANTED_BACKGROUNDS} separate "
            "negatives wanted, so expect false detections. Add images that do not show the object."
        )


def _hold_out(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    distinct = rng.permutation(np.unique(groups))
    return np.isin(groups, distinct[: max(1, round(_HELD_OUT_SHARE * len(distinct)))])


def _turned(scene: Scene, turn: int, mirror: bool) -> Scene:
    """The bits of `turn` mirror, flip, transpose and invert it."""
    boxes, (height, width) = scene.boxes.copy(), scene.image.shape
    if turn & 1:
        boxes[:, 0] = width - boxes[:, 0] - boxes[:, 2]
    if turn & 2:
        boxes[:, 1] = height - boxes[:, 1] - boxes[:, 3]
    if turn & 4:
        boxes = boxes[:, [1, 0, 3, 2]]
    return Scene(_turn(scene.image, turn), boxes, scene.wanted & (turn <= mirror), scene.smallest)


def _turn(image: np.ndarray, turn: int) -> np.ndarray:
    image = image[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]
    image = image.T if turn & 4 else image
    return 255 - image if turn & 8 else image


def _collage(
    cutouts: np.ndarray,
    negatives: Sequence[ImageLike],
    window: Window,
    scale: float,
    mirror: bool,
    number: int,
    rng: np.random.Generator,
) -> Scene:
    """Rows of negatives, at about `scale` times their size, with a few objects pasted on top."""
    height, width = (int(ZOOM * 7 * side) for side in window.shape)
    image, top = np.empty((height, width), np.uint8), 0
    while top < height:
        # Half the rows are upright.
        turn = int(rng.integers(16) * rng.integers(2))
        zoom = scale * 2 ** rng.uniform(-0.3, 0.7)
        left, bottom = 0, height
        while left < width:
            negative = as_image(negatives[int(rng.integers(len(negatives)))])
            tile = _turn(negative, turn ^ int(rng.integers(2)))
            tile = _piece(tile, zoom, height - top, width - left, rng)
            image[top : top + len(tile), left : left + tile.shape[1]] = tile
            left, bottom = left + tile.shape[1], min(bottom, top + len(tile))
        top = bottom
    boxes = []
    for place in rng.choice(9, _PASTED, replace=False):
        cutout = _turn(cutouts[rng.integers(len(cutouts))], int(rng.integers(1 + mirror)))
        size = ZOOM * np.array([window.object_height, window.object_width])
        y, x = np.rint((cutout.shape - size) / 2).astype(int).clip(0)
        rows, columns = np.ceil(size * 2 ** rng.uniform(-0.3, 1)).astype(int)
        top = place // 3 * (height // 3) + rng.integers(max(1, height // 3 - rows))
        left = place % 3 * (width // 3) + rng.integers(max(1, width // 3 - columns))
        image[top : top + rows, left : left + columns] = resize(cutout[y:-y, x:-x], rows, columns)
        boxes.append((left, top, columns, rows))
    smallest = _SMALLEST_SHARE * ZOOM * window.object_width
    return Scene(image, np.array(boxes, float), np.ones(_PASTED, bool), smallest)


def _piece(
    image: np.ndarray, zoom: float, rows: int, columns: int, rng: np.random.Generator
) -> np.ndarray:
    """At most so many rows and columns from anywhere in the zoomed image."""
    fits = max(rows / len(image), columns / image.shape[1])
    if (
        fits < zoom and min(image.shape) * zoom > 200
    ):  # A whole scene also shows its coarser scales.
        zoom *= (fits / zoom) ** rng.random()
    zoom = max(zoom, _LEAST_TILE / min(image.shape))
    size = np.minimum(image.shape, np.ceil(np.array([rows, columns]) / zoom)).astype(int)
    y, x = rng.integers(image.shape - size + 1)
    shape = np.minimum(np.ceil(size * zoom), 2 * np.array([rows, columns])).astype(int)
    return resize(image[y : y + size[0], x : x + size[1]], *shape)[:rows, :columns]
