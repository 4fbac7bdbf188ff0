"""Weighted histograms of features over a table: the inner loop of all training."""

from typing import Any, NamedTuple

import numpy as np

from edgewise.boosting.candidates import Features
from edgewise.boosting.channels import corner_offsets
from edgewise.boosting.table import BLOCK, SampleTable
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled
from edgewise.runtime.simd import load_native

UNIT_MASS = 2**30
_LAG = 256  # Adding to bins trails computing them by this many samples, so it need not wait.
_SPREAD = 3.0  # The bins cover this many standard deviations on each side of the mean.
_LANES = simd.NATIVE_LANES
_first_eight = simd.shuffler(range(8))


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
    above = load_native(job.entries, a + at) - load_native(job.entries, b + at)
    below = load_native(job.entries, d + at) - load_native(job.entries, c + at)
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
        values, flipped = _first_eight(values), _first_eight(flipped)  # The same on any CPU.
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

    `slots` is uint16 room for two a sample. A larger value never gets a lower bin, and equal values
    share one. Reading the table and adding to bins share one loop, so that the processor can
    overlap them.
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
    one, other = histograms[variant], histograms[1]
    if wanted == 3:
        for at in range(start, stop + _LAG, _LANES):
            if at < stop:
                values, flipped = _values(job, index, first, last, middle, at)
                simd.store(slots, 2 * at, _bins(values, scale, bins, offsets, at))
                simd.store(slots, 2 * at + _LANES, _bins(flipped, flipped_scale, bins, offsets, at))
            if at >= start + _LAG:
                for lane in range(_LANES):
                    mass = masses[np.uint64(at - _LAG + lane)]
                    one[slots[np.uint64(2 * (at - _LAG) + lane)]] += mass
                    other[slots[np.uint64(2 * (at - _LAG) + _LANES + lane)]] += mass
        return
    for at in range(start, stop + _LAG, _LANES):
        if at < stop:
            values, flipped = _values(job, index, first, last, middle, at)
            simd.store(slots, at, _bins(flipped if variant else values, scale, bins, offsets, at))
        if at >= start + _LAG:
            for lane in range(_LANES):
                sample = np.uint64(at - _LAG + lane)
                one[slots[sample]] += masses[sample]


@compiled(inline="always")
def _bins(values: Any, scale: tuple[float, float], bins: int, offsets: np.ndarray, at: int) -> Any:
    places = simd.fma(values, scale[0], scale[1])
    places = simd.convert(simd.minimum(simd.maximum(places, 0), bins - 1), np.int32)
    return simd.convert(places + load_native(offsets, at), np.uint16)
