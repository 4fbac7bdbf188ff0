"""Descriptors as transformers: images or paths in, a row for each out. None needs fitting."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin

from edgewise.descriptors.contract import Descriptor
from edgewise.descriptors.describing import describe_all
from edgewise.estimators.inputs import Images, Library, TakesImages, as_images, as_library
from edgewise.hoc.descriptor import HoCDescriptor
from edgewise.hoc.extended import ExtendedDescriptor
from edgewise.hoc.parts import Parts
from edgewise.hog import HOGDescriptor, hog_batch
from edgewise.io.images import ImageLike, as_image
from edgewise.runtime.threads import thread_count


class _Describer(TakesImages, TransformerMixin, BaseEstimator):
    n_jobs: int | None

    def _descriptor(self) -> Descriptor:
        raise NotImplementedError

    def fit(self, X: Images, y: ArrayLike | None = None) -> Self:
        """Only checks the settings."""
        self._descriptor()
        return self

    def transform(self, X: Images) -> np.ndarray:
        """A float32 row for each image. Images may differ in size and type."""
        return describe_all([self._descriptor()], as_images(X), thread_count(self.n_jobs))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{i}" for i in range(self._descriptor().size)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class HoC(_Describer):
    """The histogram of compositions: where in the image each part of a library occurs.

    The defaults are the paper's, and give 924 values that sum to 1.

    Parameters
    ----------
    library : a PartLibrary or its file; by default the 77 shipped parts.
    long_side : images are scaled to this many pixels.
    rings, sectors : the partitions, each with a histogram of its own.
    gate : a detection's weight in a partition counts from this value.
    covariance_scale : how far a partition's Gaussian reaches, relative to its area's covariance.
    n_jobs : threads; -1 is all cores.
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
        """A row for each box (x, y, width, height) of one image. Parts are detected only once."""
        return self._descriptor().describe_regions(as_image(image), boxes)  # type: ignore[arg-type]

    def _descriptor(self) -> HoCDescriptor:
        library = as_library(self.library) or Parts.default()
        return HoCDescriptor(
            library, self.long_side, self.rings, self.sectors, self.gate, self.covariance_scale
        )


class ExtendedHoC(_Describer):
    """The strong preset's descriptor: a third layer at four scales, for a linear kernel.

    Its values are signed. It uses colour where images have any.

    Parameters
    ----------
    long_side : the largest of the four scales, in pixels.
    grid : regions along each side, besides the whole image. Each region adds 7,680 values.
    whole_weight : of the whole image against the regions: 0.3 for centred objects, 2 for textures.
    n_jobs : threads; -1 is all cores.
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

    def _descriptor(self) -> ExtendedDescriptor:
        return ExtendedDescriptor.default(self.long_side, self.grid, self.whole_weight)


class HOG(_Describer):
    """Dalal and Triggs's histogram of oriented gradients: 1,764 values by default.

    Parameters
    ----------
    side : images are stretched to a square this wide, a multiple of 8.
    n_jobs : threads; -1 is all cores.
    """

    def __init__(self, side: int = 64, *, n_jobs: int | None = -1) -> None:
        self.side = side
        self.n_jobs = n_jobs

    def transform(self, X: Images) -> np.ndarray:
        """A float32 row for each image. Images may differ in size and type."""
        images, descriptor = as_images(X), self._descriptor()
        if isinstance(images, np.ndarray) and images.shape[1:] == (self.side, self.side):
            return hog_batch(images, thread_count(self.n_jobs))
        return describe_all([descriptor], images, thread_count(self.n_jobs))

    def _descriptor(self) -> HOGDescriptor:
        return HOGDescriptor(self.side)
