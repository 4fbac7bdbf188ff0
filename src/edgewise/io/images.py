"""A file or an array becomes an 8-bit image, here and nowhere else."""

import os

import numpy as np
from PIL import Image

from edgewise.io.decoding import FORMATS as FORMATS
from edgewise.io.decoding import ImageLike as ImageLike
from edgewise.io.decoding import checked_size as checked_size
from edgewise.io.decoding import decode_samples, samples_of
from edgewise.io.decoding import is_image as is_image
from edgewise.io.files import StrPath
from edgewise.io.intensity import IntensityScale, to_8_bits
from edgewise.io.resampling import to_grey
from edgewise.io.samples import Samples


def read_image(
    path: StrPath,
    colour: bool = False,
    long_side: int | None = None,
    scale: IntensityScale | None = None,
) -> np.ndarray:
    """Read an image file, upright and in 8 bits.

    Parameters
    ----------
    path : str or path-like
        JPEG, PNG, TIFF, WebP, AVIF, GIF, BMP, JPEG 2000 or PNM, told apart by content.
    colour : bool, default False
        Keep the colour, if the file has any.
    long_side : int, optional
        The size that the caller will shrink the image to. A JPEG several times larger is then
        decoded at a quarter or an eighth of its size, which is much quicker.
    scale : IntensityScale, optional
        For an image deeper than 8 bits. Without one, it is scaled by its own content.

    Returns
    -------
    ndarray of uint8
        Grey (height, width), or RGB (height, width, 3).

    Raises
    ------
    InputError
        If the file cannot be read. The message names the file and the cause.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "thermal.png")
    ...     Image.fromarray(np.array([[51201, 51303, 51711]], np.uint16)).save(path)
    ...     read_image(path)
    array([[  0,  51, 255]], dtype=uint8)
    """
    return as_image(path, colour, long_side, scale)


def decode_image(
    content: bytes,
    name: StrPath,
    colour: bool = False,
    long_side: int | None = None,
    scale: IntensityScale | None = None,
) -> np.ndarray:
    """`read_image` for a file's bytes. `name` is for messages."""
    return _finished(decode_samples(content, name, long_side), colour, scale, name)


def as_image(
    source: ImageLike,
    colour: bool = False,
    long_side: int | None = None,
    scale: IntensityScale | None = None,
    number: int | None = None,
) -> np.ndarray:
    """`read_image` for a path, a Pillow image, or an array: grey or RGB, with or without alpha.

    `number` is its place among many, by which a warning names an image that has no path.
    """
    unnamed = "An image" if number is None else f"Image {number}"
    name = source if isinstance(source, str | os.PathLike) else unnamed
    return _finished(samples_of(source, long_side), colour, scale, name)


def _finished(
    samples: Samples, colour: bool, scale: IntensityScale | None, name: StrPath
) -> np.ndarray:
    image = np.ascontiguousarray(to_8_bits(samples, scale, name))
    if samples.alpha is not None and samples.alpha.min() < 255:
        image = _on_plain_ground(image, samples.alpha)
    return image if colour else to_grey(image)


def _on_plain_ground(pixels: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Composite on mid-grey, where black and white both show; on white if it is mostly mid-grey."""
    image, mask = Image.fromarray(pixels), Image.fromarray(alpha)
    visible = image.convert("L").histogram(mask=mask)
    level = 255 if 2 * sum(visible[112:145]) > sum(visible) else 128
    ground = Image.fromarray(np.full_like(pixels, level))
    return np.asarray(Image.composite(image, ground, mask))
