"""Many images become rows of descriptors, a batch at a time. Every interface comes through here."""

import inspect
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edgewise.descriptors.cache import ImageCache, key_of
from edgewise.descriptors.contract import Descriptor
from edgewise.errors import InputError
from edgewise.io.batches import map_images
from edgewise.io.images import ImageLike, as_image, decode_image
from edgewise.io.intensity import IntensityScale
from edgewise.runtime.fingerprint import code_digest
from edgewise.runtime.threads import blocks


class Batch(NamedTuple):
    numbers: list[int]
    """Each image's place among all the images. Skipped ones leave gaps."""
    rows: np.ndarray
    """The descriptors side by side."""
    extras: list[Any]
    """What `extra` gave for each image."""


class _Read(NamedTuple):
    image: np.ndarray | None = None
    key: str = ""
    cached: bytes | None = None


def describe(
    descriptors: Sequence[Descriptor],
    images: Sequence[ImageLike],
    threads: int = 1,
    *,
    scale: IntensityScale | None = None,
    skip: bool = False,
    extra: Callable[[np.ndarray], Any] | None = None,
    cache: Path | None = None,
    dtype: type = np.float32,
) -> Iterator[Batch]:
    """Batches in order. Each image is decoded at most once, and memory does not grow with them.

    `extra` computes something more from each decoded image. `cache` is a folder that keeps the rows
    of image files, so that only new ones are described. `skip` is as for `map_images`.
    """
    colour, side = decoding(descriptors)
    size = sum(each.size for each in descriptors)
    store = cache and _open_cache(cache, descriptors, scale, dtype)
    computed = []

    def read(source: ImageLike, number: int) -> _Read:
        if not (store and isinstance(source, str | os.PathLike)):
            return _Read(as_image(source, colour, side, scale, number))
        try:
            content = Path(source).read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}.") from error
        key = key_of(content)
        cached = store.get(key)
        if cached is not None and not extra:
            return _Read(cached=cached)
        return _Read(decode_image(content, source, colour, side, scale=scale), key, cached)

    def row_of(found: _Read) -> tuple[np.ndarray, Any]:
        image: Any = found.image
        if found.cached is not None:
            return np.frombuffer(found.cached, dtype), extra and extra(image)
        parts = [each.describe(image) for each in descriptors]
        row: np.ndarray = np.concatenate(parts, dtype=dtype)
        if store and found.key:
            store.put(found.key, row.tobytes())
            computed.append(found.key)
        return row, extra and extra(image)

    results = map_images(row_of, images, read, threads, skip, "Describing", numbered=True)
    for part in blocks(len(images), batch_rows(size)):
        numbers, extras = [], []
        rows: np.ndarray = np.empty((part.stop - part.start, size), dtype)
        for row, (number, (values, more)) in zip(rows, results, strict=False):
            row[:] = values
            numbers.append(number)
            extras.append(more)
        if numbers:
            yield Batch(numbers, rows[: len(numbers)], extras)
    next(results, None)  # It ends by naming the unreadable images.
    if store:
        logging.getLogger("edgewise").info(
            "Described %d of %d images; the rest were cached.", len(computed), len(images)
        )


def describe_all(
    descriptors: Sequence[Descriptor], images: Sequence[ImageLike], threads: int = 1, **options: Any
) -> np.ndarray:
    """A row for each image in one array, with `describe`'s `scale`, `cache` and `dtype`."""
    size = sum(each.size for each in descriptors)
    rows = np.empty((len(images), size), options.get("dtype", np.float32))
    for batch in describe(descriptors, images, threads, **options):
        rows[batch.numbers] = batch.rows
    return rows


def decoding(descriptors: Sequence[Descriptor]) -> tuple[bool, int]:
    """Whether to decode in colour, and for which long side, to serve all these descriptors."""
    return any(each.colour for each in descriptors), max(each.decode_side for each in descriptors)


def batch_rows(size: int) -> int:
    """Enough rows of this size for quick matrix products, in about 32 MB."""
    return min(max(2**23 // size, 1), 512)


def _open_cache(
    root: Path, descriptors: Sequence[Descriptor], scale: IntensityScale | None, dtype: type
) -> ImageCache:
    kinds = [type(each) for each in descriptors]
    code = code_digest(Path(__file__), *(Path(inspect.getfile(kind)) for kind in kinds))
    states = [each.to_state() for each in descriptors]
    name = "+".join(kind.__name__ for kind in kinds)
    return ImageCache(root, name, [states, code, scale and scale.to_state(), dtype.__name__])
