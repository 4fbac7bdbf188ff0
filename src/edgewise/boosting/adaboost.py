"""AdaBoost over random candidates (Fig. 5), with stumps or confidence-rated trees."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edgewise.boosting.augment import with_copies
from edgewise.boosting.candidates import FeaturePool, Features
from edgewise.boosting.channels import channel_shapes, integral_images, integral_shape, window_norms
from edgewise.boosting.ensemble import MAX_SIDE, Ensemble, Trees, check_patches
from edgewise.boosting.settings import Settings
from edgewise.boosting.stumps import best_stump
from edgewise.boosting.symmetry import Scorer, Symmetries, find_symmetries
from edgewise.boosting.table import SampleTable, gather
from edgewise.boosting.trees import best_splits, leaf_confidences
from edgewise.errors import InputError
from edgewise.runtime.workers import Workers

MAX_BYTES = 8 * 2**30
"""Of integral images."""

_TREE_SAMPLES = 3072
_ROUNDS_PER_TABLE = {"stump": 4, "tree": 24}
_TRIAL_ROUNDS = _TRIAL_CANDIDATES = 100
_LEAST_ERROR = 1e-10
_SEPARATED = "one stump separates the classes"
_NO_GAIN = "no candidate tells the classes apart (are the patches flat, or the same in both?)"


class _Round(NamedTuple):
    nodes: list[tuple[Features, float]]
    leaves: np.ndarray
    reached: np.ndarray
    """The leaf of each sample."""
    perfect: bool = False


def train(
    patches: np.ndarray,
    positive: np.ndarray,
    settings: Settings,
    seed: int | Sequence[int],
    threads: int = 1,
) -> Ensemble:
    """Learn to tell the `positive` patches from the others, by Hidaka and Kurita's Fig. 5.

    Parameters
    ----------
    patches : ndarray of uint8, shape (count, height, width)
    positive : ndarray of bool, shape (count,)
    settings : Settings
    seed : int or sequence of int
        Seeds the candidates and the copies.
    threads : int, default 1
        The result does not depend on it.

    Returns
    -------
    Ensemble
        With fewer trees than `settings.rounds` if training stopped early. Its `stop_reason` and a
        warning then say why.

    Examples
    --------
    >>> patches = np.random.default_rng(0).integers(0, 200, (60, 8, 8), np.uint8)
    >>> positive = np.arange(60) < 30
    >>> patches[positive, :4] += 20
    >>> ensemble = train(patches, positive, Settings(rounds=20, candidates=100), seed=0)
    >>> np.array_equal(ensemble.score(patches) > 0, positive)
    True
    """
    positive = np.asarray(positive, bool)
    _check(patches, positive, settings)
    rng = np.random.default_rng(seed)
    if settings.copies:
        symmetries = label_symmetries(patches, positive, settings, rng.spawn(1)[0], threads)
        patches, positive = with_copies(patches, positive, settings.copies, symmetries, rng)
    ensemble = _boost(patches, positive, settings, rng, threads)
    if ensemble.stop_reason:
        logging.getLogger("edgewise").warning(
            f"Boosting stopped after {len(ensemble)} of {settings.rounds} rounds: "
            f"{ensemble.stop_reason}."
        )
    return ensemble


def label_symmetries(
    patches: np.ndarray,
    positive: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
    threads: int = 1,
) -> Symmetries:
    """Which ways of turning a patch keep its label, as judged by short trials of boosting."""
    trial = replace(settings, rounds=_TRIAL_ROUNDS, candidates=_TRIAL_CANDIDATES)

    def fit(some: np.ndarray, labels: np.ndarray) -> Scorer:
        return _boost(some, labels, trial, rng, threads).score

    return find_symmetries(patches, positive, fit, rng)


def _boost(
    patches: np.ndarray,
    positive: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
    threads: int,
) -> Ensemble:
    window = patches.shape[1], patches.shape[2]
    integrals = integral_images(patches, settings, threads)
    origins = np.arange(0, integrals.size, integrals[0].size, dtype=np.uint64)
    norms = window_norms(integrals, origins, window, settings) if settings.normalise else None
    pool = FeaturePool(window, settings)
    grow = _grow_stump if settings.learner == "stump" else _grow_tree
    trees = _blank_trees(settings)
    signs = np.where(positive, 1.0, -1.0)
    # Fig. 5's first weights, 1/2p and 1/2q, as logarithms so that many rounds cannot overflow.
    log_weights = -np.log(np.where(positive, positive.sum(), (~positive).sum()))
    table, workers = None, Workers(threads)

    for batch in _batches(settings):
        chosen, log_shares = _choose_samples(log_weights, settings, rng)
        table = gather(integrals, norms, positive, chosen, table, workers)
        for number in range(batch.start, batch.stop):
            grown = grow(table, _normalised(log_shares), pool, settings, rng, workers)
            if grown is None:
                return Ensemble(settings, window, trees, _NO_GAIN)[:number]
            for node, (feature, threshold) in enumerate(grown.nodes):
                trees.rectangles[number, node], trees.weights[number, node] = feature
                trees.thresholds[number, node] = threshold
            trees.leaves[number] = settings.shrinkage * grown.leaves
            if grown.perfect:
                return Ensemble(settings, window, trees, _SEPARATED)[: number + 1]
            # Fig. 5's update: mistakes gain a factor of exp(alpha) over the other samples.
            log_shares -= signs[chosen] * trees.leaves[number, grown.reached]
        if settings.learner == "stump":
            log_weights[chosen] = log_shares
        else:
            log_weights -= signs * _scores(
                Ensemble(settings, window, trees)[batch], integrals, workers
            )
    return Ensemble(settings, window, trees)


def _grow_stump(
    table: SampleTable,
    weights: np.ndarray,
    pool: FeaturePool,
    settings: Settings,
    rng: np.random.Generator,
    workers: Workers,
) -> _Round | None:
    candidates = pool.draw(settings.candidates, rng)
    feature, stump = best_stump(table, candidates, pool.variants, weights, pool.narrow, workers)
    if stump.error > 0.5 - _LEAST_ERROR:
        return None
    # Fig. 5 votes alpha or 0. We vote +alpha/2 or -alpha/2, which only shifts the final sum.
    vote = stump.polarity * np.log((1 - stump.error) / max(stump.error, _LEAST_ERROR)) / 2
    above = table.values(feature) >= stump.threshold  # Eq. 10; the vote holds the polarity.
    perfect = np.array_equal(above == (stump.polarity > 0), table.positive)
    return _Round([(feature, stump.threshold)], np.array([-vote, vote]), above.astype(int), perfect)


def _grow_tree(
    table: SampleTable,
    weights: np.ndarray,
    pool: FeaturePool,
    settings: Settings,
    rng: np.random.Generator,
    workers: Workers,
) -> _Round | None:
    nodes, gained = [], 0.0
    reached = np.zeros(len(weights), int)
    for level in range(settings.depth):
        candidates = pool.draw(settings.candidates, rng)
        splits = best_splits(table, candidates, pool.variants, weights, reached, 2**level, workers)
        above = np.array([table.values(feature) >= threshold for feature, threshold, _ in splits])
        reached = 2 * reached + above[reached, np.arange(len(reached))]
        nodes += [(feature, threshold) for feature, threshold, _ in splits]
        gained += sum(gain for _, _, gain in splits)
    if gained < _LEAST_ERROR:
        return None
    leaves = leaf_confidences(reached, 2**settings.depth, table.positive, weights)
    return _Round(nodes, leaves, reached)


def _scores(ensemble: Ensemble, integrals: np.ndarray, workers: Workers) -> np.ndarray:
    parts = workers.share(lambda part: ensemble.score_integrals(integrals[part]), len(integrals))
    return np.concatenate(parts)


def _batches(settings: Settings) -> Iterator[slice]:
    """Rounds that share one table. The first are few, because weights change fastest then."""
    start = 0
    while start < settings.rounds:
        length = min(1 + start // 4, _ROUNDS_PER_TABLE[settings.learner], settings.rounds - start)
        yield slice(start, start + length)
        start += length


def _choose_samples(
    log_weights: np.ndarray, settings: Settings, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The samples for the next few rounds, and the logarithms of the weights they stand for.

    Stumps see all, heaviest first. Trees see a priority sample (Duffield, Lund and Thorup): the
    heavy samples with their own weights, and a random few of the light ones for all the others.
    """
    if settings.learner == "stump" or len(log_weights) <= _TREE_SAMPLES:
        shuffled = rng.permutation(len(log_weights))  # Mixes the classes among equal weights.
        chosen = shuffled[np.argsort(-log_weights[shuffled], kind="stable")]
        return chosen, log_weights[chosen]
    priorities = log_weights + rng.standard_exponential(len(log_weights))
    cut = np.partition(priorities, -_TREE_SAMPLES - 1)[-_TREE_SAMPLES - 1]
    chosen = rng.permutation(np.flatnonzero(priorities > cut))
    return chosen, np.maximum(log_weights[chosen], cut)


