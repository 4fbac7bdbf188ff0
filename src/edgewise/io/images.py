"""A file or an array becomes an 8-bit image, here and nowhere else."""

import io
import logging
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from edgewise.errors import InputError
from edgewise.io.files import StrPath
from edgewise.runtime.threads import blocks, thread_map

ImageLike = StrPath | np.ndarray | Image.Image

MAX_PIXELS = 175_000_000
# Named one by one, because some of Pillow's other readers run outside programs.
FORMATS = ("JPEG", "PPM", "PNG", "BMP", "GIF", "TIFF", "WEBP", "JPEG2000", "AVIF")

_TOO_LARGE = f"it is over the limit of {MAX_PIXELS // 10**6} megapixels"
_SMALL_PGM = re.compile(rb"P5\s([1-9]\d{,3})\s([1-9]\d{,3})\s255\s")
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read_image(path: StrPath, colour: bool = False, long_side: int | None = None) -> np.ndarray:
    """The upright image as uint8: grey (height, width), or with `colour` RGB if the file has it.

    `long_side` is the size that the caller will shrink it to. A JPEG several times larger is then
    decoded at a half, a quarter or an eighth of its size, which is much quicker.
    """
    with _faults_named(path), open(path, "rb") as file:  # noqa: PTH123
        return _read(file, colour, long_side)


def decode_image(
    content: bytes, name: StrPath, colour: bool = False, long_side: int | None = None
) -> np.ndarray:
    """`read_image` for a file's bytes. `name` is for error messages."""
    with _faults_named(name):
        return _read(io.BytesIO(content), colour, long_side)


def as_image(source: ImageLike, colour: bool = False, long_side: int | None = None) -> np.ndarray:
    """`read_image` for a path, a Pillow image, or an array: grey or RGB, with or without alpha."""
    if isinstance(source, str | os.PathLike):
        return read_image(source, colour, long_side)
    if isinstance(source, Image.Image):
        return _decode(source, colour, None)
    array = np.asarray(source)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.size == 0 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise InputError(
            "An image is a path, or an array of shape (height, width) or (height, width, 1 to 4 "
            f"channels). This one has shape {array.shape}."
        )
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise InputError(f"Cannot use an image of shape {array.shape}: {_TOO_LARGE}.")
    array = np.ascontiguousarray(to_uint8(array))
    if array.ndim == 2 or (colour and array.shape[2] == 3):
        return array
    return _pixels(Image.fromarray(array), colour)


def to_uint8(values: np.ndarray) -> np.ndarray:
    """Pixel values of any type and shape on the scale 0 to 255, judged by the largest of them.

    Floats may run from 0 to 1. Larger values are taken to have 8, 10, 12, 14, 16... bits.
    """
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind == "b":
        return np.where(values, np.uint8(255), np.uint8(0))
    if values.dtype.kind not in "uif":
        raise InputError(f"Pixel values must be numbers, not {values.dtype}.")
    low, high = float(values.min()), float(values.max())
    if not math.isfinite(low + high):
        raise InputError("The image holds NaN or infinite values.")
    # Resampling leaves floats a little outside their range, which must not change their scale.
    overshoot = 0.25 if values.dtype.kind == "f" else 0.0
    if low < -overshoot * max(high, 1):
        raise InputError(f"Pixel values run from {low:g} to {high:g}; they must not be negative.")
    if overshoot and high <= 1 + overshoot:
        values = values * np.float32(255)
    elif (bits := int(high / (1 + overshoot)).bit_length()) > 8:
        values = values // 2 ** (bits + bits % 2 - 8)
    if values.dtype.kind == "f":
        values = np.rint(values).clip(0, 255)
    return values.astype(np.uint8)


def is_image(path: StrPath) -> bool:
    """Whether the file starts like an image that we read, whatever its name."""
    try:
        with _faults_named(path), Image.open(path, formats=FORMATS):
            return True
    except InputError:
        return False


