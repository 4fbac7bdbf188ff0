"""Altered views of a training image, which show the classifier what not to care about."""

import zlib

import numpy as np
from PIL import Image, ImageFilter

from edgewise.io.resampling import resize

VIEWS = ("turned", "cropped", "relit and blurred")
TURN = 15  # Degrees, one way or the other.
CROP = 0.62, 0.8  # Of one side and of the other.
GAMMA, GAIN, CAST = 0.25, 0.2, 0.03  # Logarithms.
BLUR = 0.8  # Pixels, at the size at which the image is described.


def views_of(image: np.ndarray, side: int, rounds: int, seed: int) -> list[np.ndarray]:
    """`VIEWS`, `rounds` times over, for a descriptor that scales to the area of `side` x `side`."""
    shrink = min(1, side / np.mean(CROP) / (image.shape[0] * image.shape[1]) ** 0.5)
    shrink = max(shrink, min(2, side / max(image.shape[:2])))  # Or turning would blur small ones.
    height, width = (max(1, round(length * shrink)) for length in image.shape[:2])
    image = resize(image, height, width)
    random = np.random.default_rng([seed, zlib.crc32(image.tobytes())])
    either, views = random.choice([-1, 1], 4), []
    blur = ImageFilter.GaussianBlur(BLUR * (height * width) ** 0.5 / side)
    for _ in range(rounds):
        relit = _relit(image, np.exp(GAMMA * either[2]), np.exp(GAIN * either[3]), random)
        views += [
            _turned(image, np.radians(TURN * either[0])),
            _cropped(image, CROP[:: either[1]], random),
            np.asarray(relit.filter(blur)),
        ]
        either = -either
    return views


def _turned(image: np.ndarray, angle: float) -> np.ndarray:
    """The corners are filled by reflection, since a blank would add edges."""
    size, cos, sin = np.array(image.shape[1::-1]), np.cos(angle), np.sin(angle)
    margins = (abs(sin) * size[::-1] / 2).astype(int) + 1
    padding = [(margins[1],) * 2, (margins[0],) * 2, (0, 0)][: image.ndim]
    turn = np.array([[cos, -sin], [sin, cos]])
    affine = np.column_stack([turn, margins + size / 2 - turn @ size / 2]).ravel().tolist()
    padded = Image.fromarray(np.pad(image, padding, "symmetric"))
    return np.asarray(
        padded.transform(tuple(size), Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR)
    )


def _cropped(image: np.ndarray, shares: tuple, random: np.random.Generator) -> np.ndarray:
    """Stretched back to the image's shape."""
    height, width = np.rint(np.multiply(shares, image.shape[:2])).astype(int)
    top, left = random.integers(np.subtract(image.shape[:2], (height, width)) + 1)
    return resize(image[top : top + height, left : left + width], *image.shape[:2])


def _relit(
    image: np.ndarray, gamma: float, gain: float, random: np.random.Generator
) -> Image.Image:
    """A grey image stays grey."""
    casts = np.exp(random.normal(0, CAST, (np.atleast_3d(image).shape[2], 1)))
    if image.ndim == 2 or np.array_equal(image[..., 0], image[..., 2]):
        casts[:] = 1
    levels = 255 * np.minimum(np.linspace(0, 1, 256) ** gamma * gain * casts, 1)
    return Image.fromarray(image).point(np.rint(levels).astype(int).ravel().tolist())
