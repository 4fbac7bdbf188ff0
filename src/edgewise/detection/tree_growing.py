"""Real AdaBoost with trees of depth 2, on binned features."""

from operator import itemgetter

import numpy as np

from edgewise.runtime.jit import compiled
from edgewise.runtime.workers import ONE_THREAD, Workers

_SHRINKAGE = 0.6
_DRAWN = 4000  # A tree's splits are chosen on so many samples, drawn by weight,
_CANDIDATES = 128  # among so many features.
# A sample's weight stops growing here (Domingo and Watanabe's MadaBoost), or unboxed objects and
# wrong boxes would soon hold all the weight.
_WORST_MARGIN = -2.0


def boost(
    bins: np.ndarray,
    positive: np.ndarray,
    scores: np.ndarray,
    rounds: int,
    rng: np.random.Generator,
    workers: Workers = ONE_THREAD,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each tree's three features, their first bins that lead to the second child, and its leaves.

    `bins` is uint8 (features, samples), below 64, with spare columns. The trees add to `scores`.
    """
    features, cuts = np.empty((2, rounds, 3), np.int64)
    leaves = np.empty((rounds, 4))
    used = bins[:, : len(scores)]
    signs = np.where(positive, 1.0, -1.0)
    priors = 0.5 / np.where(positive, positive.sum(), (~positive).sum())

    def splits(nodes: list[np.ndarray], candidates: np.ndarray) -> np.ndarray:
        """Each node's feature and cut. In a tie, the first candidate's."""

        def search(part: slice) -> list[tuple[float, int, int]]:
            pairs = zip(nodes, candidates, strict=True)
            return [_best_split(bins, positive, own, some[part]) for own, some in pairs]

        found = zip(*workers.share(search, _CANDIDATES), strict=True)
        return np.array([min(parts, key=itemgetter(0))[1:] for parts in found])

    for tree in range(rounds):
        weights = priors * np.exp(-np.maximum(signs * scores, _WORST_MARGIN))
        weights /= weights.sum()
        drawn = np.searchsorted(weights.cumsum()[:-1], (np.arange(_DRAWN) + rng.random()) / _DRAWN)
        candidates = rng.integers(len(bins), size=(3, _CANDIDATES))
        ((features[tree, 0], cuts[tree, 0]),) = splits([drawn], candidates[:1])
        high = used[features[tree, 0]] >= cuts[tree, 0]
        children = [drawn[~high[drawn]], drawn[high[drawn]]]
        features[tree, 1:], cuts[tree, 1:] = splits(children, candidates[1:]).T
        below, above = (used[features[tree, node]] >= cuts[tree, node] for node in (1, 2))
        leaf = np.where(high, 2 + above, below)
        sums = np.bincount(2 * leaf + positive, weights, 8) + 1e-3
        leaves[tree] = _SHRINKAGE / 2 * np.log(sums[1::2] / sums[::2])
        scores += leaves[tree, leaf]
    return features, cuts, leaves


def scores_of(
    bins: np.ndarray, features: np.ndarray, cuts: np.ndarray, leaves: np.ndarray
) -> np.ndarray:
    """The sum of the trees that `boost` gave, for each sample."""
    high, below, above = (bins[features[:, node]] >= cuts[:, node, None] for node in range(3))
    leaf = 2 * high.view(np.uint8) + np.where(high, above, below)
    return sum(
        (own[reached] for own, reached in zip(leaves, leaf, strict=True)), np.zeros(bins.shape[1])
    )


@compiled(fastmath=True)
def _best_split(
    bins: np.ndarray, positive: np.ndarray, samples: np.ndarray, candidates: np.ndarray
) -> tuple[float, int, int]:
    """The least of Schapire and Singer's Z, and the feature and cut that leave it."""
    # Two tables, so that a run of samples in one bin need not wait for each other.
    counts, sums = np.empty((2, 128), np.int32), np.empty((2, 64), np.float32)
    places, offsets = np.empty(len(samples), np.uint32), np.empty(len(samples), np.uint8)
    for i in range(len(samples)):
        places[i], offsets[i] = samples[i], 64 * positive[samples[i]] + 128 * (i % 2)
    flat, costs = counts.reshape(-1), np.empty(64, np.float32)
    best, chosen = np.inf, (candidates[0], 0)
    for feature in candidates:
        row = bins[feature]
        flat[:] = 0
        for i in range(len(places)):
            flat[np.uint8(row[places[i]] + offsets[i])] += np.int32(1)
        negatives = positives = 0
        for cut in range(64):
            sums[0, cut], sums[1, cut] = negatives, positives
            negatives += counts[0, cut] + counts[1, cut]
            positives += counts[0, 64 + cut] + counts[1, 64 + cut]
        for cut in range(64):
            rest = (np.float32(negatives) - sums[0, cut]) * (np.float32(positives) - sums[1, cut])
            costs[cut] = np.sqrt(sums[0, cut] * sums[1, cut]) + np.sqrt(rest)
        for cut in range(1, 64):
            if costs[cut] < best:
                # The middle of a gap between the classes, not its edge.
                last = cut
                while last < 63 and costs[last + 1] == costs[cut]:
                    last += 1
                best, chosen = costs[cut], (feature, (cut + last) // 2)
    return best, chosen[0], chosen[1]