def check_images(images: Sequence[ImageLike], threads: int = 1, skip: bool = False) -> np.ndarray:
    """Name every image that cannot be read, before long work starts. Returns a mask of the good.

    They are an error, or with `skip` a warning each.
    """

    def fault(number: int) -> str:
        source = images[number]
        is_path = isinstance(source, str | os.PathLike)
        try:
            as_image(source, colour=True, long_side=0)
        except InputError as error:
            return str(error) if is_path else f"Image {number}: {error}"
        return ""

    def faults_in(block: slice) -> list[str]:
        return [fault(number) for number in range(block.start, block.stop)]

    tasks = blocks(len(images), min(1 + len(images) // (16 * threads), 32))
    faults = [message for found in thread_map(faults_in, tasks, threads) for message in found]
    found = list(filter(None, faults))
    if found and not skip:
        raise UnreadableImages("\n".join(found))
    for message in found:
        logging.getLogger("edgewise").warning("%s Skipped.", message)
    return np.array([not message for message in faults], dtype=bool)


@contextmanager
def all_faults_named(images: Sequence[ImageLike], threads: int = 1) -> Iterator[None]:
    """If the block stops at an image that cannot be read, name them all and not just the first."""
    try:
        yield
    except InputError:
        check_images(images, threads)
        raise


class UnreadableImages(InputError):
    """Some of many images cannot be read. The message has a line for each."""


@contextmanager
def _faults_named(name: StrPath) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # Pillow's decoders raise almost any type on a damaged file.
        raise InputError(f"Cannot read {name}: {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    if isinstance(error, Image.DecompressionBombError):
        return _TOO_LARGE
    if isinstance(error, UnidentifiedImageError):
        return "it is empty, damaged, or not JPEG, PNG, TIFF, WebP, AVIF, GIF, BMP, JP2 or PNM"
    if isinstance(error, InputError):
        return str(error)[0].lower() + str(error)[1:].rstrip(".")
    return getattr(error, "strerror", None) or f"it is cut off or damaged ({error})"


def _read(file: BinaryIO, colour: bool, long_side: int | None) -> np.ndarray:
    # Patches come as PGM by the ten thousand, and Pillow takes ten times as long over each.
    if header := _SMALL_PGM.match(file.read(32)):
        width, height = map(int, header.groups())
        file.seek(header.end())
        return np.frombuffer(file.read(width * height), np.uint8).reshape(height, width)
    with Image.open(file, formats=FORMATS) as image:
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        return _decode(image, colour, long_side)


def _decode(image: Image.Image, colour: bool, long_side: int | None) -> np.ndarray:
    if long_side == 0:  # Only to see that it can be read.
        image.draft("L", (1, 1))
    elif long_side is not None:
        # The floors keep ordinary JPEGs exact, so a path and its array give the same descriptor.
        scale = max(long_side * 1.6, 480) / max(image.size)
        width, height = (max(128, math.ceil(side * scale)) for side in image.size)
        if scale <= 0.25:
            image.draft(None, (width, height))
    image.load()
    turn = _UPRIGHT.get(_orientation(image))
    return _pixels(image if turn is None else image.transpose(turn), colour)


def _orientation(image: Image.Image) -> Any:
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError):  # Viewers show a picture with broken metadata as it lies.
        return None


def _pixels(image: Image.Image, colour: bool) -> np.ndarray:
    if image.mode[0] in "IF":  # Pillow would clip these to white.
        deep = np.asarray(image)
        clear = image.info.get("transparency")
        image = Image.fromarray(to_uint8(deep))
        if clear is not None:
            image.putalpha(Image.fromarray(deep != clear))
    mode = "RGB" if colour and image.mode not in ("1", "L", "LA") else "L"
    if image.has_transparency_data:
        image = _on_plain_ground(image.convert("RGBA"))
    elif image.mode not in ("1", "L", "RGB"):
        image = image.convert("RGB")
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _on_plain_ground(image: Image.Image) -> Image.Image:
    """Composite on mid-grey, where black and white both show; on white if it is mostly mid-grey."""
    alpha = image.getchannel("A")
    visible = image.convert("L").histogram(mask=alpha)
    level = 255 if 2 * sum(visible[112:145]) > sum(visible) else 128
    ground = Image.new("RGB", image.size, (level,) * 3)
    ground.paste(image, mask=alpha)
    return ground
