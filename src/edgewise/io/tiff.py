"""TIFF as microscopes, thermal cameras, scanners and GIS tools write it."""

import math
import struct
from typing import Any, BinaryIO

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from edgewise.errors import InputError
from edgewise.io.samples import MAX_PIXELS, Samples, as_alpha, as_numbers, check_size

_PLAIN = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)
_RAW = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
_AXIS_NAMES = {"Z": "slices", "T": "time points"}
_MAX_VALUES = 4 * MAX_PIXELS


def read_tiff(file: BinaryIO) -> Samples | None:
    """The file's one image, or None if it is in CMYK, YCbCr or Lab, which Pillow converts."""
    with tifffile.TiffFile(file) as tiff:
        series = _only_image(tiff)
        page = series.keyframe
        if page.photometric not in _PLAIN or page.compression == COMPRESSION.OJPEG:
            return None
        stored = series.asarray(maxworkers=1).reshape(series.shape)
        planes = np.moveaxis(stored, [series.axes.index(axis) for axis in "YX"], [0, 1])
        planes = planes.reshape(*planes.shape[:2], -1)
        return _samples(planes, page).upright(page.tags.valueof("Orientation"))


def _only_image(tiff: tifffile.TiffFile) -> Any:
    """The series of pages that make up the image. Thumbnails and overviews are passed over."""
    if not tiff.series or _lacks_pages(tiff):
        raise InputError("it is cut off or damaged")
    if tiff.pages.first.is_dng or any(each.keyframe.photometric in _RAW for each in tiff.series):
        raise InputError("it is a camera's raw file; convert it first")
    areas = [each.keyframe.imagelength * each.keyframe.imagewidth for each in tiff.series]
    series = tiff.series[int(np.argmax(areas))]
    page = series.keyframe
    check_size(page.imagelength, page.imagewidth)
    counts = {
        _AXIS_NAMES.get(axis, "pages"): length
        for axis, length in zip(series.axes, series.shape, strict=True)
        if axis not in "YXCS" and length > 1
    }
    images = sum(
        4 * area > max(areas) and not (each.keyframe.is_reduced or each.keyframe.is_mask)
        for each, area in zip(tiff.series, areas, strict=True)
    )
    if counts or images > 1:
        held = " and ".join(f"{n} {name}" for name, n in (counts or {"pages": images}).items())
        raise InputError(
            f"it is a stack of {held}, not one image; save each as a file, or save a projection"
        )
    if math.prod(series.shape) > _MAX_VALUES:
        raise InputError(f"its channels hold over {_MAX_VALUES // 10**6} million values")
    if any(each is None for each in series.pages):
        raise InputError("some of its channels are missing, or lie in other files")
    ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
    if max(ends, default=0) > tiff.filehandle.size:
        raise InputError("it is cut off")
    return series


def _lacks_pages(tiff: tifffile.TiffFile) -> bool:
    """Whether the last page points past the end of the file. tifffile only logs that."""
    file = tiff.filehandle
    file.seek(tiff.pages.next_page_offset or 0)
    (following,) = struct.unpack(tiff.tiff.offsetformat, file.read(tiff.tiff.offsetsize))
    return following > file.size


def _samples(planes: np.ndarray, page: Any) -> Samples:
    """From (height, width, every sample of every channel)."""
    colours = 3 if page.photometric == PHOTOMETRIC.RGB else 1
    extra = page.extrasamples if planes.shape[2] == page.samplesperpixel else ()
    alpha = None
    if extra and extra[-1] != EXTRASAMPLE.UNSPECIFIED:
        alpha, planes = as_alpha(_levels(planes[..., -1], page)), planes[..., :-1]
    if extra and colours == 3:
        planes = planes[..., :3]  # What else an RGB file holds is not part of its picture.
    if page.photometric == PHOTOMETRIC.PALETTE and planes.shape[2] == 1:
        palette = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        return Samples(palette.astype(np.uint8)[planes[..., 0].astype(np.uint16)], alpha)
    missing = _no_data(planes, page)
    if missing.all():
        raise InputError("every pixel is NaN or marked as no data")
    values = _levels(np.where(missing[..., None], 0, planes) if missing.any() else planes, page)
    if extra and extra[-1] == EXTRASAMPLE.ASSOCALPHA and alpha is not None:
        values = _unmultiplied(values, alpha)
    if missing.any():
        alpha = np.where(missing, 0, 255 if alpha is None else alpha).astype(np.uint8)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        values = _inverted(values, page.bitspersample)
    return Samples(_as_grey_or_rgb(values), alpha)


def _levels(stored: np.ndarray, page: Any) -> np.ndarray:
    if stored.dtype == np.uint8 and page.bitspersample in range(2, 8):
        return stored * np.uint8(255 // (2**page.bitspersample - 1))
    return as_numbers(stored)


def _no_data(planes: np.ndarray, page: Any) -> np.ndarray:
    """Where a value is NaN, or where a deep image has the value that GDAL's tag names."""
    missing = np.zeros(planes.shape[:2], bool)
    if planes.dtype.kind == "f":
        missing |= ~np.isfinite(planes).all(axis=2)
    if planes.itemsize > 1 and "GDAL_NODATA" in page.tags:
        missing |= (planes == float(page.tags.valueof("GDAL_NODATA"))).all(axis=2)
    return missing


def _unmultiplied(values: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    plain = values * 255.0 / np.maximum(alpha, 1)[..., None]
    top = np.inf if values.dtype.kind == "f" else np.iinfo(values.dtype).max
    return np.minimum(plain, top).astype(values.dtype)


def _inverted(values: np.ndarray, bits: int) -> np.ndarray:
    if values.dtype.kind == "u":
        return 2 ** max(bits, 8) - 1 - values
    return 1 - values if values.dtype.kind == "f" else ~values


def _as_grey_or_rgb(channels: np.ndarray) -> np.ndarray:
    """Two channels become magenta and green. More than three are averaged in three runs."""
    count = channels.shape[2]
    if count <= 3:
        return channels[..., 0] if count == 1 else channels[..., [0, 1, 2 % count]]
    means = [run.mean(axis=2) for run in np.array_split(channels, 3, axis=2)]
    return np.dstack(means).astype(channels.dtype)