def _normalised(log_weights: np.ndarray) -> np.ndarray:
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()


def _blank_trees(settings: Settings) -> Trees:
    rectangles = settings.terms
    shape = (settings.rounds, 2**settings.depth - 1, rectangles)
    leaves = np.zeros((settings.rounds, 2**settings.depth))
    return Trees(np.zeros((*shape, 5), np.int32), np.zeros(shape), np.zeros(shape[:2]), leaves)


def _check(patches: np.ndarray, positive: np.ndarray, settings: Settings) -> None:
    check_patches(patches)
    count, height, width = patches.shape
    if positive.shape != (count,):
        raise InputError(f"There are {count} patches but labels of shape {positive.shape}.")
    if positive.all() or not positive.any():
        missing = "negative" if positive.any() else "positive"
        raise InputError(f"Boosting needs both classes, and there is no {missing} patch.")
    shapes = channel_shapes(height, width, settings)
    if shapes.min() < 1 or shapes[0].max() < 2 or max(height, width) > MAX_SIDE:
        raise InputError(
            f"Patches of {width}x{height} cannot be used: each side must be from "
            f"{settings.cell + 2} to {MAX_SIDE} pixels."
        )
    needed = 4 * count * (settings.copies + 1) * np.prod(integral_shape(height, width, settings))
    if needed > MAX_BYTES:
        raise InputError(
            f"{count:,} patches of {width}x{height} need {needed / 2**30:.0f} GB of integral "
            f"images, and the limit is {MAX_BYTES // 2**30}. Use smaller or fewer patches, fewer "
            "copies, or a larger cell."
        )
