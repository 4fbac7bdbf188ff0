"""Train the strong preset: learn words, weigh the evidence, and fit a ridge regression."""

import logging
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from edgewise.classification import dealing
from edgewise.classification.batches import Batch, Features
from edgewise.classification.dealing import Rows
from edgewise.classification.familiarity import MAX_REFERENCES
from edgewise.classification.fitted import Fitted, Share
from edgewise.classification.recipes import Recipe
from edgewise.classification.ridge import Targets, inverse_of, ridge_for
from edgewise.classification.scorers import RidgeScorer
from edgewise.classification.solver import Solver
from edgewise.classification.spool import spool_file
from edgewise.classification.survey import TrainingSet, spread_sample
from edgewise.classification.views import VIEWS
from edgewise.classification.weighing import UNUSED, Kernels, view_ridges, weigh
from edgewise.evaluation.splits import held_out_folds
from edgewise.hoc.adaptive.descriptor import DECODE_SIDE, Block, suited_side
from edgewise.hoc.adaptive.learning import learn_descriptor
from edgewise.io.images import as_image
from edgewise.runtime.progress import progress
from edgewise.runtime.threads import thread_map

PASSES = 3  # After the first, when there are several batches.
WORD_IMAGES = 96
WEIGHING_IMAGES = 800
FOLDS = 5
NETWORK_SHARE = 0.4
# What validation starts from, by kind and pooling. A handed block starts at a share of its twin's.
SHARES = {
    ("upright lines", "by place"): 1.25,
    ("upright lines", "anywhere"): 0.3,
    ("upright edges", "by place"): 0.75,
    ("upright edges", "anywhere"): 0.3,
    ("shapes", "anywhere"): 1.0,
    ("coloured shapes", "anywhere"): 1.0,
    ("coloured shapes", "middle"): 1.0,
    ("spots", "anywhere"): 0.5,
}
HANDED_SHARE = 0.3
SIZE_POWER = 0.4  # A class's scores grow with its size, about to this power.
_LEAST_VARIANCE = 0.01  # Blocks that hardly vary are not magnified to match the others.


def fit_strong(
    recipe: Recipe, data: TrainingSet, random: np.random.Generator, threads: int
) -> Fitted:
    """Call it with one BLAS thread."""
    fit = _Fit(recipe, data, random, threads)
    batches, tested = dealing.deal(data, recipe.viewed, random)
    classes, several = data.labels.max() + 1, len(batches) > 1
    row_bytes = sum(fit.recipe.sizes) + 4 * dealing.BATCH_ROWS + 8 * classes
    stored = sum(len(rows.images) for rows in batches) * row_bytes
    with spool_file(stored) if several else nullcontext() as file:
        solver = fit.start(batches[0], file)
        for number, rows in enumerate(batches[1:], 1):
            fit.add(solver, rows, test=number == tested)
        if several:
            list(progress(solver.refine(PASSES), "Fitting", PASSES * len(batches)))
    return fit.result(solver, cross_validated=not several)


