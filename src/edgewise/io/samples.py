"""An image's values as they were stored, before they are brought to 8 bits."""

from typing import Any, NamedTuple

import numpy as np

from edgewise.errors import InputError
from edgewise.io.ranges import Range, to_levels, usual_white

MAX_PIXELS = 175_000_000
TOO_LARGE = f"it is over the limit of {MAX_PIXELS // 10**6} megapixels"


class Samples(NamedTuple):
    values: np.ndarray
    """Finite numbers: grey (height, width) or RGB (height, width, 3)."""
    alpha: np.ndarray | None = None
    """uint8 (height, width)"""

    def upright(self, orientation: Any) -> "Samples":
        """Undo an EXIF or TIFF orientation."""
        if orientation not in range(2, 9):
            return self
        down = -1 if orientation in (3, 4, 6, 7) else 1
        across = -1 if orientation in (2, 3, 7, 8) else 1

        def turn(array: np.ndarray) -> np.ndarray:
            flipped = array[::down, ::across]
            return flipped.swapaxes(0, 1) if orientation > 4 else flipped

        return Samples(turn(self.values), None if self.alpha is None else turn(self.alpha))

    def visible(self) -> np.ndarray:
        """The values, with a typical one wherever the image is clear."""
        if self.alpha is None or self.alpha.all() or not self.alpha.any():
            return self.values
        values = self.values.copy()
        values[self.alpha == 0] = np.quantile(values[self.alpha > 0], 0.5, method="lower")
        return values


def array_samples(array: np.ndarray) -> Samples:
    """From grey or RGB with the channels last, and alpha after them if there are two or four."""
    if array.size == 0 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise InputError(
            "An image is a path, or an array of shape (height, width) or (height, width, 1 to 4 "
            f"channels). This one has shape {array.shape}."
        )
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise InputError(f"Cannot use an image of shape {array.shape}: {TOO_LARGE}.")
    array = as_numbers(array)
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError("The image holds NaN or infinite values.")
    if array.ndim == 2 or array.shape[2] == 3:
        return Samples(array)
    alpha = None if array.shape[2] == 1 else as_alpha(array[..., -1])
    return Samples(array[..., :3] if array.shape[2] == 4 else array[..., 0], alpha)


def as_numbers(values: np.ndarray) -> np.ndarray:
    """In a type that NumPy computes well with."""
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind == "b":
        return np.where(values, np.uint8(255), np.uint8(0))
    if values.dtype.kind not in "uif":
        raise InputError(f"Pixel values must be real numbers, not {values.dtype}.")
    if values.itemsize == 1 or (values.dtype.kind == "f" and values.itemsize == 2):
        return values.astype(np.float32 if values.dtype.kind == "f" else np.int16)
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def as_alpha(opacity: np.ndarray) -> np.ndarray:
    if opacity.dtype == np.uint8:
        return opacity
    opaque = usual_white(opacity, Range(0, max(float(opacity.max()), 0)))
    return to_levels(opacity, 0, opaque or float(opacity.max()))


def check_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise InputError(TOO_LARGE)
