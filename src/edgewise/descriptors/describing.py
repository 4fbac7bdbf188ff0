"""Many images become rows of descriptors, a batch at a time."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Protocol, TypeVar

import numpy as np

from edgewise.io.images import ImageLike, all_faults_named, as_image
from edgewise.io.storage import State
from edgewise.runtime.progress import progress
from edgewise.runtime.threads import blocks, thread_map

Result = TypeVar("Result")


class Descriptor(Protocol):
    @property
    def size(self) -> int: ...
    @property
    def decode_side(self) -> int: ...
    @property
    def colour(self) -> bool: ...
    def describe(self, image: np.ndarray) -> np.ndarray: ...
    def to_state(self) -> State: ...


def describe_batches(
    descriptors: Sequence[Descriptor],
    images: Sequence[ImageLike],
    threads: int = 1,
    mirror: bool = False,
) -> Iterator[np.ndarray]:
    """float32 rows in order, the descriptors side by side. Memory does not grow with the images.

    With `mirror`, each image's row is followed by that of its left-right reflection.
    """

    def describe(image: np.ndarray) -> np.ndarray:
        views = [image, np.ascontiguousarray(image[:, ::-1])] if mirror else [image]
        return np.concatenate([each.describe(view) for view in views for each in descriptors])

    size = sum(each.size for each in descriptors)
    rows = _map_decoded(describe, descriptors, images, threads, "Describing")
    while batch := list(islice(rows, batch_rows(size))):
        yield np.stack(batch).reshape(-1, size)


def describe_all(
    descriptors: Sequence[Descriptor], images: Sequence[ImageLike], threads: int = 1
) -> np.ndarray:
    """All the rows of `describe_batches` in one array."""
    rows = np.empty((len(images), sum(each.size for each in descriptors)), np.float32)
    start = 0
    for batch in describe_batches(descriptors, images, threads):
        rows[start : start + len(batch)] = batch
        start += len(batch)
    return rows


def batch_rows(size: int) -> int:
    """Enough rows of this size for quick matrix products, in about 32 MB."""
    return min(max(2**23 // size, 1), 512)


def identify(
    descriptors: Sequence[Descriptor], images: Sequence[ImageLike], threads: int = 1
) -> np.ndarray:
    """Each image's `long_side`, and a `digest` of its pixels, which copies in any format share."""

    def identity(image: np.ndarray) -> tuple[int, int]:
        if image.ndim == 3 and all(np.array_equal(image[..., 0], image[..., c]) for c in (1, 2)):
            image = image[..., 0]  # Grey, saved as RGB.
        pixels = hashlib.sha256(f"{image.shape}".encode())
        pixels.update(np.ascontiguousarray(image).data)
        return max(image.shape[:2]), int.from_bytes(pixels.digest()[:8])

    found = _map_decoded(identity, descriptors, images, threads, "Checking")
    return np.fromiter(found, [("long_side", np.int64), ("digest", np.uint64)])


def _map_decoded(
    function: Callable[[np.ndarray], Result],
    descriptors: Sequence[Descriptor],
    images: Sequence[ImageLike],
    threads: int,
    activity: str,
) -> Iterator[Result]:
    colour = any(each.colour for each in descriptors)
    side = max(each.decode_side for each in descriptors)

    def apply(block: slice) -> list[Result]:
        return [function(as_image(image, colour, side)) for image in images[block]]

    # Several images a task, since handing one to a thread can cost as much as a small image does.
    tasks = blocks(len(images), min(1 + len(images) // (16 * threads), 8))
    results = chain.from_iterable(thread_map(apply, tasks, threads))
    with all_faults_named(images, threads):
        yield from progress(results, activity, len(images))
