"""Train an image classifier, and measure it on images held out along the way."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from edgewise.classification.exact import KernelMatrix, row_limit
from edgewise.classification.model import Model
from edgewise.classification.recipes import Recipe
from edgewise.classification.scorers import LinearScorer, Scorer
from edgewise.descriptors.describing import decoding, describe
from edgewise.errors import InputError
from edgewise.evaluation.calibration import Calibration, calibrate
from edgewise.evaluation.groups import digests_of, signature
from edgewise.evaluation.metrics import confusion_counts
from edgewise.evaluation.splits import held_out_folds
from edgewise.hoc.extended import suited_long_side
from edgewise.io.batches import map_images
from edgewise.io.folders import check_classes
from edgewise.io.images import ImageLike, as_image
from edgewise.runtime.progress import progress
from edgewise.svm.one_vs_rest import check_cost

MAX_IMAGES = 1_000_000
MAX_CLASSES = 1_000
FOLDS = 5
WHOLE_STEP = 3
UNTRIED_WHOLE_WEIGHT = 0.6  # Between what suits centred objects and what suits the rest.

_log = logging.getLogger("edgewise")


class _Trial(NamedTuple):
    """How a recipe did on the held-out images."""

    recipe: Recipe
    validation: str
    held_out: np.ndarray
    scores: np.ndarray
    calibration: Calibration


def train(
    recipe: Recipe,
    images: Sequence[ImageLike],
    labels: np.ndarray,
    classes: Sequence[Any],
    seed: int = 0,
    threads: int = 1,
) -> Model:
    """`labels` index `classes`. The result depends on neither the images' order nor `threads`."""
    if len(images) > MAX_IMAGES or len(classes) > MAX_CLASSES:
        raise InputError(
            f"Cannot train on {len(images):,} images in {len(classes):,} classes: the limits are "
            f"{MAX_IMAGES:,} images and {MAX_CLASSES:,} classes."
        )
    check_classes(labels, classes)
    check_cost(recipe.C)
    colour, side = decoding(recipe.descriptors)
    surveyed = map_images(
        lambda image: (max(image.shape[:2]), signature(image)),
        images, lambda source: as_image(source, colour, side), threads, activity="Checking",
    )  # fmt: skip
    long_sides, signatures = zip(*(pair for _, pair in surveyed), strict=True)
    digests = digests_of(np.stack(signatures))
    recipe = recipe.with_extended(long_side=suited_long_side(np.median(long_sides)))
    order = np.lexsort([digests, labels])
    images, labels, digests = [images[i] for i in order], labels[order], digests[order]
    _report_copies(labels, digests, classes)
    fit = _fit_exact if len(images) <= row_limit(recipe.sizes) else _fit_large
    scorer, trial = fit(recipe, images, labels, digests, np.random.default_rng(seed), threads)
    slope, offsets, _ = trial.calibration
    if isinstance(scorer, LinearScorer):  # Halves the file, and moves scores by under 0.001.
        scorer = replace(scorer, weights=scorer.weights.astype(np.float16))
    predicted = (slope * trial.scores + offsets).argmax(axis=1)
    return Model(
        recipe=trial.recipe,
        classes=list(classes),
        scorer=scorer,
        slope=slope,
        offsets=offsets,
        class_sizes=np.bincount(labels),
        digests=np.unique(digests),
        validation=trial.validation,
        confusion=confusion_counts(labels[trial.held_out], predicted, len(classes)),
        seed=seed,
    )


def _fit_exact(
    recipe: Recipe,
    images: Sequence[ImageLike],
    labels: np.ndarray,
    digests: np.ndarray,
    random: np.random.Generator,
    threads: int,
) -> tuple[Scorer, _Trial]:
    mirror = recipe.mirror and 2 * len(images) <= row_limit(recipe.sizes)
    views = 2 if mirror else 1
    batches = (each.rows for each in describe(recipe.descriptors, images, threads, mirror=mirror))
    matrix = KernelMatrix(batches, views * len(images), recipe.sizes, recipe.kernel, threads)
    rows = np.arange(views * len(images)).reshape(-1, views)
    folds = [fold for fold in held_out_folds(labels, digests, FOLDS, random) if fold.any()]
    held_out = sum(folds, np.zeros(len(images), bool))
    class_sizes = np.bincount(labels)

    def training_set(tried: Recipe, chosen: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        used = 2 if tried.mirror else 1
        return rows[chosen, :used].ravel(), labels[chosen].repeat(used)

    def attempt(tried: Recipe) -> _Trial:
        scores = np.empty((len(images), len(class_sizes)), np.float32)
        for fold in progress(folds, "Cross-validating"):
            scores[fold] = matrix.held_out_scores(
                *training_set(tried, ~fold), rows[fold, 0], tried.C
            )
        calibration = calibrate(scores[held_out], labels[held_out], class_sizes)
        return _Trial(
            tried, f"{FOLDS}-fold cross-validation", held_out, scores[held_out], calibration
        )

    best = attempt(replace(recipe, mirror=False))
    # Textures, and objects that may be anywhere, gain from more weight on the whole image.
    while (extended := best.recipe.extended) and extended.whole_weight < 2:
        matrix.reweight(extended.whole_size, WHOLE_STEP)
        trial = attempt(best.recipe.with_extended(whole_weight=extended.whole_weight * WHOLE_STEP))
        if trial.calibration.loss >= best.calibration.loss:
            matrix.reweight(extended.whole_size, 1 / WHOLE_STEP)
            break
        best = trial
    # Mirror images help, except where left and right tell the classes apart.
    if mirror:
        best = min(
            best, attempt(replace(best.recipe, mirror=True)), key=lambda t: t.calibration.loss
        )
    return matrix.fit(*training_set(best.recipe, slice(None)), recipe.C), best


def _fit_large(
    recipe: Recipe,
    images: Sequence[ImageLike],
    labels: np.ndarray,
    digests: np.ndarray,
    random: np.random.Generator,
    threads: int,
) -> tuple[Scorer, _Trial]:
    from edgewise.classification.large import fit_large  # scikit-learn takes a second to import.

    _log.info("Over %s images: using the linear-time solver.", f"{row_limit(recipe.sizes):,}")
    recipe = replace(recipe, mirror=False).with_extended(whole_weight=UNTRIED_WHOLE_WEIGHT)
    held_out = held_out_folds(labels, digests, 10, random)[0]
    scorer, scores = fit_large(
        lambda chosen: (
            b.rows for b in describe(recipe.descriptors, [images[i] for i in chosen], threads)
        ),
        labels, held_out, recipe.sizes, recipe.kernel, random, threads,
    )  # fmt: skip
    calibration = calibrate(scores, labels[held_out], np.bincount(labels))
    return scorer, _Trial(recipe, "a held-out tenth", held_out, scores, calibration)


def _report_copies(labels: np.ndarray, digests: np.ndarray, classes: Sequence[Any]) -> None:
    _, group = np.unique(digests, return_inverse=True)
    if copies := len(group) - group.max() - 1:
        _log.info("%d image(s) are copies of others. Validation keeps copies together.", copies)
    groups, their_labels = np.unique([group, labels], axis=1)
    disputed = np.bincount(groups)[groups] > 1
    alone = np.bincount(their_labels) == 1
    for message, affected in [
        ("The same image is in more than one class: %s.", np.unique(their_labels[disputed])),
        ("Cannot validate classes that hold only copies of one image: %s.", np.flatnonzero(alone)),
    ]:
        if len(affected):
            _log.warning(message, ", ".join(f"'{classes[label]}'" for label in affected))
