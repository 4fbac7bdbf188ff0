"""Train an image classifier, and measure it on images held out along the way."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edgewise.classification.familiarity import Familiarity
from edgewise.classification.fitted import Fitted
from edgewise.classification.model import Model
from edgewise.classification.paper import fit_paper
from edgewise.classification.recipes import Recipe
from edgewise.classification.strong import fit_strong
from edgewise.classification.survey import survey
from edgewise.errors import InputError
from edgewise.evaluation.calibration import calibrate, cross_fitted_predictions
from edgewise.evaluation.metrics import accuracy_interval, confusion_counts
from edgewise.io.folders import check_classes
from edgewise.io.images import ImageLike
from edgewise.runtime.threads import one_blas_thread
from edgewise.svm.one_vs_rest import check_cost

MAX_IMAGES = 1_000_000
MAX_CLASSES = 1_000


def train(
    recipe: Recipe,
    images: Sequence[ImageLike],
    labels: np.ndarray,
    classes: Sequence[Any],
    seed: int = 0,
    threads: int = 1,
    groups: Any = None,
) -> Model:
    """`labels` index `classes`. The result depends on neither the images' order nor `threads`.

    Validation keeps together near copies, and images that have the same value in `groups`.
    """
    if len(images) > MAX_IMAGES or len(classes) > MAX_CLASSES:
        raise InputError(
            f"Cannot train on {len(images):,} images in {len(classes):,} classes: the limits are "
            f"{MAX_IMAGES:,} images and {MAX_CLASSES:,} classes."
        )
    check_classes(labels, classes)
    check_cost(recipe.C)
    class_sizes, random = np.bincount(labels), np.random.default_rng(seed)
    with one_blas_thread():
        data = survey(recipe, images, labels, classes, groups, threads)
        fitted = (fit_strong if recipe.kinds else fit_paper)(recipe, data, random, threads)
        truth, their_groups = data.labels[fitted.held_out], data.groups[fitted.held_out]
        slope, offsets = calibrate(fitted.scores, truth, class_sizes)
        predicted = cross_fitted_predictions(fitted.scores, truth, their_groups, class_sizes)
        familiarity = Familiarity.learn(
            fitted.summaries, _top_scores(fitted), data.groups[fitted.references], fitted.recipe
        )
    return Model(
        recipe=fitted.recipe,
        classes=list(classes),
        scorer=fitted.scorer,
        slope=slope,
        offsets=offsets,
        class_sizes=class_sizes,
        scale=data.scale,
        sketches=data.sketches,
        familiarity=familiarity,
        shares=fitted.shares,
        views=fitted.views,
        groups=len(np.unique(data.groups)),
        validation=fitted.validation,
        confusion=confusion_counts(truth, predicted, len(classes)),
        interval=accuracy_interval(truth, predicted, their_groups, fitted.cross_validated),
        seed=seed,
    )


def _top_scores(fitted: Fitted) -> np.ndarray:
    """Each reference's best held-out score. One that was not held out takes another image's."""
    tops = fitted.scores.max(axis=1)
    own = dict(zip(fitted.held_out.tolist(), tops, strict=True))
    others = np.resize(np.random.default_rng(0).permutation(tops), len(fitted.references))
    return np.array([own.get(n, other) for n, other in zip(fitted.references, others, strict=True)])
