"""Bring deep images to 8 bits: on one scale that a model learnt, or each on its own."""

import logging
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from edgewise.errors import InputError
from edgewise.io.decoding import ImageLike, may_be_deep, samples_of
from edgewise.io.ranges import (
    Range,
    content_range,
    eight_bit_white,
    to_levels,
    usual_white,
    whole_range,
)
from edgewise.io.samples import Samples
from edgewise.runtime.threads import blocks, thread_map

# The least share of a usual range, such as 0 to 4095, that content must fill to be read on it.
_FILL_OF_IMAGE = 0.25
_FILL_OF_SET = 0.75
_FAR_FAINTER = 4


@dataclass(frozen=True)
class IntensityScale:
    """The values that become 0 and 255 in every image deeper than 8 bits. See `learn_scale`.

    Parameters
    ----------
    black : float
    white : float or None
        None reads each image on the usual range that holds it, and never stretches it.
    faintest : float
        The least peak of a training image. One far fainter is probably in another unit.
    expects_8_bit : bool
        Whether 8-bit images are comparable with the training images. If not, they are named.

    Examples
    --------
    >>> from edgewise.io.images import as_image
    >>> as_image(np.array([[290.0, 292.0, 301.0]]), scale=IntensityScale(290, 300)).tolist()
    [[0, 51, 255]]
    """

    black: float
    white: float | None
    faintest: float = 0.0
    expects_8_bit: bool = True

    def __post_init__(self) -> None:
        span = 1 if self.white is None else self.white - self.black
        if not (0 < span < math.inf and 0 <= self.faintest < math.inf):
            raise InputError(f"An intensity scale cannot run from {self.black} to {self.white}.")

    def to_state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "IntensityScale":
        return cls(**state)


BY_BIT_DEPTH = IntensityScale(0.0, None)
"""The scale of models from format version 1, whose training images were never stretched."""


def to_8_bits(samples: Samples, scale: IntensityScale | None, name: object) -> np.ndarray:
    """The values as uint8. `name` is for a warning that they do not fit the scale."""
    if samples.values.dtype == np.uint8:
        if scale and scale.white is not None and not scale.expects_8_bit:
            _warn(name, "has 8 bits, unlike", Range(scale.black, scale.white), "as it is")
        return samples.values
    values = samples.visible()
    if scale is None or scale.white is None:
        return to_levels(values, *_own_range(values, stretch=scale is None))
    learnt = Range(scale.black, scale.white)
    return to_levels(values, *_checked_range(values, learnt, scale.faintest, name))


def _own_range(values: np.ndarray, stretch: bool = True) -> Range:
    """The usual range that the image was saved in, or its content's if that fills too little."""
    content, white, exact = _measure(values)
    if white is not None and (exact or not stretch or content.span == 0 or _fills(content, white)):
        return Range(0, white)
    return _with_room(content)


def _fills(content: Range, white: float) -> bool:
    # Past 8 bits the depth is a guess, and a poor one if the top bit is unused.
    return content.span >= _FILL_OF_IMAGE * white and (white <= 255 or content.high > white / 2)


def _with_room(content: Range) -> Range:
    """A flat image becomes mid-grey."""
    room = 0 if content.span > 0 else max(content.magnitude, 1) / 2
    return Range(content.low - room, content.high + room)


class _Measure(NamedTuple):
    content: Range
    white: float | None
    """Of the usual range that holds the content."""
    exact: bool
    """Whether it is an 8-bit image in a wider type."""


def _measure(values: np.ndarray) -> _Measure:
    whole = whole_range(values)
    if white := eight_bit_white(values, whole):
        return _Measure(whole, white, True)
    content = content_range(values)
    if content != whole and (white := eight_bit_white(values[content.mask(values)], content)):
        return _Measure(content, white, True)
    return _Measure(content, usual_white(values, content), False)


