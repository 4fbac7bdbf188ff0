"""Shallow trees with a confidence in each leaf (Schapire and Singer), split on histograms."""

import numpy as np

from edgewise.boosting.candidates import Features
from edgewise.boosting.histograms import UNIT_MASS, Job, accumulate, fit_bins, prepare
from edgewise.boosting.table import SampleTable
from edgewise.runtime.jit import compiled
from edgewise.runtime.workers import ONE_THREAD, Workers

_BINS = 32
_SMOOTHING = 2e-3  # Added to both classes' weight in a leaf, so that a pure leaf stays finite.


def best_splits(
    table: SampleTable,
    features: Features,
    variants: int,
    weights: np.ndarray,
    nodes: np.ndarray,
    node_count: int,
    workers: Workers = ONE_THREAD,
) -> list[tuple[Features, float, float]]:
    """For each node of one level: the feature, threshold and fall in weighted squared error.

    `nodes` says which node each sample is in. A node that cannot be split gains 0.
    """
    job = prepare(table, features, np.float32, (2 * nodes + table.positive) * _BINS, weights)
    gains = np.empty((len(job.rows), variants, node_count))
    thresholds = np.empty_like(gains)

    def rate(part: slice) -> None:
        _rate_splits(job, part.start, part.stop, gains, thresholds)

    workers.share(rate, len(gains))
    winners = [divmod(int(best), variants) for best in gains.reshape(-1, node_count).argmax(0)]
    return [
        (features.variant(*winner), thresholds[winner][node], gains[winner][node] / UNIT_MASS)
        for node, winner in enumerate(winners)
    ]


def leaf_confidences(
    leaves: np.ndarray, leaf_count: int, positive: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Half the log odds in each leaf."""
    masses = np.bincount(2 * leaves + positive, weights, 2 * leaf_count) + _SMOOTHING
    return np.log(masses[1::2] / masses[::2]) / 2


@compiled()
def _rate_splits(
    job: Job, first: int, last: int, gains: np.ndarray, thresholds: np.ndarray
) -> None:
    _, variants, nodes = gains.shape
    slots = np.empty(2 * len(job.masses), np.uint16)
    scales = np.empty((2, 2), np.float32)
    histograms = np.empty((2, nodes * 2 * _BINS), np.int32)
    for index in range(first, last):
        for variant in range(variants):
            for slot in range(histograms.shape[1]):
                histograms[variant, slot] = 0
        fit_bins(job, index, _BINS, scales)
        start, stop = np.int64(0), len(job.masses)
        accumulate(
            job, index, start, stop, 2**variants - 1, np.int64(_BINS), scales, slots, histograms
        )
        for variant in range(variants):
            for node in range(nodes):
                gains[index, variant, node], edge = _best_edge(histograms, variant, node)
                thresholds[index, variant, node] = (edge - scales[variant, 1]) / scales[variant, 0]


@compiled()
def _best_edge(histograms: np.ndarray, variant: int, node: int) -> tuple[float, int]:
    """The largest fall in squared error of the labels 1 and -1, and how many bins go left."""
    first = np.uint64(node * 2 * _BINS)
    negatives = positives = 0
    for slot in range(_BINS):
        negatives += histograms[variant, first + np.uint64(slot)]
        positives += histograms[variant, first + np.uint64(_BINS + slot)]
    total = negatives + positives
    best, edge, left, left_positives = 0.0, 0, 0, 0
    for slot in range(_BINS - 1):
        positive = histograms[variant, first + np.uint64(_BINS + slot)]
        left_positives += positive
        left += positive + histograms[variant, first + np.uint64(slot)]
        excess = float(left_positives * total - positives * left)
        gain = excess * excess / (left * (total - left) + 1)
        if gain > best:
            best, edge = gain, slot + 1
    return 4 * best / max(total, 1), edge
