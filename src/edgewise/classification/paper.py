"""Train the presets paper and fast: a support vector machine for each class."""

import logging
from functools import partial

import numpy as np

from edgewise.classification.account import LINEAR_TIME
from edgewise.classification.exact import KernelMatrix, row_limit
from edgewise.classification.familiarity import MAX_REFERENCES, summaries
from edgewise.classification.fitted import Fitted
from edgewise.classification.recipes import Recipe
from edgewise.classification.survey import TrainingSet, spread_sample
from edgewise.evaluation.splits import held_out_folds, hold_out
from edgewise.runtime.progress import progress

FOLDS = 5


def fit_paper(
    recipe: Recipe, data: TrainingSet, random: np.random.Generator, threads: int
) -> Fitted:
    labels, everything = data.labels, np.arange(len(data.labels))
    rows = partial(data.rows, recipe.descriptors, threads=threads)
    references = spread_sample(labels, data.groups, MAX_REFERENCES, random)
    exact = len(labels) <= row_limit(recipe.sizes)
    if exact:
        matrix = KernelMatrix(rows(everything), len(labels), recipe.sizes, recipe.kernel, threads)
        folds = [fold for fold in held_out_folds(labels, data.groups, FOLDS, random) if fold.any()]
        held_out = sum(folds, np.zeros(len(labels), bool))
        scores = np.empty((len(labels), labels.max() + 1), np.float32)
        for fold in progress(folds, "Cross-validating"):
            train, test = everything[~fold], everything[fold]
            scores[fold] = matrix.held_out_scores(train, labels[train], test, recipe.C)
        scorer, scores = matrix.fit(labels, recipe.C), scores[held_out]
        known = np.hstack([block[references] for block in matrix.blocks])
    else:
        from edgewise.classification.large import fit_large  # scikit-learn is slow to import.

        limit = f"{row_limit(recipe.sizes):,}"
        logging.getLogger("edgewise").info("Over %s images: using the linear-time solver.", limit)
        held_out = hold_out(labels, data.groups, 0.1, random)
        scorer, scores = fit_large(
            rows, labels, held_out, recipe.sizes, recipe.kernel, random, threads
        )
        known = np.vstack(list(rows(references)))
    validation = f"{FOLDS}-fold cross-validation" if exact else LINEAR_TIME
    return Fitted(
        recipe, scorer, [], [], validation, exact, everything[held_out], scores,
        references, summaries(recipe, known),
    )  # fmt: skip