def _checked_range(values: np.ndarray, learnt: Range, faintest: float, name: object) -> Range:
    """The learnt range, unless that would leave nothing of the image. Names one that is far off."""
    whole = whole_range(values)
    faint = 0 < whole.magnitude < faintest / _FAR_FAINTER
    if learnt.widened(0.02).holds(whole) and not faint:
        return learnt
    content, white, _ = _measure(values)
    inside = values[content.mask(values)]
    in_other_unit = faint and white is not None and _fills(content, white)
    how = f"runs from {content}, far outside"
    if in_other_unit or learnt.widened(0.5).mask(inside).mean() < 0.75:
        _warn(name, how, learnt, "on a scale of its own")
        return _own_range(values)
    if faint or learnt.widened(0.02).mask(inside).mean() < 0.5:
        _warn(name, how, learnt, "on their scale, and loses contrast")
    return learnt


def _warn(name: object, how: str, learnt: Range, read: str) -> None:
    logging.getLogger("edgewise").warning(
        f"{name} {how} the training images, whose intensity scale is {learnt}. It is read {read}."
    )


def learn_scale(images: Sequence[ImageLike], threads: int = 1) -> IntensityScale | None:
    """One intensity scale for the images that are deeper than 8 bits, in whatever order.

    Hot pixels, fill values and a few images far from the rest do not move it.

    Parameters
    ----------
    images : sequence of paths, arrays or Pillow images
        Those that cannot be read are passed over, for whatever reads them next to name.
    threads : int

    Returns
    -------
    IntensityScale or None
        None if every image has 8 bits.

    Examples
    --------
    >>> frame = np.arange(400).reshape(20, 20)
    >>> scale = learn_scale([frame + 51200, frame + 51500])
    >>> scale.black, scale.white
    (51200.0, 51899.0)
    """
    if isinstance(images, np.ndarray) and images.dtype == np.uint8:
        return None

    def measure(image: ImageLike) -> _Measure | None:
        try:
            samples = samples_of(image) if may_be_deep(image) else None
        except InputError:
            return None
        if samples is None or samples.values.dtype == np.uint8:
            return None
        found = _measure(samples.visible())
        # A dim frame from a 16-bit camera has small whole numbers too.
        dim = samples.values.itemsize == 2 and found.white == 255
        return found._replace(exact=False) if dim else found

    def measure_block(block: slice) -> list[_Measure]:
        return list(filter(None, map(measure, images[block])))

    tasks = blocks(len(images), min(1 + len(images) // (4 * threads), 256))
    deep = [each for found in thread_map(measure_block, tasks, threads) for each in found]
    return _common_scale(_typical(deep), len(deep) < len(images)) if deep else None


def _typical(measures: list[_Measure]) -> list[_Measure]:
    """Without the images that lie far beyond what nine in ten of them span."""
    lows, highs = np.sort([each.content for each in measures], axis=0).T.tolist()
    spare = (len(measures) + 6) // 10
    core = Range(lows[spare], highs[-1 - spare])
    near = [each for each in measures if core.widened(3).holds(each.content)]
    return near if near and core.span > 0 else measures


def _in_smaller_unit(measure: _Measure, peak: float) -> bool:
    """Whether it is a whole picture on 0 to 1 or 0 to 255, beside far larger values."""
    content, white, exact = measure
    if white is None or not (exact or white == 1):
        return False
    return _fills(content, white) and 100 * white < peak


def _common_scale(measures: list[_Measure], some_8_bit: bool) -> IntensityScale:
    peak = max(each.content.magnitude for each in measures)
    measures = [each for each in measures if not _in_smaller_unit(each, peak)]
    content = whole_range(np.array([each.content for each in measures]))
    faintest = min(filter(None, (each.content.magnitude for each in measures)), default=0.0)
    whites = [each.white for each in measures if each.white is not None]
    if len(whites) == len(measures):
        white = max(whites)
        least = _FILL_OF_IMAGE if white == 255 else _FILL_OF_SET
        if content.span >= least * white or all(each.exact for each in measures):
            return IntensityScale(0.0, float(white), faintest)
    return IntensityScale(*_with_room(content), faintest, some_8_bit)
