"""The paper's histogram of compositions."""

from typing import Any, Self

import numpy as np

from edgewise.errors import InputError
from edgewise.hoc.elements import check_long_side, image_elements
from edgewise.hoc.inference import PartFinder
from edgewise.hoc.partitions import Partitions
from edgewise.hoc.parts import Parts
from edgewise.io.storage import State

MAX_PARTITIONS = 1024
_SETTINGS = ("long_side", "rings", "sectors", "gate", "covariance_scale")


class HoCDescriptor:
    """A histogram of detected parts in each of `rings` x `sectors` partitions, summing to 1.

    Value ``m * len(library) + l`` belongs to partition m and part l. An image with no parts gives
    zeros. `edgewise.HoC` is the same for many images of any type.

    Parameters
    ----------
    library : PartLibrary
    long_side : int, default 300
        An image is first scaled to this many pixels.
    rings, sectors : int, default 2 and 6
    gate : float, default 0.1
        The gate of Eq. 2.
    covariance_scale : float, default 0.25
        The factor on each partition's covariance in Eq. 3.

    References
    ----------
    Tabernik, Kristan, Boben and Leonardis, "Learning statistically relevant edge structure
    improves low-level visual descriptors".

    Examples
    --------
    >>> square = np.pad(np.full((20, 20), 255, np.uint8), 20)
    >>> histogram = HoCDescriptor.default(long_side=60).describe(square)
    >>> histogram.shape, round(float(histogram.sum()), 3)
    ((924,), 1.0)
    """

    colour = False

    def __init__(
        self,
        library: Parts,
        long_side: int = 300,
        rings: int = 2,
        sectors: int = 6,
        gate: float = 0.1,
        covariance_scale: float = 0.25,
    ) -> None:
        check_long_side(long_side)
        if rings % 1 or sectors % 1 or min(rings, sectors) < 1 or rings * sectors > MAX_PARTITIONS:
            raise InputError(
                f"rings and sectors must be whole numbers from 1 that give at most "
                f"{MAX_PARTITIONS} partitions, not {rings} and {sectors}."
            )
        if not 0 <= gate <= 1:
            raise InputError(f"gate must be between 0 and 1, not {gate}.")
        if not 0 < covariance_scale < np.inf:
            raise InputError(f"covariance_scale must be positive, not {covariance_scale}.")
        self.library, self.long_side = library, long_side
        self.rings, self.sectors = int(rings), int(sectors)
        self.gate, self.covariance_scale = gate, covariance_scale
        self.decode_side = long_side
        self.size = self.rings * self.sectors * len(library)
        self._finder = PartFinder(library)
        self._partitions = Partitions(self.rings, self.sectors, gate, covariance_scale)

    @classmethod
    def default(cls, library: Parts | None = None, **settings: Any) -> Self:
        """With the shipped library, unless another is given."""
        return cls(library or Parts.default(), **settings)

    def describe(self, image: np.ndarray) -> np.ndarray:
        """Describe one image.

        Parameters
        ----------
        image : ndarray of uint8
            Grey (height, width), or RGB (height, width, 3).

        Returns
        -------
        ndarray of float32, shape (size,)
        """
        height, width = image.shape[:2]
        return self.describe_regions(image, np.array([[0, 0, width, height]]))[0]

    def describe_regions(self, image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        """Describe regions of one image. Parts are detected once, at the whole image's scale.

        Parameters
        ----------
        image : ndarray of uint8
        boxes : array-like, shape (n, 4)
            x, y, width and height in the image's own pixels. A box may extend past the image.

        Returns
        -------
        ndarray of float32, shape (n, size)
        """
        boxes = _checked(boxes)
        elements = image_elements(image, self.long_side)
        detections = self._finder.detect(elements)
        scale_y, scale_x = np.divide(elements.shape, image.shape[:2])
        histograms = np.empty((len(boxes), self.size), np.float32)
        for row, box in enumerate(boxes * (scale_x, scale_y, scale_x, scale_y)):
            histograms[row] = self._partitions.histogram(detections, box)
        return histograms

    def to_state(self) -> State:
        return {"library": self.library.to_state()} | {key: getattr(self, key) for key in _SETTINGS}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Parts.from_state(state["library"]), *(state[key] for key in _SETTINGS))


def _checked(boxes: np.ndarray) -> np.ndarray:
    problem = "Regions must be rows of four numbers: x, y, width, height."
    try:
        boxes = np.asarray(boxes, float)
    except (TypeError, ValueError) as error:
        raise InputError(problem) from error
    if boxes.size == 0:
        return boxes.reshape(0, 4)
    if boxes.ndim != 2 or boxes.shape[1] != 4:
        raise InputError(problem)
    usable = np.isfinite(boxes).all(axis=1) & (boxes[:, 2:] > 0).all(axis=1)
    if not usable.all():
        row = usable.argmin()
        raise InputError(f"Region {row}, {boxes[row].tolist()}, needs a finite, positive size.")
    return boxes
