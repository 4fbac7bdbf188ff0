"""A first look at the training images: their scale, their size, and which ones belong together."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from edgewise.classification.recipes import Recipe
from edgewise.descriptors.contract import Descriptor
from edgewise.descriptors.describing import decoding, describe
from edgewise.evaluation import groups as grouping
from edgewise.hoc.adaptive.descriptor import DECODE_SIDE
from edgewise.io.batches import map_images
from edgewise.io.images import ImageLike, as_image
from edgewise.io.intensity import IntensityScale, learn_scale

_log = logging.getLogger("edgewise")


class TrainingSet(NamedTuple):
    """The images in an order that depends on their labels and pixels alone."""

    images: list[ImageLike]
    labels: np.ndarray
    groups: np.ndarray
    sketches: np.ndarray
    scale: IntensityScale | None
    typical_side: float
    """Of a square with the median image's area."""

    def rows(
        self, descriptors: Sequence[Descriptor], numbers: np.ndarray, threads: int
    ) -> Iterator[np.ndarray]:
        """These images' rows, a batch at a time."""
        chosen = [self.images[number] for number in numbers]
        return (batch.rows for batch in describe(descriptors, chosen, threads, scale=self.scale))


def survey(
    recipe: Recipe,
    images: Sequence[ImageLike],
    labels: np.ndarray,
    classes: Sequence[Any],
    given_groups: Any,
    threads: int,
) -> TrainingSet:
    grouping.merge_groups(np.arange(len(images)), given_groups)  # Refuses bad ones before reading.
    colour, side = decoding(recipe.descriptors) if recipe.descriptors else (False, 0)
    if recipe.kinds:
        colour, side = True, max(side, DECODE_SIDE)
    scale = learn_scale(images, threads)
    read = partial(as_image, colour=colour, long_side=side, scale=scale)
    areas, signatures = np.empty(len(images)), np.empty((len(images), grouping.SIGNATURE_SIZE), "B")
    for number, found in map_images(_look, images, read, threads, activity="Checking"):
        areas[number], signatures[number] = found
    groups = grouping.find_groups(signatures, labels, images, threads)
    groups = grouping.merge_groups(groups, given_groups)
    digests = grouping.digests_of(signatures)
    _log.info("%s", grouping.group_summary(groups))
    _warn_of_faults(labels, digests, groups, classes)
    order = np.lexsort([groups, digests, labels])
    return TrainingSet(
        [images[number] for number in order],
        labels[order],
        groups[order],
        grouping.sketches(signatures, groups, threads),
        scale,
        float(np.median(areas)) ** 0.5,
    )


def spread_sample(
    labels: np.ndarray, groups: np.ndarray, count: int, random: np.random.Generator, least: int = 1
) -> np.ndarray:
    """Up to `count` images, evenly from the classes and then from their groups.

    If the classes are too many for each to give `least`, some give that many and the rest none.
    """
    order = random.permutation(len(labels))
    order = order[np.argsort(_ranks(groups[order]), kind="stable")]
    turn_of_class = random.permutation(labels.max() + 1)[labels[order]]
    return np.sort(order[np.lexsort([turn_of_class, _ranks(labels[order]) // least])[:count]])


def _ranks(values: np.ndarray) -> np.ndarray:
    """How many equal values come before each."""
    order, ranks = np.argsort(values, kind="stable"), np.empty(len(values), int)
    ranks[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return ranks


def _look(image: np.ndarray) -> tuple[int, np.ndarray]:
    return image.shape[0] * image.shape[1], grouping.signature(image)


def _warn_of_faults(
    labels: np.ndarray, digests: np.ndarray, groups: np.ndarray, classes: Sequence[Any]
) -> None:
    same, their_labels = np.unique([np.unique(digests, return_inverse=True)[1], labels], axis=1)
    disputed = np.unique(their_labels[np.bincount(same)[same] > 1])
    alone = np.flatnonzero(np.bincount(np.unique([groups, labels], axis=1)[1]) == 1)
    for message, affected in [
        ("The same image is in more than one class: %s.", disputed),
        ("Cannot validate classes whose images are all one group of near copies: %s.", alone),
    ]:
        if len(affected):
            _log.warning(message, ", ".join(f"'{classes[label]}'" for label in affected))
