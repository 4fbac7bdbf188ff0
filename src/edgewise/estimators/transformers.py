"""Descriptors as transformers: images or paths in, a row for each out. None needs fitting."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin

from edgewise.descriptors import registry
from edgewise.descriptors.contract import Descriptor
from edgewise.descriptors.describing import describe_all
from edgewise.estimators.inputs import Images, Library, TakesImages, as_images, as_library
from edgewise.hoc.descriptor import HoCDescriptor
from edgewise.hoc.extended import ExtendedDescriptor
from edgewise.hoc.parts import Parts
from edgewise.hog import HOGDescriptor, hog_batch
from edgewise.io.images import ImageLike, as_image
from edgewise.runtime.threads import thread_count


class _Transformer(TakesImages, TransformerMixin, BaseEstimator):
    n_jobs: int | None

    def _descriptors(self) -> list[Descriptor]:
        raise NotImplementedError

    def fit(self, X: Images, y: ArrayLike | None = None) -> Self:
        """Check the settings. There is nothing to learn.

        Returns
        -------
        self
        """
        self._descriptors()
        return self

    def transform(self, X: Images) -> np.ndarray:
        """Describe images.

        Parameters
        ----------
        X : iterable of paths or arrays, or one stacked array
            Images may differ in size and type.

        Returns
        -------
        ndarray of float32, shape (images, values)
        """
        return self._rows(as_images(X), thread_count(self.n_jobs))

    def _rows(self, images: Any, threads: int) -> np.ndarray:
        return describe_all(self._descriptors(), images, threads)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Name the columns.

        Returns
        -------
        ndarray of str
        """
        prefix, size = type(self).__name__.lower(), sum(d.size for d in self._descriptors())
        return np.array([f"{prefix}{i}" for i in range(size)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class Describer(_Transformer):
    """Any built-in descriptor by its name, as `edgewise describe` gives it.

    Parameters
    ----------
    name : str, default "hoc"
        Such as "hog" or "extended", or several side by side, as in "hoc+hog".
    n_jobs : int, default -1
        Threads; -1 is all cores.

    Examples
    --------
    >>> square = np.pad(np.ones((20, 20)), 20)
    >>> Describer("hoc+hog").transform([square]).shape
    (1, 2688)
    """

    def __init__(self, name: str = "hoc", *, n_jobs: int | None = -1) -> None:
        self.name = name
        self.n_jobs = n_jobs

    def _descriptors(self) -> list[Descriptor]:
        return [registry.make(name) for name in self.name.split("+")]


class HoC(_Transformer):
    """The histogram of compositions: where in the image each part of a library occurs.

    The defaults are the paper's, and give 924 values that sum to 1.

    Parameters
    ----------
    library : PartLibrary or path-like, optional
        By default the 77 shipped parts.
    long_side : int, default 300
        Images are scaled to this many pixels.
    rings, sectors : int, default 2 and 6
        The partitions, each with a histogram of its own.
    gate : float, default 0.1
        A detection's weight in a partition counts from this value (Eq. 2).
    covariance_scale : float, default 0.25
        A partition's Gaussian has its area's covariance times this (Eq. 3).
    n_jobs : int, default -1
        Threads; -1 is all cores.

    References
    ----------
    Tabernik, Kristan, Boben and Leonardis, "Learning statistically relevant edge structure
    improves low-level visual descriptors".

    Examples
    --------
    >>> square = np.pad(np.ones((20, 20)), 20)
    >>> HoC().transform([square]).shape
    (1, 924)
    >>> HoC().transform_regions(square, [(0, 0, 30, 60), (30, 0, 30, 60)]).shape
    (2, 924)
    """

    def __init__(
        self,
        library: Library = None,
        *,
        long_side: int = 300,
        rings: int = 2,
        sectors: int = 6,
        gate: float = 0.1,
        covariance_scale: float = 0.25,
        n_jobs: int | None = -1,
    ) -> None:
        self.library = library
        self.long_side = long_side
        self.rings = rings
        self.sectors = sectors
        self.gate = gate
        self.covariance_scale = covariance_scale
        self.n_jobs = n_jobs

    def transform_regions(self, image: ImageLike, boxes: ArrayLike) -> np.ndarray:
        """Describe regions of one image. Parts are detected only once.

        Parameters
        ----------
        image : path or array
        boxes : array-like, shape (n, 4)
            x, y, width and height in the image's own pixels.

        Returns
        -------
        ndarray of float32, shape (n, values)
        """
        (descriptor,) = self._descriptors()
        return descriptor.describe_regions(as_image(image), boxes)

    def _descriptors(self) -> list[Any]:
        library = as_library(self.library) or Parts.default()
        layout = self.rings, self.sectors, self.gate, self.covariance_scale
        return [HoCDescriptor(library, self.long_side, *layout)]


class ExtendedHoC(_Transformer):
    """HoC with a third layer at four scales, for a linear kernel.

    Its values are signed. It uses colour where images have any.

    Parameters
    ----------
    long_side : int, default 300
        The largest of the four scales, in pixels.
    grid : int, default 3
        Regions along each side, besides the whole image. Each region adds 7,680 values.
    whole_weight : float, default 0.3
        Of the whole image against the regions: 0.3 for centred objects, 2 for textures.
    n_jobs : int, default -1
        Threads; -1 is all cores.

    Examples
    --------
    >>> square = np.pad(np.ones((20, 20)), 20)
    >>> ExtendedHoC(long_side=96).transform([square]).shape
    (1, 76800)
    """

    def __init__(
        self,
        *,
        long_side: int = 300,
        grid: int = 3,
        whole_weight: float = 0.3,
        n_jobs: int | None = -1,
    ) -> None:
        self.long_side = long_side
        self.grid = grid
        self.whole_weight = whole_weight
        self.n_jobs = n_jobs

    def _descriptors(self) -> list[Descriptor]:
        return [ExtendedDescriptor.default(self.long_side, self.grid, self.whole_weight)]


class HOG(_Transformer):
    """The histogram of oriented gradients: 1,764 values by default.

    Parameters
    ----------
    side : int, default 64
        Images are stretched to a square this wide, a multiple of 8.
    n_jobs : int, default -1
        Threads; -1 is all cores.

    References
    ----------
    Dalal and Triggs, "Histograms of oriented gradients for human detection", CVPR 2005.

    Examples
    --------
    >>> square = np.pad(np.ones((20, 20)), 20)
    >>> HOG().transform([square]).shape
    (1, 1764)
    """

    def __init__(self, side: int = 64, *, n_jobs: int | None = -1) -> None:
        self.side = side
        self.n_jobs = n_jobs

    def _rows(self, images: Any, threads: int) -> np.ndarray:
        stacked = isinstance(images, np.ndarray) and images.dtype == np.uint8
        if stacked and images.shape[1:] == (self.side, self.side):  # It needs no reading.
            return hog_batch(images, threads)
        return super()._rows(images, threads)

    def _descriptors(self) -> list[Descriptor]:
        return [HOGDescriptor(self.side)]
