"""An object detector: a boosted cascade proposes boxes, and a second look settles them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from edgewise.detection.record import UNNAMED, Record
from edgewise.errors import InputError
from edgewise.io import storage
from edgewise.io.files import StrPath
from edgewise.io.images import ImageLike, as_image
from edgewise.io.intensity import IntensityScale
from edgewise.runtime.threads import thread_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ENLARGED = 4
_SIZE_TOLERANCE = 1.15  # A corrected box may be this much outside the widths that were asked for.


class Detector:
    """Finds objects of one or many classes, at all scales. It needs no tuning.

    Images are paths or arrays. A box is x, y, width, height in pixels of the upright image, with
    (x, y) its top-left corner.

    Parameters
    ----------
    mirror : bool
        Learn the objects' mirror images too, unless those look like another class.
    rounds : int
        The number of trees. The rest of training grows and shrinks with it.
    n_jobs : int or None
        Threads; -1 is every core. Results do not depend on it.
    random_state : int or None

    Attributes
    ----------
    threshold : float
        The least score that `detect` reports by default.
    min_size : float
        The width from which `detect` looks by default.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> def scene(x, y):
    ...     image = rng.integers(90, 160, (120, 160), dtype=np.uint8)
    ...     image[y + 3 : y + 27, x + 3 : x + 27] = 250
    ...     return image
    >>> places = [(10, 20), (90, 40), (50, 80), (120, 10), (30, 60)]
    >>> boxes = [[(x, y, 30, 30)] for x, y in places]
    >>> detector = Detector(rounds=16, n_jobs=1)
    >>> detector = detector.fit([scene(*at) for at in places], boxes, labels=[["tile"]] * 5)
    >>> found, labels = detector.detect_labelled(scene(70, 50))
    >>> found[:, :4].round(-1).tolist(), labels.tolist()
    ([[70.0, 50.0, 30.0, 30.0]], ['tile'])
    """

    threshold: float
    min_size: float
    _record: Record | None = None

    def __init__(
        self,
        mirror: bool = True,
        rounds: int = 256,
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
        labels: Sequence[ArrayLike] | None = None,
        groups: Sequence[Any] | None = None,
        ignored: Sequence[ArrayLike] | None = None,
    ) -> Self:
        """Learn from images with boxes round their objects.

        Parameters
        ----------
        images : sequence of paths or arrays
        boxes : sequence of (n, 4) arrays
            For each image.
        backgrounds : sequence of paths or arrays
            More images, with no object.
        labels : sequence of sequences of str, optional
            For each image, the class of each box. Without them, all are of one class.
        groups : sequence, optional
            For each image, a name that it shares with related ones. Those are held out together,
            as near copies always are.
        ignored : sequence of (n, 4) arrays, optional
            For each image, regions that hold neither an object to learn nor background.

        Returns
        -------
        Detector
            This one.
        """
        from edgewise.detection.fitting import fit_boxes
        from edgewise.detection.labelling import Labelling

        data = Labelling.of(images, boxes, labels, groups, ignored).with_backgrounds(backgrounds)
        return self._keep(fit_boxes(data, *self._training()))

    def fit_crops(
        self,
        positives: Sequence[ImageLike],
        negatives: Sequence[ImageLike],
        groups: Sequence[Any] | None = None,
    ) -> Self:
        """Learn one class from crops.

        Parameters
        ----------
        positives : sequence of paths or arrays
            Crops that one object fills.
        negatives : sequence of paths or arrays
            Images of any size without the object.
        groups : sequence, optional
            For each crop, as in `fit`.

        Returns
        -------
        Detector
            This one.
        """
        from edgewise.detection.fitting import fit_crops

        return self._keep(fit_crops(positives, negatives, groups, *self._training()))

    def _training(self) -> tuple[Any, np.random.Generator, int]:
        from edgewise.detection.training import Method

        rng = np.random.default_rng(self.random_state)
        return Method(int(self.rounds), bool(self.mirror)), rng, thread_count(self.n_jobs)

    @classmethod
    def of(cls, record: Record) -> Self:
        """The detector that has learnt this."""
        return cls()._keep(record)

    def _keep(self, record: Record) -> Self:
        self._record, self.threshold, self.min_size = record, record.threshold, record.min_size
        return self

    @property
    def record(self) -> Record:
        """All that training gave."""
        if self._record is None:
            raise InputError("This detector is not trained. Call fit, fit_crops or Detector.load.")
        return self._record

    @property
    def labelled(self) -> bool:
        """Whether its classes were given names in training."""
        return self.record.names != [UNNAMED]

    @property
    def classes(self) -> list[str]:
        """The classes' names; "object" if it was trained without labels."""
        return [name or "object" for name in self.record.names]

    @property
    def held_out_precision(self) -> dict[str, float]:
        """Average precision at IoU 0.5, from 0 to 1, of each class that had objects to hold out."""
        return {name or "object": value for name, value in self.record.held_out_precision.items()}

    @property
    def scale(self) -> IntensityScale | None:
        """How it reads images that are deeper than 8 bits."""
        return self.record.scale

    def read(self, image: ImageLike) -> np.ndarray:
        """The uint8 pixels that this detector scans: grey, or RGB if it uses colour."""
        return as_image(image, colour=self.record.model.colour, scale=self.scale)

    def detect(
        self,
        image: ImageLike,
        threshold: float | None = None,
        min_size: float | None = None,
        max_size: float | None = None,
    ) -> np.ndarray:
        """Find the objects of all classes.

        Parameters
        ----------
        image : path or array
        threshold : float, optional
            The least score, which is a probability. At or below 0, every candidate is given.
        min_size, max_size : float, optional
            The range of widths, in pixels.

        Returns
        -------
        ndarray of shape (n, 5)
            x, y, width, height and score of each object, best first.
        """
        return self._detect(image, threshold, min_size, max_size)[0]

    def detect_labelled(
        self,
        image: ImageLike,
        threshold: float | None = None,
        min_size: float | None = None,
        max_size: float | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Find the objects and name their classes. The parameters are those of `detect`.

        Returns
        -------
        found : ndarray of shape (n, 5)
        labels : ndarray of n str
        """
        found, classes = self._detect(image, threshold, min_size, max_size)
        return found, np.array(self.classes)[classes]

    def _detect(
        self,
        image: ImageLike,
        threshold: float | None,
        min_size: float | None,
        max_size: float | None,
    ) -> tuple[np.ndarray, np.ndarray]:
        model, (narrow, wide) = self.record.model, self.record.width_ratios
        largest = np.inf if max_size is None else max_size
        smallest = min(self.min_size, largest) if min_size is None else min_size
        if not smallest <= largest:
            raise InputError(f"The least size, {smallest:g}, is above the largest, {largest:g}.")
        least = min(
            math.ceil(model.cascade.window.object_width / _MOST_ENLARGED), self.record.min_size
        )
        if smallest < least:
            raise InputError(
                f"This detector finds objects from {least:.3g} pixels wide, not {smallest:g}."
            )
        threshold = self.threshold if threshold is None else float(threshold)
        if math.isnan(threshold):
            raise InputError("The threshold must be a number.")
        start = max(smallest / wide, min(smallest, self.min_size))
        # What `read` gave is on the scale already, and is not to be named for having 8 bits.
        is_read = isinstance(image, np.ndarray) and image.dtype == np.uint8
        pixels = as_image(image, colour=model.colour, scale=None if is_read else self.scale)
        found, classes = model.detect(
            pixels, start, largest / narrow, threshold, thread_count(self.n_jobs)
        )
        kept = found[:, 4] >= threshold
        if min_size:
            kept &= found[:, 2] >= min_size / _SIZE_TOLERANCE
        if max_size:
            kept &= found[:, 2] <= max_size * _SIZE_TOLERANCE
        return found[kept], classes[kept]

    def draw(self) -> "Figure":
        """Draw each class's mean object, and where on each channel the trees look.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from edgewise.figures.detector import detector_figure

        return detector_figure(self.record)

    def to_state(self) -> storage.State:
        record = replace(self.record, threshold=self.threshold, min_size=self.min_size)
        settings = {"mirror": self.mirror, "rounds": self.rounds, "random_state": self.random_state}
        return settings | record.to_state()

    @classmethod
    def from_state(cls, state: storage.State) -> Self:
        detector = cls(state["mirror"], state["rounds"], random_state=state["random_state"])
        return detector._keep(Record.from_state(state))

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        """Write the detector to one file.

        Parameters
        ----------
        path : str or Path
        overwrite : bool
            Whether a file that exists may be replaced.
        """
        storage.save(path, "detector", self.to_state(), overwrite)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a detector that `save` or `edgewise train-detector` wrote, in any release.

        Returns
        -------
        Detector
        """
        return storage.restore(path, "detector", cls.from_state)
