"""What the training boxes say about the objects' shapes, sizes and crowding."""

import numpy as np

from edgewise.detection.boxes import areas, intersections, iou, reshaped
from edgewise.detection.loading import smallest_side
from edgewise.detection.mining import Search
from edgewise.detection.scenes import Scenes
from edgewise.detection.suppression import NEVER, Suppression
from edgewise.detection.warping import cut_out, plain_warps, samples_of
from edgewise.detection.window import Window

# The scan starts at this share of the smallest objects' size. Crops say less of real sizes.
_SMALLEST_SHARE, _SMALLEST_CROP_SHARE = 0.72, 0.65
_MOST_COMPARED = 1000  # boxes of a scene, with one another


def usual_aspect(scenes: Scenes) -> float:
    boxes = scenes.boxes[scenes.objects]
    return float(np.clip(np.exp(np.median(np.log(boxes[:, 2] / boxes[:, 3]))), 1 / 8, 8))


def search_for(scenes: Scenes, turns: np.ndarray, from_crops: bool) -> Search:
    """The window, and the sizes to scan. Objects that may be transposed get a square one."""
    boxes, classes = scenes.boxes[scenes.objects], scenes.classes[scenes.objects]
    aspect, sides = 1.0 if turns.max() >= 4 else usual_aspect(scenes), np.sqrt(areas(boxes))
    common = min(float(np.quantile(sides[classes == c], 0.25)) for c in np.unique(classes))
    smallest = (_SMALLEST_CROP_SHARE if from_crops else _SMALLEST_SHARE) * smallest_side(
        boxes, classes
    )
    window = Window.for_objects(aspect, common, margin=0 if from_crops else 1)
    return Search(window, smallest * aspect**0.5, common * aspect**0.5, turns)


def width_ratios(scenes: Scenes, aspect: float) -> tuple[float, float]:
    """The least and greatest usual ratios of an object's width to that of its window."""
    boxes = scenes.boxes[scenes.objects]
    low, high = np.quantile(boxes[:, 2] / reshaped(boxes, aspect)[:, 2], [0.05, 0.95])
    return min(float(low), 1.0), max(float(high), 1.0)


def suppressions(scenes: Scenes) -> tuple[Suppression, Suppression]:
    """Within a class and across classes: a little more overlap than true objects show."""
    most = []
    for scene in scenes.numbers:
        own = scenes.objects[scenes.owners[scenes.objects] == scene][:_MOST_COMPARED]
        boxes, same = scenes.boxes[own], scenes.classes[own][:, None] == scenes.classes[own]
        others = ~np.eye(len(own), dtype=bool)
        overlaps, covered = iou(boxes, boxes) * others, intersections(boxes, boxes) * others
        tables = overlaps * same, covered * same / areas(boxes)[:, None], overlaps * ~same
        most.append([table.max(1, initial=0) for table in tables])
    within, nested, across = np.quantile(np.concatenate(most, axis=1), 0.98, axis=1)
    return (
        Suppression(
            float(np.clip(within + 0.2, 0.3, 0.55)), 0.8 if nested < 0.6 else NEVER, 0.65, 1.0
        ),
        Suppression(float(np.clip(across + 0.2, 0.45, 0.9)), NEVER, NEVER, 1.0),
    )


def boxes_end_at_the_edge(scenes: Scenes) -> bool:
    """Whether some objects touch their image's edge, and hardly any box reaches past it."""
    boxes, sizes = scenes.boxes[scenes.objects], scenes.pyramids.layout[:, 0, 0, :0:-1]
    beyond = np.hstack(
        [-boxes[:, :2], boxes[:, :2] + boxes[:, 2:] - sizes[scenes.owners[scenes.objects]]]
    ).max(1)
    return bool((abs(beyond) <= 2).sum() > 2 + 4 * (beyond > 2).sum())


def objects_are_blank(scenes: Scenes) -> bool:
    return not np.ptp(
        _patches(scenes, scenes.objects[:300], Window(24, 24, 16.0, 16.0, 4)), axis=(1, 2)
    ).any()


def mean_objects(scenes: Scenes, window: Window, classes: int) -> np.ndarray:
    """uint8 (classes, height, width): each class's mean as the window sees it."""
    means = np.full((classes, *window.shape), 128, np.uint8)
    for number in np.unique(scenes.classes[scenes.objects]):
        means[number] = _patches(
            scenes, np.flatnonzero(scenes.classes == number)[:300], window
        ).mean(0)
    return means


def _patches(scenes: Scenes, objects: np.ndarray, window: Window) -> np.ndarray:
    boxes, size = reshaped(scenes.boxes[objects], window.aspect), window[2:4]
    patches, no_colours = (
        np.empty((len(boxes), *window.shape), np.uint8),
        np.empty((0, 1, 1), np.uint8),
    )
    for warp, patch in zip(
        plain_warps(samples_of(scenes.owners[objects], boxes, 0)), patches, strict=True
    ):
        cut_out(*scenes.pyramids, warp, size, window.cell, patch, no_colours)
    return patches
