"""Decode image files to upright samples, with all the bits that they hold."""

import io
import logging
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from edgewise.errors import InputError
from edgewise.io.files import StrPath
from edgewise.io.samples import TOO_LARGE, Samples, array_samples, check_size

ImageLike = StrPath | np.ndarray | Image.Image

# Named one by one, because some of Pillow's other readers run outside programs.
FORMATS = ("JPEG", "PPM", "PNG", "BMP", "GIF", "TIFF", "WEBP", "JPEG2000", "AVIF")

_HEAD = 512
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_JPEG, _PNG = b"\xff\xd8", b"\x89PNG"
_JPEG_END = b"\xff\xd9"
_ALWAYS_8_BIT = (_JPEG, b"BM", b"GIF8", b"RIFF")
_BINARY_PNM = re.compile(
    rb"P([56])\s+(?:#[^\n]*\n\s*)*([1-9]\d*)\s+([1-9]\d*)\s+(255|1023|4095|16383|65535)\s"
)

# Their remarks on a readable file would otherwise be printed, without the file's name.
for _library in ("imagecodecs", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def samples_of(source: ImageLike, long_side: int | None = None) -> Samples:
    if isinstance(source, str | os.PathLike):
        with faults_named(source), open(source, "rb") as file:  # noqa: PTH123
            return _read(file, long_side)
    if isinstance(source, Image.Image):
        return _from_pillow(source)
    return array_samples(np.asarray(source))


def decode_samples(content: bytes, name: StrPath, long_side: int | None = None) -> Samples:
    with faults_named(name):
        return _read(io.BytesIO(content), long_side)


def may_be_deep(source: ImageLike) -> bool:
    """False if the type of an array, or the first bytes of a file, show that it has 8 bits."""
    if isinstance(source, Image.Image):
        return source.mode[0] in "IF"
    if not isinstance(source, str | os.PathLike):
        return np.asarray(source).dtype not in (np.uint8, bool)
    head = _head(source)
    if header := _BINARY_PNM.match(head):
        return header[4] != b"255"
    return _png_depth(head) == 16 or not head.startswith((_PNG, *_ALWAYS_8_BIT))


def checked_size(path: StrPath) -> tuple[int, int]:
    """The width and height of the upright image, if it can be read. Quicker than reading it."""
    if not _head(path).startswith(_JPEG):
        height, width = samples_of(path).values.shape[:2]
        return width, height
    with faults_named(path), Image.open(path, formats=FORMATS) as image:
        width, height = image.size
        check_size(height, width)
        _draft(image, 0)
        image.load()
        return (height, width) if _orientation(image) in range(5, 9) else (width, height)


def is_image(path: StrPath) -> bool:
    """Whether the file starts like an image that we read, whatever its name."""
    try:
        if not _head(path).startswith(_TIFF):
            with faults_named(path):
                Image.open(path, formats=FORMATS).close()
    except InputError:
        return False
    return True


@contextmanager
def faults_named(name: StrPath) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # Decoders raise almost any type on a damaged file.
        raise InputError(f"Cannot read {name}: {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    if isinstance(error, Image.DecompressionBombError):
        return TOO_LARGE
    if isinstance(error, UnidentifiedImageError):
        return "it is empty, damaged, or not JPEG, PNG, TIFF, WebP, AVIF, GIF, BMP, JP2 or PNM"
    if isinstance(error, InputError):
        return str(error)[0].lower() + str(error)[1:].rstrip(".")
    return getattr(error, "strerror", None) or f"it is cut off or damaged ({error})"


def _head(path: StrPath) -> bytes:
    with faults_named(path), open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.read(_HEAD)


def _png_depth(head: bytes) -> int:
    """Bits in a sample, or 0 if it is no PNG."""
    return int.from_bytes(head[24:25]) if head.startswith(_PNG) else 0


def _read(file: BinaryIO, long_side: int | None) -> Samples:
    head = file.read(_HEAD)
    file.seek(0)
    if header := _BINARY_PNM.match(head):
        return _read_pnm(file, header)
    if head.startswith(_TIFF):
        from edgewise.io.tiff import read_tiff  # Slow to import, and most sets have no TIFF.

        if samples := read_tiff(file):
            return samples
    with Image.open(file, formats=FORMATS) as image:
        check_size(image.height, image.width)
        size, depth = image.size, _png_depth(head)
        if depth == 16 and image.mode[0] != "I":
            return _read_deep_png(file, image)
        if depth in (2, 4) and image.mode == "L" and image.info.get("transparency", 255) < 2**depth:
            image.info["transparency"] *= 255 // (2**depth - 1)  # Pillow widens only the pixels.
        _draft(image, long_side)
        if image.format == "JPEG" and image.mode != "CMYK" and image.size == size:
            return _read_jpeg(file, image)
        return _from_pillow(image)


def _read_pnm(file: BinaryIO, header: re.Match[bytes]) -> Samples:
    """Pillow takes ten times as long over a small one, and cuts deep colour to 8 bits."""
    kind, width, height, white = map(int, header.groups())
    check_size(height, width)
    shape = (height, width) if kind == 5 else (height, width, 3)
    dtype = np.dtype(np.uint8 if white == 255 else ">u2")
    file.seek(header.end())
    values = np.frombuffer(file.read(math.prod(shape) * dtype.itemsize), dtype)
    return array_samples(values.reshape(shape))


def _read_jpeg(file: BinaryIO, image: Image.Image) -> Samples:
    """The same pixels as Pillow's, but in one call that releases the GIL and copies nothing."""
    from imagecodecs import jpeg8_decode

    file.seek(0)
    content = file.read()
    if not content.endswith(_JPEG_END):  # Only Pillow tells a cut-off file from one with a trailer.
        return _from_pillow(image)
    return Samples(jpeg8_decode(content)).upright(_orientation(image))


def _read_deep_png(file: BinaryIO, image: Image.Image) -> Samples:
    """Pillow would keep only the top 8 bits of colour, or of grey with alpha."""
    from imagecodecs import png_decode

    orientation = _orientation(image)
    file.seek(0)
    return array_samples(png_decode(file.read())).upright(orientation)


def _draft(image: Image.Image, long_side: int | None) -> None:
    """Let a JPEG be decoded at a fraction of its size."""
    if long_side == 0:  # Only to see that it can be read.
        image.draft("L", (1, 1))
    elif long_side is not None:
        # The floors keep ordinary JPEGs exact, so a path and its array give the same descriptor.
        scale = max(long_side * 1.6, 480) / max(image.size)
        width, height = (max(128, math.ceil(side * scale)) for side in image.size)
        if scale <= 0.25:
            image.draft(None, (width, height))


def _from_pillow(image: Image.Image) -> Samples:
    image.load()
    orientation = _orientation(image)
    if image.mode[0] in "IF":
        samples = array_samples(np.asarray(image))
        if (clear := image.info.get("transparency")) is not None:
            samples = Samples(samples.values, np.uint8(255) * (samples.values != clear))
        return samples.upright(orientation)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        pixels = np.asarray(image.convert("RGBA"))
        samples = Samples(pixels[..., 0] if mode == "L" else pixels[..., :3], pixels[..., 3])
    else:
        samples = Samples(np.asarray(image if image.mode == mode else image.convert(mode)))
    return samples.upright(orientation)


def _orientation(image: Image.Image) -> Any:
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # Viewers show a picture with broken metadata as it lies.
        return None
