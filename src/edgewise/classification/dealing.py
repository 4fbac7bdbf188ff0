"""Deal the training images and their views into batches of rows, and describe them."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from edgewise.classification.recipes import Recipe
from edgewise.classification.scorers import with_unit_tail
from edgewise.classification.survey import TrainingSet, spread_sample
from edgewise.classification.views import VIEWS, views_of
from edgewise.descriptors.describing import decoding
from edgewise.evaluation.splits import hold_out
from edgewise.io.batches import map_images
from edgewise.io.images import as_image

Result = TypeVar("Result")

BATCH_ROWS = 3200
VIEWED_IMAGES = 1000  # More images than this show how they vary without our help.
FEW_IMAGES = 250  # Up to this many get each view twice, the second time the other way.


class Rows(NamedTuple):
    """What each row of a batch describes. An image's views follow it."""

    images: np.ndarray
    views: np.ndarray
    """0 for the image itself, and from 1 for each of `VIEWS`."""


def deal(data: TrainingSet, viewed: bool, random: np.random.Generator) -> tuple[list[Rows], int]:
    """The batches, and the one to test on: no batch before it has any of its groups.

    The first batch draws evenly on the classes, so settings can be chosen on it.
    """
    counts = np.ones(len(data.labels), int)
    first = spread_sample(data.labels, data.groups, VIEWED_IMAGES, random, least=8)
    counts[first] += len(VIEWS) * viewed * (2 if len(counts) <= FEW_IMAGES else 1)
    views = np.append(0, np.tile(1 + np.arange(len(VIEWS)), 2))

    def batches(images: np.ndarray) -> list[Rows]:
        ends = counts[images].cumsum()
        share = ends[-1] / -(-ends[-1] // BATCH_ROWS) if len(images) else 1
        places = np.ceil(ends / share - 1e-9)
        return [
            Rows(part.repeat(counts[part]), np.concatenate([views[:n] for n in counts[part]]))
            for part in (images[places == place] for place in np.unique(places))
        ]

    if counts.sum() <= BATCH_ROWS:
        return batches(np.arange(len(counts))), 0
    late = hold_out(data.labels, data.groups, 1 / -(-counts.sum() // BATCH_ROWS), random)
    order = random.permutation(len(counts))
    order = order[np.argsort(~np.isin(order, first), kind="stable")]
    before, after = batches(order[~late[order]]), batches(order[late[order]])
    # If no group can be spared, each class is one group, and no image of the first is testable.
    return [*before, *after], len(before) if after else 0


def described(
    recipe: Recipe,
    data: TrainingSet,
    rows: Rows,
    finish: Callable[[int, np.ndarray], Result],
    seed: int,
    threads: int,
) -> Iterator[Result]:
    """`finish` of each image's number and rows. A network, being slow, sees no views."""
    adaptive, network = recipe.adaptive, recipe.network
    assert adaptive is not None
    colour, side = decoding(recipe.descriptors)
    read = partial(as_image, colour=colour, long_side=side, scale=data.scale)

    def describe(task: tuple[np.ndarray, int]) -> Result:
        image, number = task
        views = [image]
        if rounds[number]:
            views += views_of(image, adaptive.side, rounds[number], seed)
        values = np.empty((len(views), sum(recipe.sizes)), np.float32)
        for row, view in zip(values, views, strict=True):
            row[: adaptive.size] = adaptive.describe(view)
        if network:
            values[:, adaptive.size :] = network.describe(image)
        return finish(number, with_unit_tail(values, adaptive.size))

    rounds = Counter(rows.images[rows.views == 1].tolist())
    tasks: list[Any] = [(data.images[n], n) for n in rows.images[rows.views == 0].tolist()]
    results = map_images(
        describe, tasks, lambda task: (read(task[0]), task[1]), threads, activity="Describing"
    )
    return (values for _, values in results)
