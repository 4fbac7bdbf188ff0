"""Train the strong preset: learn words, weigh the evidence, and fit a ridge regression."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from edgewise.classification.batches import Batch, Features, Solver
from edgewise.classification.familiarity import MAX_REFERENCES
from edgewise.classification.fitted import Fitted, Share
from edgewise.classification.recipes import Recipe
from edgewise.classification.ridge import Targets, inverse_of, ridge_for
from edgewise.classification.scorers import RidgeScorer, with_unit_tail
from edgewise.classification.spool import spool_file
from edgewise.classification.survey import TrainingSet, spread_sample
from edgewise.classification.weighing import Kernels, weigh
from edgewise.descriptors.network import NetworkDescriptor
from edgewise.evaluation.splits import held_out_folds, hold_out
from edgewise.hoc.adaptive.descriptor import DECODE_SIDE, AdaptiveDescriptor, Block, suited_side
from edgewise.hoc.adaptive.learning import learn_descriptor
from edgewise.io.images import as_image
from edgewise.runtime.progress import progress
from edgewise.runtime.threads import thread_map

BATCH_ROWS = 3200
PASSES = 2  # After the first, when there are several batches.
WORD_IMAGES = 96
WEIGHING_IMAGES = 800
FOLDS = 5
NETWORK_SHARE = 0.5
# What validation starts from, by kind and pooling. A handed block starts at a share of its twin's.
_SHARES = {
    ("upright lines", "by place"): 1.5,
    ("upright lines", "anywhere"): 0.2,
    ("upright edges", "by place"): 0.75,
    ("upright edges", "anywhere"): 0.2,
    ("shapes", "anywhere"): 1.0,
    ("coloured shapes", "anywhere"): 0.75,
    ("coloured shapes", "middle"): 0.75,
    ("fine texture", "anywhere"): 0.5,
}
_HANDED_SHARE = 0.5
_LEAST_VARIANCE = 0.01  # Blocks that hardly vary are not magnified to match the others.


def fit_strong(
    recipe: Recipe, data: TrainingSet, random: np.random.Generator, threads: int
) -> Fitted:
    """Call it with one BLAS thread."""
    adaptive = _learn_words(recipe, data, random, threads)
    described = replace(recipe, descriptors=(adaptive, *recipe.descriptors), kinds=())
    blocks, start = _blocks(adaptive, recipe.network)
    kinds = np.unique([block.kind for block in blocks], return_inverse=True)[1]
    columns, ridge = [block.columns for block in blocks], ridge_for(recipe.C)
    class_sizes = np.bincount(data.labels)
    batches, tested = _deal(data, random)
    references = spread_sample(data.labels, data.groups, MAX_REFERENCES, random)
    summary_rows: dict[int, np.ndarray] = {}

    def rows(numbers: np.ndarray) -> Iterator[np.ndarray]:
        remaining = iter(numbers.tolist())
        for part in data.rows(described.descriptors, numbers, threads):
            pairs = zip(part[:, adaptive.summary], remaining, strict=False)
            summary_rows.update({n: row.copy() for row, n in pairs if n in references})
            yield with_unit_tail(part, adaptive.size)

    batch = Batch.packed(rows(batches[0]), len(batches[0]), columns)
    features = Features(batch, columns, threads)
    # A handed block keeps its size relative to its twin's, or symmetric images would give it noise.
    twins = np.unique([block.kind + block.pooling for block in blocks], return_inverse=True)[1]
    units = 1 / (np.bincount(twins, features.variances)[twins] + _LEAST_VARIANCE)
    gram: Callable[[int], np.ndarray] = partial(features.gram, batch)
    labels, groups = data.labels[batches[0]], data.groups[batches[0]]
    folds, choices = [], [start]
    if recipe.weighed:
        few = spread_sample(labels, groups, WEIGHING_IMAGES, random, least=8)
        of_few = partial(features.gram, batch.of(few))
        if len(few) == len(labels):
            gram = of_few = cache(gram)
        grams = np.stack([of_few(n) * np.float32(unit) for n, unit in enumerate(units)])
        kernels = Kernels(grams, labels[few], groups[few])
        if len(batches) == 1:  # Each image is tested with shares that were chosen without it.
            folds = [fold for fold in held_out_folds(labels, groups, FOLDS, random) if fold.any()]
        subsets = [np.ones(len(few), bool), *(~fold[few] for fold in folds)]
        choices = list(
            thread_map(
                lambda these: weigh(kernels.of(these), start, kinds, ridge), subsets, threads
            )
        )
        del grams, kernels, of_few
    factors = np.array(choices) * units

    stored = len(data.labels) * (len(features.mean) + 4 * BATCH_ROWS + 8 * len(class_sizes))
    with spool_file(stored if len(batches) > 1 else 0) as file:
        solver = Solver(features, factors[0], ridge, len(class_sizes), file)
        for number, numbers in enumerate(batches):
            if number:
                del batch, gram
                batch = Batch.packed(rows(numbers), len(numbers), columns)
                gram = partial(features.gram, batch)
            inverses = thread_map(partial(inverse_of, ridge=ridge), _mixed(gram, factors), threads)
            inverse = next(inverses)
            targets = Targets(data.labels[numbers], data.groups[numbers], class_sizes)
            coefficients = solver.take(batch, inverse, targets.values, keep=len(batches) > 1)
            if number == tested:
                scores = targets.held_out_scores(inverse, coefficients)
                for fold, inverse in zip(folds, inverses, strict=True):
                    scores[fold] = targets.held_out_scores(inverse, inverse @ targets.values)[fold]
                held_out, scores = numbers[targets.testable], scores[targets.testable]
            del inverse, inverses
        del batch, gram
        if len(batches) > 1:
            list(progress(solver.refine(PASSES), "Fitting", PASSES * len(batches)))

    weighed = [(block, share) for block, share in zip(blocks, choices[0], strict=True) if share]
    pruned, kept = adaptive.only({block.kind for block, _ in weighed})
    in_summary = np.isin(adaptive.summary, kept)
    network = [recipe.network] if recipe.network and choices[0][-1] else []
    kept = np.r_[kept, adaptive.size : adaptive.size + sum(each.size for each in network)]
    evidence = choices[0] * units * features.variances + 1e-12
    return Fitted(
        recipe=replace(described, descriptors=(pruned, *network)),
        scorer=RidgeScorer.of(solver.weights, solver.intercepts, features.mean, kept, pruned.size),
        shares=[
            Share(*block[:3], float(part / evidence.sum()))
            for block, part, share in zip(blocks, evidence, choices[0], strict=True)
            if share
        ],
        validation="leaving out a group at a time" if len(batches) == 1 else "a held-out part",
        cross_validated=len(batches) == 1,
        held_out=held_out,
        scores=scores,
        references=references,
        summaries=pruned.summaries(np.array([summary_rows[n][in_summary] for n in references])),
    )


def _learn_words(
    recipe: Recipe, data: TrainingSet, random: np.random.Generator, threads: int
) -> AdaptiveDescriptor:
    logging.getLogger("edgewise").info("Learning words.")
    chosen: list[Any] = [
        data.images[n] for n in spread_sample(data.labels, data.groups, WORD_IMAGES, random)
    ]
    read = partial(as_image, colour=True, long_side=DECODE_SIDE, scale=data.scale)
    side, seed = suited_side(data.typical_side), int(random.integers(2**32))
    return learn_descriptor(recipe.kinds, chosen, read, side, seed, threads)


def _blocks(
    adaptive: AdaptiveDescriptor, network: NetworkDescriptor | None
) -> tuple[list[Block], np.ndarray]:
    """The blocks of a row, and the shares that they start with."""
    blocks = list(adaptive.blocks)
    shares = np.array([_SHARES[b.kind, b.pooling] * _HANDED_SHARE**b.handed for b in blocks])
    shares /= shares.sum()
    if network:
        blocks.append(
            Block("network", "", False, slice(adaptive.size, adaptive.size + network.size))
        )
        shares = np.append(shares * (1 - NETWORK_SHARE), NETWORK_SHARE)
    return blocks, shares


def _deal(data: TrainingSet, random: np.random.Generator) -> tuple[list[np.ndarray], int]:
    """Batches of images, and the one to test on: no batch before it has any of its groups."""
    count = -(-len(data.labels) // BATCH_ROWS)
    if count == 1:
        return [np.arange(len(data.labels))], 0
    late = hold_out(data.labels, data.groups, 1 / count, random)
    before, after = (
        np.array_split(random.permutation(part), -(-len(part) // BATCH_ROWS)) if len(part) else []
        for part in map(np.flatnonzero, (~late, late))
    )
    # If no group can be spared, each class is one group, and no image of the first is testable.
    return [*before, *after], len(before) if after else 0


def _mixed(gram: Callable[[int], np.ndarray], factors: np.ndarray) -> list[np.ndarray]:
    """A kernel for each row of blocks' factors, computing each block's once."""
    mixes: list[Any] = [0] * len(factors)
    for number in np.flatnonzero(factors.any(axis=0)):
        block = gram(number)
        for row, factor in enumerate(factors[:, number].astype(np.float32)):
            mixes[row] += factor * block
    return mixes
