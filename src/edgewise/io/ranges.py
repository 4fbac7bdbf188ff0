"""Which values of a deep image are its content, and which usual range they were saved in."""

from typing import NamedTuple

import numpy as np

_DEEP_WHITES = (1023, 4095, 16383, 65535)
_SAMPLE = 2**16
_GAP = 4
"""Values are strays if the gap before them is this many times the span of the others."""
_OVERSHOOT = 0.25
"""How far resampling may push a few floats past their range."""


class Range(NamedTuple):
    low: float
    high: float

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def magnitude(self) -> float:
        return max(-self.low, self.high)

    def widened(self, spans: float) -> "Range":
        return Range(self.low - spans * self.span, self.high + spans * self.span)

    def holds(self, other: "Range") -> bool:
        return self.low <= other.low and other.high <= self.high

    def mask(self, values: np.ndarray) -> np.ndarray:
        return (values >= np.float64(self.low)) & (values <= np.float64(self.high))

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"


def whole_range(values: np.ndarray) -> Range:
    return Range(float(values.min()), float(values.max()))


def content_range(values: np.ndarray) -> Range:
    """The range of an image without its hot and dead pixels, and fill values such as -9999.

    Content covers blocks of 2x2 pixels, which a faulty pixel, row or column does not. Values near
    the range of those blocks count too, so a sound image keeps its true extremes.
    """
    whole = whole_range(values)
    if whole.span == 0 or min(values.shape[:2]) < 4:
        return whole
    blocks = _without_strays(
        _block_extremes(values, np.minimum), _block_extremes(values, np.maximum)
    )
    if blocks.span == 0 and (values != blocks.low).sum() <= 1 + values.size // 1000:
        return blocks
    # Thin lines, and patterns as fine as the pixels, cover no block.
    near = (blocks if blocks.span > 0 else _without_strays(values, values)).widened(1)
    return whole if near.holds(whole) else whole_range(values[near.mask(values)])


def _block_extremes(values: np.ndarray, extreme: np.ufunc) -> np.ndarray:
    rows = extreme(values[1:], values[:-1])
    return extreme(rows[:, 1:], rows[:, :-1])


def _without_strays(floors: np.ndarray, ceilings: np.ndarray) -> Range:
    """From the lowest of the ceilings to the highest of the floors, short of any wide gap."""
    floors, ceilings = _sorted_sample(floors), _sorted_sample(ceilings)
    high = _before_gap(floors, ceilings[0])
    return Range(-_before_gap(-ceilings[::-1], -high), high)


def _sorted_sample(values: np.ndarray) -> np.ndarray:
    """It includes the least and the greatest."""
    sample = values.ravel()
    if len(sample) > _SAMPLE:
        sample = np.append(sample[:: len(sample) // _SAMPLE | 1], [sample.min(), sample.max()])
    return np.sort(sample).astype(float)


def _before_gap(ordered: np.ndarray, start: float) -> float:
    """The last value before a wide gap that only a few values, or one repeated value, follow."""
    few, repeated = len(ordered) * 99 // 100, int(np.searchsorted(ordered, ordered[-1]))
    tail = ordered[max(min(few, repeated) - 1, 0) : repeated + 1]
    # `start` may be a fill value itself, so spans count from the next value if there is a third.
    second = ordered[min(int(np.searchsorted(ordered, start, "right")), len(ordered) - 1)]
    spans = tail[:-1] - np.where((tail[:-1] == second) & (repeated >= few), start, second)
    with np.errstate(over="ignore"):  # GIS tools fill with the lowest float.
        wide = (np.diff(tail) > _GAP * spans) & (spans > 0)
    return float(tail[wide.argmax()] if wide.any() else ordered[-1])


def usual_white(values: np.ndarray, content: Range) -> float | None:
    """The least of 1 (floats only), 255, 1023, 4095... that holds the content, counted from 0."""
    floats = values.dtype.kind == "f"
    slack = _OVERSHOOT if floats else 0
    if content.low < -_OVERSHOOT * max(content.high, 0) or content.high >= 2.0**64:
        return None
    bits = max(int(content.high / (1 + slack)).bit_length(), 8)
    white = 1.0 if floats and content.high <= 1 + slack else 2.0 ** (bits + bits % 2) - 1
    allowed = Range(0, white).widened(0.04 if floats else 0)
    if allowed.holds(content):
        return white
    clipped = content.mask(values) & ~allowed.mask(values)
    return white if clipped.mean() <= 0.01 else None


def eight_bit_white(values: np.ndarray, found: Range) -> float | None:
    """The value of white, if these are the 256 levels of an 8-bit image in a wider type."""
    if found.low < 0 or 0 < found.high < 1 / 256:
        return None
    if found.high <= 255:
        white = 1 if values.dtype.kind == "f" and found.high <= 1 else 255
        return white if _are_levels(values, white) else None
    few = values.flat[:: values.size // 64 | 1]  # These spare a deep image the full test.
    # A dark picture times 257 would also pass for one of fewer bits.
    for white in (65535, *_DEEP_WHITES) if found.high % 257 == 0 else _DEEP_WHITES:
        if found.high <= white and _are_levels(few, white) and _are_levels(values, white):
            return white
    return None


def _are_levels(values: np.ndarray, white: int) -> bool:
    if white == 255 and values.dtype.kind != "f":
        return True
    values = values.astype(np.float32)
    if white > 255 and not (values % ((white + 1) // 256)).any():  # Shifted, not multiplied.
        return True
    levels = values * np.float32(255 / white)
    tolerance = 0.501 * 255 / white if white > 255 else 1e-3
    return bool(np.abs(levels - np.rint(levels)).max() <= tolerance)


def to_levels(values: np.ndarray, black: float, white: float) -> np.ndarray:
    """uint8, with 0 at `black` and 255 at `white`. From a whole number of bits, the top eight."""
    step = (white + 1) / 256
    with np.errstate(over="ignore"):
        if black == 0 and step > 1 and np.log2(step) % 2 == 0 and values.dtype.kind != "f":
            levels = values >> min(int(np.log2(step)), 8 * values.itemsize - 1)
        elif black == 0 and step > 1 and np.log2(step) % 2 == 0:
            levels = np.floor(values / np.float32(step))
        else:
            levels = np.subtract(values, black, dtype=np.result_type(values, np.float32))
            levels *= 255 / (white - black)
            np.rint(levels, out=levels)
    return levels.clip(0, 255).astype(np.uint8)
