"""scikit-learn's X, y and random_state, as the rest of the package takes them."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from edgewise.errors import InputError
from edgewise.hoc.parts import Parts
from edgewise.io.files import StrPath
from edgewise.io.folders import check_classes
from edgewise.io.images import ImageLike

Images = Iterable[ImageLike]
Library = Parts | StrPath | None
RandomState = int | np.random.RandomState | None


def as_images(X: Images) -> Any:
    """A list of images, or an array with one in each row."""
    if isinstance(X, str | os.PathLike | Image.Image | Mapping) or not isinstance(X, Iterable):
        raise InputError(
            f"X must hold many images, not be a {type(X).__name__}. Pass [image] for one, or "
            "edgewise.list_images(folder)."
        )
    if not hasattr(X, "__array__"):
        return list(X)
    array = np.asarray(X)
    if array.dtype.kind in "OU":  # Paths or ragged images, perhaps as a table's one column.
        return list(array[:, 0] if array.shape[1:] == (1,) else array)
    if array.ndim not in (3, 4) or (array.ndim == 3 and array.shape[2] in (3, 4)):
        raise InputError(
            "An array of images has shape (count, height, width) or (count, height, width, "
            f"channels), not {array.shape}. Pass [image] for one, and reshape flattened ones."
        )
    return array


def encode_labels(y: ArrayLike, count: int, least: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each label's place among them."""
    given = column_or_1d(y, warn=True)
    if len(given) != count or not count:
        raise InputError(f"There are {count} samples and {len(given)} labels.")
    check_classification_targets(given)
    classes, labels = np.unique(given, return_inverse=True)
    check_classes(labels, classes.tolist(), least)
    return classes, labels


def as_seed(random_state: RandomState) -> int:
    generator = check_random_state(random_state)
    return int(random_state if isinstance(random_state, Integral) else generator.randint(2**31))


def as_library(library: Library) -> Parts | None:
    return library if library is None or isinstance(library, Parts) else Parts.load(library)


def as_decisions(scores: np.ndarray) -> np.ndarray:
    """For two classes scikit-learn wants one value, positive for the second."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


class TakesImages:
    """Tells scikit-learn that X is not a table of numbers."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = tags.input_tags.string = True
        return tags
