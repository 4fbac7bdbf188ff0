"""The cascade's candidate features, and their values on training windows."""

from typing import NamedTuple

import numpy as np

from edgewise.boosting.channels import norms_from_means
from edgewise.detection.cascade import rectangle_terms
from edgewise.detection.pyramid import Pyramids
from edgewise.detection.scanning import ENERGY, GREY_CHANNELS, channel_integrals
from edgewise.detection.warping import cut_out
from edgewise.detection.window import Window
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled
from edgewise.runtime.threads import blocks, thread_map

BINS = 64
_SIDES = (1, 1, 1, 2, 2, 2, 3, 3, 4, 6)  # in cells
_SINGLES = 0.25


class Features(NamedTuple):
    """Sums and differences of two rectangles' means (COF's Eq. 7), and some single means."""

    rectangles: np.ndarray
    weights: np.ndarray
    window: Window

    @classmethod
    def draw(
        cls, count: int, window: Window, colour: bool, pairs: bool, rng: np.random.Generator
    ) -> "Features":
        """A pair lies on one channel, or on two edge channels: those have the same unit."""
        kinds = [0, 0, *range(1, GREY_CHANNELS + 2 * colour)]
        channels = rng.choice(kinds, (count, 1)).repeat(2, axis=1)
        across = (channels[:, 0] > 0) & (channels[:, 0] <= ENERGY) & (rng.random(count) < 0.7)
        channels[across, 1] = rng.integers(1, ENERGY + 1, across.sum())
        room = (np.array(window.shape) - 2) // window.cell
        sizes = np.minimum(rng.choice(_SIDES, (count, 2, 2)), room)
        starts = rng.integers(room - sizes + 1)
        rectangles = np.concatenate([channels[..., None], starts, starts + sizes], axis=2)
        together = (channels[:, 0] != channels[:, 1]) & (rng.random(count) < 0.6)
        rectangles[together, 1, 1:] = rectangles[together, 0, 1:]
        weights = 1 / (rectangles[..., 3:] - rectangles[..., 1:3]).prod(2)
        shares = [0.75 * (1 - _SINGLES), _SINGLES, 0.25 * (1 - _SINGLES)]
        weights[:, 1] *= rng.choice([-1, 0, 1], count, p=shares) * pairs
        return cls(rectangles.astype(np.int32), weights.astype(np.float32), window)

    def values(self, pyramids: Pyramids, warps: np.ndarray) -> np.ndarray:
        """float32 (features, warps), as a scan would compute them."""
        terms = rectangle_terms(self.rectangles, self.weights, self.window)
        values = np.empty((len(self.weights), len(warps) + -len(warps) % simd.LANES), np.float32)
        _measure(*pyramids, warps, tuple(self.window), *terms, values)
        return values[:, : len(warps)]


class Binning(NamedTuple):
    """Bin b of a feature starts at `lows + b * steps`."""

    lows: np.ndarray
    steps: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Binning":
        low, high = np.sort(values, axis=1)[
            :, [values.shape[1] // 100, -1 - values.shape[1] // 100]
        ].T
        # The irrational offset keeps the bins' edges off values that recur exactly.
        steps = np.maximum(high - low, 1e-2) / np.float32(BINS - 2)
        return cls(low - steps * np.float32(0.618), steps)

    def fill(
        self,
        bins: np.ndarray,
        features: Features,
        pyramids: Pyramids,
        warps: np.ndarray,
        threads: int,
    ) -> None:
        """`bins` is uint8 (features, warps)."""

        def measure(part: slice) -> None:
            values = features.values(pyramids, warps[part])
            values -= self.lows[:, None]
            values /= self.steps[:, None]
            bins[:, part] = values.clip(0, BINS - 1, out=values)

        list(thread_map(measure, blocks(len(warps), 136), threads))


@compiled()
def _measure(
    pixels: np.ndarray,
    layout: np.ndarray,
    warps: np.ndarray,
    window: tuple[int, int, float, float, int],
    coordinates: np.ndarray,
    areas: np.ndarray,
    gains: np.ndarray,
    weights: np.ndarray,
    values: np.ndarray,
) -> None:
    """Eight windows' integrals are interleaved, to compute each feature for all at once."""
    height, width, object_height, object_width, cell = window
    grey = np.empty((height, width), np.uint8)
    colours = np.empty((layout.shape[1] - 1, (height - 2) // cell, (width - 2) // cell), np.uint8)
    rows, columns = height // cell + 1, width // cell + 1
    together = np.empty(((GREY_CHANNELS + len(colours)) * rows * columns, simd.LANES), np.int32)
    corners, norms = np.empty((len(areas), 4), np.int64), np.empty(4 * simd.LANES, np.float32)
    for i in range(corners.size):
        place = (coordinates[0, i] * rows + coordinates[1, i]) * columns + coordinates[2, i]
        corners[i // 4, i % 4] = place * simd.LANES
    for first in range(0, len(warps), simd.LANES):
        for lane in range(min(simd.LANES, len(warps) - first)):
            size = object_height, object_width
            cut_out(pixels, layout, warps[first + lane], size, cell, grey, colours)
            integrals = channel_integrals(grey, colours, cell).reshape(-1)
            for i in range(len(integrals)):
                together[i, lane] = integrals[i]
        mean, intensity_gain, edge_gain = norms_from_means(
            _sums(together, corners, 0) * weights[0], _sums(together, corners, 1) * weights[1]
        )
        simd.store(norms, simd.LANES, intensity_gain)
        simd.store(norms, 2 * simd.LANES, edge_gain)
        simd.store(norms, 3 * simd.LANES, simd.splat(1))
        for feature in range(len(values)):
            value = simd.splat(0)
            for k in range(2 * feature + 2, 2 * feature + 4):
                gain = simd.load(norms, gains[k] * simd.LANES) * weights[k]
                value += (_sums(together, corners, k) - mean * areas[k]) * gain
            simd.store(values, feature * values.shape[1] + first, value)


@compiled(inline="always")
def _sums(integrals: np.ndarray, corners: np.ndarray, k: int) -> np.ndarray:
    above = simd.load(integrals, corners[k, 0]) - simd.load(integrals, corners[k, 1])
    below = simd.load(integrals, corners[k, 3]) - simd.load(integrals, corners[k, 2])
    return simd.convert(above + below, np.float32)
