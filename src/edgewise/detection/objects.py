"""Judge the training boxes, and cut the objects out with room for jitter."""

import logging
import math
import os

import numpy as np

from edgewise.boosting.augment import Jitter, jitter
from edgewise.detection.boxes import areas, intersections
from edgewise.detection.window import Window
from edgewise.errors import InputError
from edgewise.io.images import ImageLike
from edgewise.io.resampling import resize

ZOOM = 1.5
"""Cut-outs have this many pixels for each of the window's, like a pyramid level's source."""
LEAST_OBJECTS = 3
LEAST_SIDE = 6
_MOST_ODD = 2.5  # times wider or narrower than the median object
_LEAST_INSIDE = 0.6
_HIDDEN = 0.15  # The share of positives that get a part covered,
_MOST_HIDDEN = 0.25  # and the largest such part.
_ROOM = 1.4
# A little more than the scan can be off by: half a step in place and in scale.
_JITTER = Jitter(scale=0.095, stretch=0.05, degrees=3, gamma=0.5, lighting=0.4, blur=0.4)


def name_of(image: ImageLike, number: int) -> str:
    return str(image) if isinstance(image, str | os.PathLike) else f"image {number}"


def usable(boxes: np.ndarray, frames: np.ndarray, names: list[str]) -> np.ndarray:
    """Which boxes can be learnt from, given each one's image as a box. The others are named."""
    faults = np.full(len(boxes), "", object)
    tiny = boxes[:, 2:].min(1) < LEAST_SIDE
    if not tiny.all():
        aspects = np.log(np.maximum(boxes[:, 2], 1) / np.maximum(boxes[:, 3], 1))
        odd = abs(aspects - np.quantile(aspects[~tiny], 0.5, method="lower")) > math.log(_MOST_ODD)
        faults[odd] = "has a shape far from the other objects'"
    inside = [
        intersections(box[None], frame[None]).item()
        for box, frame in zip(boxes, frames, strict=True)
    ]
    faults[np.array(inside) < _LEAST_INSIDE * areas(boxes)] = "lies too far outside the image"
    faults[tiny] = f"has a side under {LEAST_SIDE} pixels"
    for number in np.flatnonzero(faults != ""):
        x, y, width, height = boxes[number]
        logging.getLogger("edgewise").warning(
            f"{names[number]}: the {width:g}x{height:g} box at ({x:g}, {y:g}) "
            f"{faults[number]}, and is not learnt from."
        )
    if (count := (faults == "").sum()) < LEAST_OBJECTS:
        raise InputError(
            f"A detector needs at least {LEAST_OBJECTS} usable objects, and there are {count}."
        )
    return faults == ""


def cut_out(image: np.ndarray, box: np.ndarray, window: Window, is_crop: bool) -> np.ndarray:
    """The object in the middle of its surroundings, at `ZOOM` times the window's resolution.

    Beyond a scene's edge the border pixels continue, as in scanning. A crop's edge was no real
    edge, so there it is reflected, which looks more like a scene.
    """
    x, y, width, height = window.fitted(box[None])[0]
    step = width / window.object_width / ZOOM
    rows, columns = (round(side * ZOOM * _ROOM) for side in window.shape)
    top, left = round(y + (height - rows * step) / 2), round(x + (width - columns * step) / 2)
    bottom, right = top + round(rows * step), left + round(columns * step)
    beyond = np.maximum([(-top, bottom - len(image)), (-left, right - image.shape[1])], 0)
    inside = image[max(top, 0) : bottom, max(left, 0) : right]
    return resize(np.pad(inside, beyond, "symmetric" if is_crop else "edge"), rows, columns)


def positives(
    cutouts: np.ndarray,
    covers: np.ndarray,
    window: Window,
    count: int,
    mirror: bool,
    rng: np.random.Generator,
) -> np.ndarray:
    """Windows on the objects as a scan might meet them, some partly behind `covers`."""
    sources = np.resize(rng.permutation(len(cutouts)), count)
    most = _JITTER._replace(shift=0.65 * window.cell / min(window.shape), mirror=mirror)
    patches = jitter(cutouts, sources, window.shape, most, rng, ZOOM)
    for patch in patches[: int(_HIDDEN * count)]:
        area = rng.uniform(0.05, _MOST_HIDDEN)
        across = area ** rng.random()
        size = np.rint(np.multiply(window.shape, (area / across, across))).astype(int)
        (top, left), (bottom, right) = np.add(
            rng.integers(window.shape - size + 1), [0 * size, size]
        )
        patch[top:bottom, left:right] = covers[rng.integers(len(covers)), top:bottom, left:right]
    return patches


def mean_window(cutouts: np.ndarray, window: Window) -> np.ndarray:
    """The mean object as the window sees it."""
    top, left = np.rint((cutouts.shape[1:] - ZOOM * np.array(window.shape)) / 2).astype(int)
    return resize(cutouts.mean(0)[top:-top, left:-left].astype(np.uint8), *window.shape)
