"""An image's signature: a digest of its pixels, and a thumbnail by which near copies are found."""

import hashlib
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from edgewise.io.resampling import to_grey

SIDE = 40
DIGEST_SIZE = 8
SIGNATURE_SIZE = DIGEST_SIZE + SIDE**2
_AXIS = (np.arange(SIDE) + 0.5) / SIDE - 0.5
_MIDDLE = np.hypot(_AXIS, _AXIS[:, np.newaxis]) < 0.36  # Clear of corners that a rotation fills.
_FLOOR = 0.2  # Detail with less than this share of the middle's energy is not amplified.


def signature(image: np.ndarray) -> np.ndarray:
    """`SIGNATURE_SIZE` bytes for a uint8 grey or RGB image of any size. Models store none."""
    if image.ndim == 3 and _is_grey(image[::16, ::16]) and _is_grey(image):
        image = image[..., 0]  # Grey, saved as RGB.
    image = np.ascontiguousarray(image)
    pixels = hashlib.sha256(f"{image.shape}".encode())
    pixels.update(image.data)
    return np.append(np.frombuffer(pixels.digest()[:DIGEST_SIZE], np.uint8), _thumbnail(image))


def as_signatures(rows: ArrayLike) -> np.ndarray:
    """A list of signatures, which may be empty, as one array."""
    return np.asarray(rows, np.uint8).reshape(-1, SIGNATURE_SIZE)


def digests_of(rows: np.ndarray) -> np.ndarray:
    """The uint64 digests in signatures or sketches, which exact copies in any format share."""
    return np.ascontiguousarray(rows[:, :DIGEST_SIZE]).view(">u8")[:, 0].astype(np.uint64)


def coarse_detail(signatures: np.ndarray) -> np.ndarray:
    """A band of each thumbnail's frequencies, at even contrast, so that lighting drops out."""
    return _band(signatures, 1.0, 2.6)


def fine_detail(signatures: np.ndarray) -> np.ndarray:
    return _band(signatures, 0.8, 1.6)


def blurred(images: np.ndarray, sigma: float) -> np.ndarray:
    return _gaussian(sigma) @ images @ _gaussian(sigma).T


def _is_grey(image: np.ndarray) -> bool:
    return all(np.array_equal(image[..., 0], image[..., channel]) for channel in (1, 2))


def _thumbnail(image: np.ndarray) -> np.ndarray:
    """Grey and square whatever the image's shape, with the middle's range over most of 0 to 255."""
    grey = Image.fromarray(to_grey(image))
    reduced = grey.resize((2 * SIDE, 2 * SIDE), Image.Resampling.BICUBIC, reducing_gap=2)
    # The last step is in floats, since a faint texture averages to a few grey levels.
    values = np.asarray(reduced.convert("F").resize((SIDE, SIDE), Image.Resampling.BICUBIC))
    low, high = values[_MIDDLE].min(), values[_MIDDLE].max()
    # Clipping keeps black or white corners from drowning a faint texture.
    scaled = 128 + (values - (low + high) / 2) * (220 / max(high - low, 8))
    return scaled.round().clip(0, 255).astype(np.uint8)


def _band(signatures: np.ndarray, finest: float, coarsest: float) -> np.ndarray:
    thumbnails = signatures[:, DIGEST_SIZE:].reshape(-1, SIDE, SIDE) - np.float32(128)
    detail = blurred(thumbnails, finest) - blurred(thumbnails, coarsest)
    energy = np.square(detail)
    floor = _FLOOR * energy[:, _MIDDLE].mean(axis=1) + 0.1
    return detail / np.sqrt(blurred(energy, 2.5) + floor[:, np.newaxis, np.newaxis])


@cache
def _gaussian(sigma: float) -> np.ndarray:
    distances = SIDE * abs(_AXIS - _AXIS[:, np.newaxis]) / sigma
    weights = np.exp(-(distances**2) / 2) * (distances < 4)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
