"""The part library as users meet it: from files or any arrays, and able to draw itself."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

import numpy as np

from edgewise.hoc.elements import check_long_side, image_elements
from edgewise.hoc.inference import PartFinder
from edgewise.hoc.learning import learn_parts
from edgewise.hoc.parts import Parts
from edgewise.io.batches import map_images
from edgewise.io.files import StrPath
from edgewise.io.images import as_image
from edgewise.io.resampling import resize_long_side

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DETECTION = np.dtype([("part", "i4"), ("x", "f4"), ("y", "f4"), ("score", "f4")])


class PartLibrary(Parts):
    """The layer-2 parts that HoC counts. Get one from `default`, `learn` or `load`.

    Examples
    --------
    >>> library = PartLibrary.default()
    >>> len(library)
    77
    >>> square = np.pad(np.full((20, 20), 255, np.uint8), 20)
    >>> library.detect(square).dtype.names
    ('part', 'x', 'y', 'score')
    """

    @classmethod
    def learn(
        cls,
        images: Iterable[StrPath | np.ndarray],
        size: int = 77,
        long_side: int = 300,
        threads: int = 1,
    ) -> Self:
        """Learn the most frequent parts of some general images.

        Parameters
        ----------
        images : iterable of paths or arrays
            They need no labels.
        size : int, default 77
            How many parts.
        long_side : int, default 300
            Images are scaled to this many pixels.
        threads : int, default 1

        Returns
        -------
        PartLibrary

        Examples
        --------
        >>> square = np.pad(np.full((20, 20), 255, np.uint8), 20)
        >>> PartLibrary.learn([square], size=2, long_side=60)
        <PartLibrary of 2 parts>
        """
        check_long_side(long_side)
        shrunk = map_images(
            lambda image: resize_long_side(image, long_side),
            list(images), lambda source: as_image(source, long_side=long_side), threads,
        )  # fmt: skip
        decoded = (image for _, image in shrunk)
        return cls.from_state(learn_parts(decoded, size, long_side, threads).to_state())

    def detect(self, image: StrPath | np.ndarray, long_side: int = 300) -> np.ndarray:
        """Find the parts in an image.

        Parameters
        ----------
        image : path or array
        long_side : int, default 300
            Parts are sought with the image scaled to this many pixels.

        Returns
        -------
        structured ndarray
            `part`, `x`, `y` and `score` of each, the best first, in the image's own pixels.
        """
        check_long_side(long_side)
        grey = as_image(image)
        elements = image_elements(grey, long_side)
        positions, scores = PartFinder(self).detect(elements)
        cells, parts = np.nonzero(scores)
        size = np.array(elements.shape[::-1])
        found = np.empty(len(cells), DETECTION)
        found["part"], found["score"] = parts, scores[cells, parts]
        found["x"], found["y"] = (positions[cells] / size * grey.shape[::-1]).T
        return found[np.argsort(-found["score"], kind="stable")]

    def draw(self) -> "Figure":
        """Draw a sheet of all the parts, the most frequent first.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from edgewise.figures.parts import library_figure

        return library_figure(self)
