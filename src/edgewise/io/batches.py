"""Work through many images, reading each once, and name all that cannot be read together."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from edgewise.errors import InputError, UnreadableImages
from edgewise.io.decoding import ImageLike, samples_of
from edgewise.runtime.progress import progress
from edgewise.runtime.threads import map_in_order

Decoded = TypeVar("Decoded")
Result = TypeVar("Result")


def map_images(
    function: Callable[[Decoded], Result],
    images: Sequence[ImageLike],
    read: Callable[..., Decoded],
    threads: int = 1,
    skip: bool = False,
    activity: str = "Reading",
    numbered: bool = False,
) -> Iterator[tuple[int, Result]]:
    """Each image's number and `function(read(image))`, in order and in constant memory.

    An image is unreadable if `read` raises InputError. The results stop at the first such image,
    the others are only read, and one error names them all. With `skip` the results go on, and a
    warning at the end names them. With `numbered`, `read` also gets the keyword `number`.
    """
    doomed = False

    def attempt(number: int) -> Any:
        try:
            decoded = read(images[number], **({"number": number} if numbered else {}))
        except InputError as error:
            is_path = isinstance(images[number], str | os.PathLike)
            return _Fault(error if is_path else f"Image {number}: {error}")
        return None if doomed else function(decoded)

    results = map_in_order(attempt, range(len(images)), threads)
    faults = []
    for number, result in enumerate(progress(results, activity, len(images))):
        if isinstance(result, _Fault):
            faults.append(result)
            doomed = not skip
        elif not doomed:
            yield number, result
    if doomed:
        raise UnreadableImages("\n".join(faults))
    if faults:
        logging.getLogger("edgewise").warning("\n".join(f"{fault} Skipped." for fault in faults))
        if len(faults) == len(images):
            raise InputError("None of the images can be read.")


def check_images(images: Sequence[ImageLike], threads: int = 1, skip: bool = False) -> np.ndarray:
    """A mask of the images that can be read, at the least cost. Without `skip`, all must be."""
    read = partial(samples_of, long_side=0)
    good = np.zeros(len(images), bool)
    for number, _ in map_images(type, images, read, threads, skip, "Checking"):
        good[number] = True
    return good


class _Fault(str):
    """Why an image cannot be read."""
