"""Check the boxes, labels and groups that a caller gives, and number the classes."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from edgewise.detection.record import UNNAMED
from edgewise.detection.scenes import IGNORED
from edgewise.errors import InputError
from edgewise.io.images import ImageLike

MOST_CLASSES = 1000


class Labelling(NamedTuple):
    images: list[ImageLike]
    boxes: list[np.ndarray]
    classes: list[np.ndarray]
    """Each box's number in `names`, or `IGNORED`."""
    names: list[str]
    groups: list[Any]

    @classmethod
    def of(
        cls,
        images: Sequence[ImageLike],
        boxes: Sequence[ArrayLike],
        labels: Sequence[ArrayLike] | None = None,
        groups: Sequence[Any] | None = None,
        ignored: Sequence[ArrayLike] | None = None,
    ) -> "Labelling":
        """The parameters are those of `Detector.fit`."""
        given = {"lists of boxes": boxes, "lists of labels": labels, "groups": groups}
        for what, values in (given | {"lists of ignored regions": ignored}).items():
            if values is not None and len(values) != len(images):
                raise InputError(f"There are {len(images)} images but {len(values)} {what}.")
        owners = [name_of(image, number) for number, image in enumerate(images)]
        objects = list(map(_as_boxes, boxes, owners))
        regions = list(map(_as_boxes, [[]] * len(images) if ignored is None else ignored, owners))
        labels = [[UNNAMED] * len(some) for some in objects] if labels is None else labels
        texts = [
            [str(label) for label in np.atleast_1d(np.asarray(some, object))] for some in labels
        ]
        for owner, some, own in zip(owners, objects, texts, strict=True):
            if len(some) != len(own):
                raise InputError(f"{owner} has {len(some)} boxes but {len(own)} labels.")
        names = sorted({text for some in texts for text in some})
        if len(names) > MOST_CLASSES:
            raise InputError(
                f"A detector learns up to {MOST_CLASSES:,} classes, not {len(names):,}."
            )
        numbers = {name: number for number, name in enumerate(names)}
        return cls(
            list(images),
            [np.concatenate(pair) for pair in zip(objects, regions, strict=True)],
            [
                np.array([*map(numbers.get, own), *[IGNORED] * len(more)], int)
                for own, more in zip(texts, regions, strict=True)
            ],
            names,
            [None] * len(images) if groups is None else list(groups),
        )

    def with_backgrounds(self, images: Sequence[ImageLike]) -> "Labelling":
        count = len(images)
        return Labelling(
            [*self.images, *images],
            self.boxes + [np.empty((0, 4))] * count,
            self.classes + [np.empty(0, int)] * count,
            self.names,
            self.groups + [None] * count,
        )


def name_of(image: ImageLike, number: int) -> str:
    return str(image) if isinstance(image, str | os.PathLike) else f"image {number}"


def _as_boxes(boxes: ArrayLike, name: str) -> np.ndarray:
    array = np.atleast_2d(np.asarray(boxes, float))
    if array.size == 0:
        return np.empty((0, 4))
    if array.shape[1:] != (4,) or not np.isfinite(array).all() or (array[:, 2:] < 0).any():
        raise InputError(
            f"{name}: boxes must be rows of finite x, y, width, height, with no negative size."
        )
    return array
