"""Choose each block's share of the kernel, by a few steps down the slope of the held-out loss."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from edgewise.classification.ridge import Targets, inverse_of

STEPS = 6  # More would fit the chance likenesses of a few images.
LEAST_SHARE = 0.03  # A kind of evidence that has less is not worth computing.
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
    """Better `shares`, which sum to 1. `kinds` numbers the blocks that are computed together."""
    _, labels, class_sizes = np.unique(kernels.labels, return_inverse=True, return_counts=True)
    if len(class_sizes) < 2:
        return shares
    targets = Targets(labels, kernels.groups, class_sizes)
    if not targets.testable.any():
        return shares
    for _ in range(STEPS):
        loss, slopes = loss_and_slopes(kernels.grams, shares, targets, ridge)
        shares = shares * np.exp(np.clip(-slopes / (loss + 0.05), -1, 1))
        shares /= shares.sum()
    shares = shares * (np.bincount(kinds, shares)[kinds] >= LEAST_SHARE)
    return shares / shares.sum()


def loss_and_slopes(
    grams: np.ndarray, shares: np.ndarray, targets: Targets, ridge: float
) -> tuple[float, np.ndarray]:
    """The log loss of leaving out a group at a time, and its derivative by each share."""
    inverse = inverse_of(np.tensordot(shares.astype(np.float32), grams, 1), ridge)
    coefficients = inverse @ targets.values
    scores, labels = targets.held_out_scores(inverse, coefficients), targets.labels
    weights = (targets.testable / np.bincount(labels)[labels]).astype(np.float32)
    weights /= weights.sum()
    own = np.arange(len(labels)), labels
    loss, slope = min((-weights @ log_softmax(s * scores, axis=1)[own], s) for s in _SLOPES)
    errors = np.exp(log_softmax(slope * scores, axis=1))
    errors[own] -= 1
    errors = targets.within_groups(inverse, errors * (slope * weights[:, np.newaxis]))
    residuals = targets.within_groups(inverse, coefficients)
    in_groups = (errors @ residuals.T) * (targets.groups[:, np.newaxis] == targets.groups)
    by_entry = inverse @ (errors @ coefficients.T - in_groups @ inverse)
    return float(loss), grams.reshape(len(grams), -1) @ by_entry.ravel()
