"""Integral images with samples along the fast axis.

In this layout a rectangle's sums over many samples are four contiguous rows added together.
"""

from typing import NamedTuple

import numpy as np

from edgewise.boosting.candidates import Features
from edgewise.boosting.channels import corner_offsets
from edgewise.runtime.jit import compiled
from edgewise.runtime.workers import ONE_THREAD, Workers

BLOCK = 64
"""Rows are filled up to a multiple of this many samples, by repeating some."""
_LINE = 16  # int32 values in a cache line


class SampleTable(NamedTuple):
    entries: np.ndarray
    """int32 (channels x rows x columns, samples rounded up)."""
    shape: tuple[int, ...]
    """Of one integral image."""
    positive: np.ndarray

    def values(self, feature: Features) -> np.ndarray:
        """One feature (Eq. 8 or 9) on every sample."""
        rows = self.entries[corner_offsets(feature.rectangles, self.shape), : len(self.positive)]
        sums = rows[:, 0] - rows[:, 1] - rows[:, 2] + rows[:, 3]
        return (sums * feature.weights[:, None]).sum(0)


def gather(
    integrals: np.ndarray,
    norms: np.ndarray | None,
    positive: np.ndarray,
    chosen: np.ndarray,
    reuse: SampleTable | None = None,
    workers: Workers = ONE_THREAD,
) -> SampleTable:
    """The chosen samples in order, with their norms, if any, multiplied in and rounded."""
    shape = integrals.shape[1:]
    flat = integrals.reshape(len(integrals), -1)
    padded = np.resize(chosen, -(-len(chosen) // BLOCK) * BLOCK)
    # An odd number of cache lines a row keeps rows from competing for the same cache sets.
    length = len(padded) + _LINE
    if reuse is not None and reuse.entries.shape[1] >= length:
        entries = reuse.entries
    else:
        spare = np.empty(flat.shape[1] * length + _LINE, np.int32)
        aligned = spare[-spare.ctypes.data // 4 % _LINE :]
        entries = aligned[: flat.shape[1] * length].reshape(-1, length)
    areas = np.outer(np.arange(shape[1]), np.arange(shape[2])).ravel().astype(float)
    used = np.empty((0, 3), np.float32) if norms is None else norms

    def fill(part: slice) -> None:
        _transpose(flat, used, areas, padded, part.start * _LINE, part.stop * _LINE, entries)

    workers.share(fill, len(padded) // _LINE)
    return SampleTable(entries, shape, positive[chosen])


@compiled()
def _transpose(
    flat: np.ndarray,
    norms: np.ndarray,
    areas: np.ndarray,
    chosen: np.ndarray,
    start: int,
    stop: int,
    entries: np.ndarray,
) -> None:
    size = flat.shape[1]
    tile = np.empty((_LINE, size), np.int32)
    for first in range(start, stop, _LINE):
        for j in range(_LINE):
            sample = chosen[first + j]
            source, target = flat[sample], tile[j]
            if len(norms):
                mean, intensity_gain, gain = norms[sample, 0], norms[sample, 1], norms[sample, 2]
                for e in range(size):
                    target[e] = np.int32(np.float32(source[e]) * gain)
                for e in range(len(areas)):
                    target[e] = np.int32((source[e] - areas[e] * mean) * intensity_gain)
            else:
                for e in range(size):
                    target[e] = source[e]
        for e in range(size):
            for j in range(_LINE):
                entries[e, np.uint64(first + j)] = tile[j, e]