class _Fit:
    def __init__(
        self, recipe: Recipe, data: TrainingSet, random: np.random.Generator, threads: int
    ) -> None:
        self.data, self.random, self.threads = data, random, threads
        self.seed = int(random.integers(2**32))
        logging.getLogger("edgewise").info("Learning words.")
        some = [
            data.images[n] for n in spread_sample(data.labels, data.groups, WORD_IMAGES, random)
        ]
        read = partial(as_image, colour=True, long_side=DECODE_SIDE, scale=data.scale)
        side = suited_side(data.typical_side)
        self.adaptive = learn_descriptor(recipe.kinds, some, read, side, self.seed, threads)
        self.recipe = replace(recipe, descriptors=(self.adaptive, *recipe.descriptors), kinds=())
        self.blocks = list(self.adaptive.blocks)
        shares = np.array([SHARES[b.kind, b.pooling] * HANDED_SHARE**b.handed for b in self.blocks])
        self.shares = shares / shares.sum()
        if recipe.network:
            columns = slice(self.adaptive.size, sum(self.recipe.sizes))
            self.blocks.append(Block("network", "", False, columns))
            self.shares = np.append(self.shares * (1 - NETWORK_SHARE), NETWORK_SHARE)
        logs = np.log(np.bincount(data.labels))
        self.evening = np.exp(SIZE_POWER * (logs.mean() - logs)).astype(np.float32)
        self.references = spread_sample(data.labels, data.groups, MAX_REFERENCES, random)
        self.summaries = np.empty((len(self.references), len(self.adaptive.summary)), np.float32)

    def start(self, rows: Rows, file: Any) -> Solver:
        """Choose the settings on the first batch, and fit it.

        With no file it is the only one. Each image is then tested under settings that were chosen
        without its fold.
        """
        batch, ridge = self._described(rows), ridge_for(self.recipe.C)
        labels, groups = self.data.labels[rows.images], self.data.groups[rows.images]
        folds = [] if file else held_out_folds(labels, groups, FOLDS, self.random)
        folds = [np.zeros(len(labels), bool), *(fold for fold in folds if fold.any())]
        originals = np.flatnonzero(rows.views == 0)
        few = originals[
            spread_sample(labels[originals], groups[originals], WEIGHING_IMAGES, self.random, 8)
        ]
        sample = batch.of(few)
        features = Features(sample, [block.columns for block in self.blocks], self.threads)
        # A handed block is scaled with its twin, or symmetric images would magnify its noise.
        twins = _numbered([block.kind + block.pooling for block in self.blocks])
        units = 1 / (np.bincount(twins, features.variances)[twins] + _LEAST_VARIANCE)
        choices = [self.shares] * len(folds)
        if self.recipe.weighed:
            kernels = Kernels(features.kernels(sample, np.diag(units)), labels[few], groups[few])
            kinds = _numbered([block.kind for block in self.blocks])
            subsets = (kernels.of(~fold[few]) for fold in folds)
            choose = partial(weigh, shares=self.shares, kinds=kinds, ridge=ridge)
            choices = list(thread_map(choose, subsets, self.threads))
        self.shares, factors = choices[0], np.array(choices) * units
        mixes, targets = features.kernels(batch, factors), self._targets(rows)

        def solve(number: int) -> tuple[np.ndarray, np.ndarray]:
            views = np.where(folds[number], -1, rows.views)
            ridges = view_ridges(mixes[number], labels, groups, views, ridge)
            return ridges, inverse_of(mixes[number], ridges[rows.views])

        solutions = thread_map(solve, range(len(folds)), min(self.threads, 2))  # They are large.
        self.ridges, inverse = next(solutions)
        solver = Solver(features, factors[0], targets.values.shape[1], file)
        coefficients = solver.take(batch, inverse, self.ridges[rows.views], targets.values)
        scores = targets.held_out_scores(inverse, coefficients)
        for fold, (_, inverse) in zip(folds[1:], solutions, strict=True):
            scores[fold] = targets.held_out_scores(inverse, inverse @ targets.values)[fold]
        self._keep(rows, targets, scores)
        return solver

    def add(self, solver: Solver, rows: Rows, test: bool) -> None:
        batch, targets, ridges = self._described(rows), self._targets(rows), self.ridges[rows.views]
        (gram,) = solver.features.kernels(batch, solver.factors[np.newaxis])
        inverse = inverse_of(gram, ridges)
        coefficients = solver.take(batch, inverse, ridges, targets.values)
        if test:
            self._keep(rows, targets, targets.held_out_scores(inverse, coefficients))

    def result(self, solver: Solver, cross_validated: bool) -> Fitted:
        """Without the kinds of evidence that have no share."""
        sizes = solver.factors * (solver.features.variances + 1e-12)
        shares = [
            Share(*block[:3], float(size / sizes.sum()))
            for block, size in zip(self.blocks, sizes, strict=True)
            if size
        ]
        adaptive, kept = self.adaptive.only({share.kind for share in shares})
        summaries = adaptive.summaries(self.summaries[:, np.isin(self.adaptive.summary, kept)])
        descriptors: tuple = (adaptive,)
        if shares[-1].kind == "network":
            descriptors, kept = (
                (adaptive, self.recipe.network),
                np.r_[kept, self.blocks[-1].columns],
            )
        solver.weights *= self.evening[:, np.newaxis]
        intercepts, mean = solver.intercepts * self.evening, solver.features.mean
        return Fitted(
            recipe=replace(self.recipe, descriptors=descriptors),
            scorer=RidgeScorer.of(solver.weights, intercepts, mean, kept, adaptive.size),
            shares=shares,
            views=[view for view, r in zip(VIEWS, self.ridges[1:], strict=True) if r < UNUSED],
            validation="leaving out a group at a time" if cross_validated else "a held-out part",
            cross_validated=cross_validated,
            held_out=self.held_out,
            scores=self.scores,
            references=self.references,
            summaries=summaries,
        )

    def _described(self, rows: Rows) -> Batch:
        """Keeps the references' summaries on the way."""
        places = {image: n for n, image in enumerate(self.references)}
        summary, columns = self.adaptive.summary, [block.columns for block in self.blocks]

        def packed(image: int, values: np.ndarray) -> Batch:
            if image in places:
                self.summaries[places[image]] = values[0, summary]
            return Batch.packed(values, columns)

        parts = dealing.described(self.recipe, self.data, rows, packed, self.seed, self.threads)
        return Batch.joined(parts, len(rows.images))

    def _targets(self, rows: Rows) -> Targets:
        labels, groups = self.data.labels, self.data.groups
        return Targets(
            labels[rows.images], groups[rows.images], np.bincount(labels), rows.views == 0
        )

    def _keep(self, rows: Rows, targets: Targets, scores: np.ndarray) -> None:
        self.held_out, self.scores = (
            rows.images[targets.testable],
            scores[targets.testable] * self.evening,
        )


def _numbered(names: list[str]) -> np.ndarray:
    return np.unique(names, return_inverse=True)[1]
