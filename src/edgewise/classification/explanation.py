"""Where in an image the evidence for a class lies."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from edgewise.classification.model import Model
from edgewise.classification.scorers import RidgeScorer, with_unit_tail
from edgewise.descriptors.describing import decoding
from edgewise.errors import InputError
from edgewise.hoc.adaptive.pyramid import CELL, LEVELS
from edgewise.io.images import ImageLike, as_image

_REACH = 1.5  # A point's evidence is spread over this many of its level's cells, as a Gaussian.


class Evidence(NamedTuple):
    """`map.sum() + network + constant` is the class's log-odds.

    Attributes
    ----------
    label : int
        The class's place in the model's classes.
    map : ndarray of shape (rows, columns)
        Covers the image. Positive values speak for the class, and negative ones against it.
    network : float
        What a fused network adds. It has no place in the image.
    constant : float
        The part that is the same for every image.
    image : ndarray of uint8
        The image, as the model read it.
    """

    label: int
    map: np.ndarray
    network: float
    constant: float
    image: np.ndarray


def can_explain(model: Model) -> bool:
    return model.recipe.adaptive is not None


def explain(model: Model, source: ImageLike, label: int | None = None) -> Evidence:
    """The evidence for a class, by default the predicted one.

    With the image's normalising factors held fixed, the score is a sum over its points.
    """
    adaptive, scorer = model.recipe.adaptive, model.scorer
    if adaptive is None or not isinstance(scorer, RidgeScorer):
        raise InputError(
            "This model cannot show its evidence. Train a new one, with the preset strong."
        )
    image = as_image(source, *decoding(model.recipe.descriptors), model.scale)
    row = np.concatenate([each.describe(image) for each in model.recipe.descriptors])[np.newaxis]
    if label is None:
        label = int((model.slope * scorer.scores(row) + model.offsets).argmax())
    weights, tail = scorer.weights[label], np.s_[scorer.tail :]
    x, y, levels, terms = adaptive.contributions(image, weights).T
    stretch = np.clip(image.shape[0] / image.shape[1], 1 / 64, 64) ** 0.5
    shape = np.rint(adaptive.side / CELL * np.array([stretch, 1 / stretch])).astype(int).clip(1)
    total = np.zeros(shape)
    for level in range(LEVELS):
        here = levels == level
        sums = np.histogram2d(y[here], x[here], shape, [(0, 1)] * 2, weights=terms[here])[0]
        total += gaussian_filter(sums, _REACH * 2 ** (level / 2))  # Its reflection keeps the sum.
    return Evidence(
        label,
        model.slope * total,
        model.slope * float(with_unit_tail(row, scorer.tail)[0, tail] @ weights[tail]),
        float(model.slope * scorer.intercepts[label] + model.offsets[label]),
        image,
    )
