"""Pillow's grey, to the bit. Pillow itself would first copy the array, at many times the cost."""

import numpy as np

from edgewise.runtime.jit import compiled


def luma(image: np.ndarray) -> np.ndarray:
    """uint8 (height, width), from uint8 RGB."""
    rgb, grey = np.ascontiguousarray(image).reshape(-1), np.empty(image.shape[:2], np.uint8)
    rgb.flags.writeable = False  # One array type, so one compilation.
    _weigh(rgb, grey.reshape(-1))
    return grey


@compiled(_nrt=False)
def _weigh(rgb: np.ndarray, grey: np.ndarray) -> None:
    for i in range(len(grey)):
        total = 19595 * rgb[3 * i] + 38470 * rgb[3 * i + 1] + 7471 * rgb[3 * i + 2]
        grey[i] = np.uint32(total + 2**15) >> 16
