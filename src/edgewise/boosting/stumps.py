"""The exact best decision stump among many features, sorting hardly any of them.

A weighted histogram of a feature bounds the error of its best stump from both sides, and the
histogram of only some samples still bounds it from below. With the heaviest samples first, most
features are ruled out early. The few that are left are sorted.
"""

from typing import NamedTuple

import numpy as np

from edgewise.boosting.candidates import Features
from edgewise.boosting.histograms import UNIT_MASS, Job, accumulate, fit_bins, prepare
from edgewise.boosting.table import BLOCK, SampleTable
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled
from edgewise.runtime.workers import ONE_THREAD, Workers

_BINS = 256
# The share of the weight seen so far that a poor feature gets wrong, usually and at most. They
# predict how many samples are needed to rule it out, and affect only the speed.
_TYPICAL_ERROR, _STEEPEST = 0.46, 0.5
_NO_BOUND = 2**31 - 1
_load16 = simd.loader(16)


class Stump(NamedTuple):
    error: float
    threshold: float
    polarity: int
    """1 if values at or above the threshold are called positive, otherwise -1."""


def best_threshold(values: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> Stump:
    """Fig. 6, splitting between distinct values only. The error is infinite if all are equal."""
    # Integer sums do not depend on the order, so ties between errors are exact.
    masses = (weights * 2**62).astype(np.int64)
    return Stump(*_sweep(values, np.argsort(values), positive, masses))


def best_stump(
    table: SampleTable,
    features: Features,
    variants: int,
    weights: np.ndarray,
    narrow: bool,
    workers: Workers = ONE_THREAD,
) -> tuple[Features, Stump]:
    """Fig. 5's choice of base classifier: the least error, and the first candidate in a tie.

    `weights` sum to 1. `narrow` promises that all values fit int32, which is faster.
    """
    offsets, dtype = table.positive * _BINS, np.int32 if narrow else np.float64
    upper = np.array([_NO_BOUND])  # Threads share it unlocked: a stale bound only prunes less.

    def search(part: slice) -> tuple[float, int, Stump]:
        job = prepare(table, Features(*(a[part] for a in features)), dtype, offsets, weights)
        lower = np.empty((len(job.rows), variants), np.int64)
        _bound_errors(job, job.masses.reshape(-1, BLOCK).sum(1).cumsum(), lower, upper)
        bounds, first = lower.ravel(), part.start * variants
        survivors = np.flatnonzero(bounds <= upper[0])
        best = np.inf, first, Stump(np.inf, 0.0, 1)
        for number in survivors[np.argsort(bounds[survivors], kind="stable")].tolist():
            if bounds[number] > upper[0]:
                break
            values = table.values(features.variant(*divmod(first + number, variants)))
            stump = best_threshold(values, table.positive, weights)
            best = min(best, (stump.error, first + number, stump))
            upper[0] = min(upper[0], stump.error * UNIT_MASS + 1)
        return best

    _, winner, stump = min(workers.share(search, len(features.weights)))
    return features.variant(*divmod(winner, variants)), stump


@compiled()
def _bound_errors(job: Job, mass_through: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> None:
    """Bound each feature's error from below, and the best feature's from above."""
    samples, variants = len(job.masses), lower.shape[1]
    slots = np.empty(2 * len(job.masses), np.uint16)
    scales = np.empty((2, 2), np.float32)
    histograms = np.empty((2, 2 * _BINS), np.int32)
    for index in range(len(lower)):
        for variant in range(variants):
            for slot in range(2 * _BINS):
                histograms[variant, slot] = 0
        fit_bins(job, index, _BINS, scales)
        alive, block, enough = 2**variants - 1, 0, upper[0] / _TYPICAL_ERROR
        while alive and block < len(mass_through):
            start = block * BLOCK
            while block < len(mass_through) - 1 and mass_through[block] < enough:
                block += 1
            stop = (block + 1) * BLOCK
            accumulate(job, index, start, stop, alive, _BINS, scales, slots, histograms)
            shortfall = _NO_BOUND
            for variant in range(variants):
                if alive >> variant & 1:
                    least = lower[index, variant] = _lower_bound(histograms, variant)
                    if least > upper[0]:
                        alive ^= 1 << variant
                    elif stop < samples:
                        shortfall = min(shortfall, upper[0] - least)
                    else:
                        # Each mass was rounded down by less than 1.
                        upper[0] = min(_upper_bound(histograms, variant) + samples, upper[0])
            enough = mass_through[block] + shortfall / _STEEPEST
            block += 1


@compiled(_nrt=False)
def _lower_bound(histograms: np.ndarray, variant: int) -> int:
    """The least error if the bin that holds the threshold were classified perfectly."""
    first = variant * 2 * _BINS
    before = lowest = highest = negatives = _load16(histograms, first) * 0
    for slot in range(first, first + _BINS, 16):
        negative, positive = _load16(histograms, slot), _load16(histograms, slot + _BINS)
        surplus = simd.running_total(positive - negative)
        lead = before + surplus  # The positive less the negative mass, up to and with each bin.
        lowest, highest = (
            simd.minimum(lowest, lead - positive),
            simd.maximum(highest, lead + negative),
        )
        before, negatives = before + simd.lane(surplus, 15), negatives + negative
    return simd.total(negatives) - simd.largest(simd.maximum(0 - lowest, highest - before))


@compiled()
def _upper_bound(histograms: np.ndarray, variant: int) -> int:
    """The least error of a threshold between two bins, with samples on both sides."""
    negatives = positives = 0
    for slot in range(_BINS):
        negatives += histograms[variant, slot]
        positives += histograms[variant, _BINS + slot]
    total, error, below, least = negatives + positives, negatives, 0, _NO_BOUND
    for slot in range(_BINS):
        error += histograms[variant, _BINS + slot] - histograms[variant, slot]
        below += histograms[variant, _BINS + slot] + histograms[variant, slot]
        if 0 < below < total:
            least = min(least, error, total - error)
    return least


@compiled()
def _sweep(
    values: np.ndarray, order: np.ndarray, positive: np.ndarray, masses: np.ndarray
) -> tuple[float, float, int]:
    """Fig. 6's loop. `error` is its e+, and `total - error` its e-."""
    total = error = 0
    for i in range(len(masses)):
        total += masses[i]
        error += 0 if positive[i] else masses[i]
    least, threshold, polarity = total + 1, 0.0, 1
    for rank in range(len(order) - 1):
        i, following = order[rank], order[rank + 1]
        error += masses[i] if positive[i] else -masses[i]
        if min(error, total - error) < least and values[i] < values[following]:
            least, polarity = min(error, total - error), 1 if 2 * error <= total else -1
            threshold = (values[i] + values[following]) / 2
    return least / 2**62 if least <= total else np.inf, threshold, polarity
