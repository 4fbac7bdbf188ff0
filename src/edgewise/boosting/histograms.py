"""Weighted histograms of features over a table: the inner loop of all training."""

from typing import Any, NamedTuple

import numpy as np

from edgewise.boosting.candidates import Features
from edgewise.boosting.channels import corner_offsets
from edgewise.boosting.table import BLOCK, SampleTable
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

UNIT_MASS = 2**30
_LAG = 32  # Adding to bins trails computing them by this many samples, so it need not wait.
_SPREAD = 3.0  # The bins cover this many standard deviations on each side of the mean.


class Job(NamedTuple):
    """Features and weighted samples, as the kernels read them."""

    entries: np.ndarray
    rows: np.ndarray
    """(features, R, 4): where each corner's row starts in the flat entries."""
    factors: np.ndarray
    """(features, R): the rectangles' weights. Values are computed in this array's type."""
    offsets: np.ndarray
    """Where each sample's own histogram starts."""
    masses: np.ndarray
    """Weights as integers, rounded down, so that their sums do not depend on the order."""


def prepare(
    table: SampleTable, features: Features, dtype: type, offsets: np.ndarray, weights: np.ndarray
) -> Job:
    rows = corner_offsets(features.rectangles, table.shape) * np.int64(table.entries.shape[1])
    padded = np.zeros((2, -(-len(weights) // BLOCK) * BLOCK), np.int32)
    padded[0, : len(weights)], padded[1, : len(weights)] = offsets, weights * UNIT_MASS
    return Job(table.entries, rows, features.weights.astype(dtype), padded[0], padded[1])


@compiled(forceinline=True, _nrt=False)
def _rectangle(job: Job, i: int, k: int) -> tuple[Any, ...]:
    rows = job.rows
    return rows[i, k, 0], rows[i, k, 1], rows[i, k, 2], rows[i, k, 3], job.factors[i, k]


@compiled(forceinline=True, _nrt=False)
def _has_middle(job: Job, i: int) -> bool:
    return job.factors.shape[1] > 2 and job.factors[i, 1] != 0


@compiled(forceinline=True, _nrt=False)
def _term(job: Job, rectangle: tuple[Any, ...], at: int) -> Any:
    a, b, c, d, factor = rectangle
    above = simd.load(job.entries, a + at) - simd.load(job.entries, b + at)
    below = simd.load(job.entries, d + at) - simd.load(job.entries, c + at)
    return simd.convert(above + below, job.factors.dtype.type) * factor


@compiled(forceinline=True, _nrt=False)
def _values(job: Job, i: int, first: Any, last: Any, middle: bool, at: int) -> Any:
    """Feature i on a vector of samples: as a sum (Eq. 8) and as a difference (Eq. 9)."""
    head, tail = _term(job, first, at), _term(job, last, at)
    if middle:
        for k in range(1, job.factors.shape[1] - 1):
            head += _term(job, _rectangle(job, i, k), at)
    return simd.convert(head + tail, np.float32), simd.convert(head - tail, np.float32)


@compiled(_nrt=False)
def fit_bins(job: Job, index: int, bins: int, scales: np.ndarray) -> None:
    """For each variant, a slope and intercept that spread some early samples' values over bins."""
    sums = flipped_sums = squares = flipped_squares = simd.splat(0)
    first, last = _rectangle(job, index, 0), _rectangle(job, index, -1)
    step = min(len(job.masses) // BLOCK, 8) * simd.LANES
    for at in range(0, BLOCK // simd.LANES * step, step):
        values, flipped = _values(job, index, first, last, _has_middle(job, index), at)
        sums, squares = sums + values, squares + values * values
        flipped_sums, flipped_squares = flipped_sums + flipped, flipped_squares + flipped * flipped
    for variant in range(2):
        mean = simd.total(flipped_sums if variant else sums) / BLOCK
        variance = simd.total(flipped_squares if variant else squares) / BLOCK - mean * mean
        scales[variant, 0] = bins / (2 * _SPREAD * np.sqrt(max(variance, 1.0)))
        scales[variant, 1] = bins / 2 - mean * scales[variant, 0]


@compiled(_nrt=False)
def accumulate(
    job: Job,
    index: int,
    start: int,
    stop: int,
    wanted: int,
    bins: int,
    scales: np.ndarray,
    slots: np.ndarray,
    histograms: np.ndarray,
) -> None:
    """Add these samples' masses to the histograms of the variants whose bits are set in `wanted`.

    A larger value never gets a lower bin, and equal values share one. Reading the table and
    adding to bins share one loop, so that the processor can overlap them.
    """
    # Two copies of the loops, so that the one for plain pairs keeps everything in registers.
    if _has_middle(job, index):
        _accumulate(
            job, index, start, stop, wanted, bins, scales, slots, histograms, np.bool_(True)
        )
    else:
        _accumulate(
            job, index, start, stop, wanted, bins, scales, slots, histograms, np.bool_(False)
        )


@compiled(forceinline=True, _nrt=False)
def _accumulate(
    job: Job,
    index: int,
    start: int,
    stop: int,
    wanted: int,
    bins: int,
    scales: np.ndarray,
    slots: np.ndarray,
    histograms: np.ndarray,
    middle: bool,
) -> None:
    offsets, masses = job.offsets, job.masses
    first, last = _rectangle(job, index, 0), _rectangle(job, index, -1)
    variant = int(wanted == 2)
    scale, flipped_scale = (scales[variant, 0], scales[variant, 1]), (scales[1, 0], scales[1, 1])
    if wanted == 3:
        for at in range(start, stop + _LAG, simd.LANES):
            if at < stop:
                values, flipped = _values(job, index, first, last, middle, at)
                low = _bins(values, scale, bins) + simd.load(offsets, at)
                high = _bins(flipped, flipped_scale, bins) + simd.load(offsets, at)
                simd.store(slots, at, low | (high << 16))
            if at >= start + _LAG:
                for lane in range(simd.LANES):
                    sample = np.uint64(at - _LAG + lane)
                    pair, mass = np.uint32(slots[sample]), masses[sample]
                    histograms[0, np.uint16(pair)] += mass
                    histograms[1, np.uint16(pair >> 16)] += mass
        return
    histogram = histograms[variant]
    for at in range(start, stop + _LAG, simd.LANES):
        if at < stop:
            values, flipped = _values(job, index, first, last, middle, at)
            places = _bins(flipped if variant else values, scale, bins)
            simd.store(slots, at, places + simd.load(offsets, at))
        if at >= start + _LAG:
            for lane in range(simd.LANES):
                sample = np.uint64(at - _LAG + lane)
                histogram[np.uint32(slots[sample])] += masses[sample]


@compiled(inline="always")
def _bins(values: Any, scale: tuple[float, float], bins: int) -> Any:
    places = simd.fma(values, scale[0], scale[1])
    return simd.convert(simd.minimum(simd.maximum(places, 0), bins - 1), np.int32)
