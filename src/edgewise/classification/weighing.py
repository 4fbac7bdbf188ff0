"""What validation chooses: each block's share of the kernel, and the views to train on."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from edgewise.classification.ridge import Targets, inverse_of
from edgewise.classification.views import VIEWS

STEPS = 4  # More would fit the chance likenesses of a few images.
LEAST_SHARE = 0.03  # A kind of evidence that has less is not worth computing.
VIEW_RIDGE = 0.2  # A view need not be fitted as closely as its image.
UNUSED = 1e9  # The ridge of a view that misleads:
_HARM = 1.1  # one that multiplies the loss by more than this.
_SLOPES = (4, 6, 9, 13, 20, 30)


class Kernels(NamedTuple):
    """Each block's kernel over some labelled images."""

    grams: np.ndarray  # (blocks, images, images)
    labels: np.ndarray
    groups: np.ndarray

    def of(self, chosen: np.ndarray) -> "Kernels":
        return Kernels(
            self.grams[:, chosen][:, :, chosen], self.labels[chosen], self.groups[chosen]
        )


def weigh(kernels: Kernels, shares: np.ndarray, kinds: np.ndarray, ridge: float) -> np.ndarray:
    """Take a few steps from `shares` down the slope of the held-out loss.

    The result sums to 1. `kinds` numbers the blocks that are computed together.
    """
    if (
        targets := _targets(kernels.labels, kernels.groups, np.ones(len(kernels.labels), bool))
    ) is None:
        return shares
    for _ in range(STEPS):
        loss, slopes = loss_and_slopes(kernels.grams, shares, targets, ridge)
        shares = shares * np.exp(np.clip(-slopes / (loss + 0.05), -1, 1))
        shares /= shares.sum()
    shares = shares * (np.bincount(kinds, shares)[kinds] >= LEAST_SHARE)
    return shares / shares.sum()


def view_ridges(
    gram: np.ndarray, labels: np.ndarray, groups: np.ndarray, views: np.ndarray, ridge: float
) -> np.ndarray:
    """The ridge of the images, and then of each view. Rows whose view is -1 are not looked at.

    Turning misleads where classes are angles, cropping where sizes, and relighting where shades.
    """

    def loss_with(view: int) -> float:
        rows = np.flatnonzero((views == 0) | (views == view))
        if (targets := _targets(labels[rows], groups[rows], views[rows] == 0)) is None:
            return 0
        inverse = inverse_of(gram[np.ix_(rows, rows)], ridge + VIEW_RIDGE * (views[rows] > 0))
        scores = targets.held_out_scores(inverse, inverse @ targets.values)
        return _loss(scores, targets)[0]

    most = _HARM * loss_with(0) + 0.01 if views.max() > 0 else 0
    helps = [view in views and loss_with(view) <= most for view in range(1, 1 + len(VIEWS))]
    return np.append(ridge, np.where(helps, ridge + VIEW_RIDGE, UNUSED))


def loss_and_slopes(
    grams: np.ndarray, shares: np.ndarray, targets: Targets, ridge: float
) -> tuple[float, np.ndarray]:
    """The log loss of leaving out a group at a time, and its derivative by each share."""
    inverse = inverse_of(np.tensordot(shares.astype(np.float32), grams, 1), ridge)
    coefficients = inverse @ targets.values
    loss, errors = _loss(targets.held_out_scores(inverse, coefficients), targets)
    errors = targets.within_groups(inverse, errors)
    residuals = targets.within_groups(inverse, coefficients)
    in_groups = (errors @ residuals.T) * (targets.groups[:, np.newaxis] == targets.groups)
    by_entry = inverse @ (errors @ coefficients.T - in_groups @ inverse)
    return float(loss), grams.reshape(len(grams), -1) @ by_entry.ravel()


def _targets(labels: np.ndarray, groups: np.ndarray, original: np.ndarray) -> Targets | None:
    """None if these images allow no test."""
    classes, labels = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        return None
    targets = Targets(labels, groups, np.bincount(labels[original]), original)
    return targets if targets.testable.any() else None


def _loss(scores: np.ndarray, targets: Targets) -> tuple[float, np.ndarray]:
    """The log loss at the best slope, with all classes alike, and its derivative by each score."""
    labels, tested = targets.labels, targets.testable
    weights = (tested / np.bincount(labels, tested).clip(1)[labels]).astype(np.float32)
    weights /= weights.sum()
    own = np.arange(len(labels)), labels
    loss, slope = min((-weights @ log_softmax(s * scores, axis=1)[own], s) for s in _SLOPES)
    errors = np.exp(log_softmax(slope * scores, axis=1))
    errors[own] -= 1
    return float(loss), errors * (slope * weights[:, np.newaxis])
