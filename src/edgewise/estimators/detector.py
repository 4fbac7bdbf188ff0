"""An object detector: boosted co-occurrence features in a sliding window."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from edgewise.boosting.ensemble import Ensemble
from edgewise.detection import scenes
from edgewise.detection.objects import mean_window, name_of
from edgewise.detection.pyramid import strips
from edgewise.detection.scanning import Cascade
from edgewise.detection.training import train_cascade
from edgewise.detection.window import Window
from edgewise.errors import InputError
from edgewise.io import storage
from edgewise.io.files import StrPath
from edgewise.io.images import ImageLike, as_image
from edgewise.runtime.threads import thread_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ENLARGED = 4


class Detector:
    """Finds one kind of upright, fairly rigid object, at all scales. It needs no tuning.

    Images are paths or arrays. A box is x, y, width, height in pixels of the upright image, with
    (x, y) its top-left corner. `mirror` also learns the objects' mirror images, and `rounds` is the
    number of trees. Results do not depend on `n_jobs`.
    """

    threshold: float
    """The least score that `detect` reports by default."""
    min_size: float
    """The least width that `detect` looks for by default."""
    mean_object: np.ndarray
    classes = ("object",)
    labelled = False
    scale = None
    _cascade: Cascade | None = None

    def __init__(
        self,
        mirror: bool = True,
        rounds: int = 640,
        n_jobs: int | None = -1,
        random_state: int | None = 0,
    ) -> None:
        if not isinstance(rounds, int | np.integer) or rounds < 1:
            raise InputError(f"rounds must be a whole number from 1, not {rounds!r}.")
        self.mirror = mirror
        self.rounds = rounds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        images: Sequence[ImageLike],
        boxes: Sequence[ArrayLike],
        backgrounds: Sequence[ImageLike] = (),
    ) -> Self:
        """Learn from images with (n, 4) boxes round all their objects, and from any with none."""
        if len(images) != len(boxes):
            raise InputError(f"There are {len(images)} images but {len(boxes)} lists of boxes.")
        arrays = [_as_boxes(found, name_of(images[i], i)) for i, found in enumerate(boxes)]
        arrays += [np.empty((0, 4))] * len(backgrounds)
        rng, threads = np.random.default_rng(self.random_state), thread_count(self.n_jobs)
        material = scenes.from_boxes([*images, *backgrounds], arrays, self.mirror, rng, threads)
        return self._learn(material, rng, threads)

    def fit_crops(self, positives: Sequence[ImageLike], negatives: Sequence[ImageLike]) -> Self:
        """Learn from crops that one object fills, and images of any size without the object."""
        rng, threads = np.random.default_rng(self.random_state), thread_count(self.n_jobs)
        return self._learn(
            scenes.from_crops(positives, negatives, self.mirror, rng, threads), rng, threads
        )

    def _learn(self, material: scenes.Material, rng: np.random.Generator, threads: int) -> Self:
        self._cascade, self.threshold = train_cascade(
            material, self.rounds, self.mirror, rng, threads
        )
        self.min_size = material.smallest
        self.mean_object = mean_window(material.everything.cutouts, material.window)
        return self

    @property
    def cascade(self) -> Cascade:
        if self._cascade is None:
            raise InputError("This detector is not trained. Call fit, fit_crops or Detector.load.")
        return self._cascade

    def detect(
        self,
        image: ImageLike,
        threshold: float | None = None,
        min_size: float | None = None,
        max_size: float | None = None,
    ) -> np.ndarray:
        """(n, 5): x, y, width, height and score of each object, best first.

        Sizes are widths in pixels. A box may reach a little past the image's edge. A threshold of
        -inf gives all that the cascade lets through.
        """
        window = self.cascade.window
        largest = np.inf if max_size is None else max_size
        smallest = min(self.min_size, largest) if min_size is None else min_size
        if not smallest <= largest:
            raise InputError(f"The least size, {smallest:g}, is above the largest, {largest:g}.")
        least = min(math.ceil(window.object_width / _MOST_ENLARGED), self.min_size)
        if smallest < least:
            raise InputError(
                f"This detector finds objects from {least:g} pixels wide, not {smallest:g}."
            )
        threshold = self.threshold if threshold is None else float(threshold)
        if math.isnan(threshold):
            raise InputError("The threshold must be a number.")
        pieces = strips(as_image(image), window, smallest, largest)
        return self.cascade.detect(pieces, threshold, thread_count(self.n_jobs))

    def detect_labelled(
        self,
        image: ImageLike,
        threshold: float | None = None,
        min_size: float | None = None,
        max_size: float | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """What `detect` gives, and the name of each box's class."""
        found = self.detect(image, threshold, min_size, max_size)
        return found, np.full(len(found), self.classes[0])

    def read(self, image: ImageLike) -> np.ndarray:
        """The uint8 pixels that this detector scans."""
        return as_image(image)

    def draw(self) -> "Figure":
        """The mean object, and where on each channel the trees look."""
        from edgewise.figures.boosting import coverage_figure

        return coverage_figure(self.cascade.ensemble, self.mean_object)

    def to_state(self) -> storage.State:
        return {
            "mirror": self.mirror,
            "random_state": self.random_state,
            "ensemble": self.cascade.ensemble.to_state(),
            "window": self.cascade.window._asdict(),
            "floors": self.cascade.floors,
            "threshold": self.threshold,
            "min_size": self.min_size,
            "mean_object": self.mean_object,
        }

    @classmethod
    def from_state(cls, state: storage.State) -> Self:
        ensemble = Ensemble.from_state(state["ensemble"])
        detector = cls(
            state["mirror"], ensemble.settings.rounds, random_state=state["random_state"]
        )
        detector._cascade = Cascade(ensemble, Window(**state["window"]), state["floors"])
        detector.threshold, detector.min_size = state["threshold"], state["min_size"]
        detector.mean_object = state["mean_object"]
        return detector

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        storage.save(path, "detector", self.to_state(), overwrite)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls.from_state(storage.load(path, "detector"))


def _as_boxes(boxes: ArrayLike, name: str) -> np.ndarray:
    array = np.atleast_2d(np.asarray(boxes, float))
    if array.size == 0:
        return np.empty((0, 4))
    if array.shape[1:] != (4,) or not np.isfinite(array).all() or (array[:, 2:] < 0).any():
        raise InputError(
            f"{name}: boxes must be rows of finite x, y, width, height, with no negative size."
        )
    return array
