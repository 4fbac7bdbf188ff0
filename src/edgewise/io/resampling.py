"""Change the size or the channels of an 8-bit image."""

import numpy as np
from PIL import Image


def to_grey(image: np.ndarray) -> np.ndarray:
    """uint8 (height, width), from uint8 grey or RGB."""
    if image.ndim == 2:
        return image
    if image.dtype != np.uint8 or image.shape[2:] != (3,):  # The kernel would not notice.
        return np.asarray(Image.fromarray(image).convert("L"))
    from edgewise.io.luma import luma  # It imports numba, which listing and checking do without.

    return luma(image)


def resize(image: np.ndarray, height: int, width: int) -> np.ndarray:
    """Resample a uint8 grey or RGB image bilinearly, averaging where it shrinks."""
    if image.shape[:2] == (height, width):
        return image
    bilinear = Image.Resampling.BILINEAR
    return np.asarray(Image.fromarray(image).resize((width, height), bilinear, reducing_gap=3))


def resize_long_side(image: np.ndarray, long_side: int) -> np.ndarray:
    """Shrink or enlarge, keeping the aspect ratio."""
    scale = long_side / max(image.shape[:2])
    height, width = (max(1, round(side * scale)) for side in image.shape[:2])
    return resize(image, height, width)
