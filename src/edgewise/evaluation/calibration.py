"""Learn from held-out scores how far to trust the classifier."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

_FOLDS = 5


class Calibration(NamedTuple):
    """`slope * scores + offsets` are log-odds under which every class is equally likely."""

    slope: float
    offsets: np.ndarray


def calibrate(scores: np.ndarray, labels: np.ndarray, class_sizes: np.ndarray) -> Calibration:
    """Fit a slope, and a handicap on the logarithm of a class's size, to held-out scores.

    Class weights do nothing for a machine that makes no training errors, and it still favours the
    larger classes. Ridge regression may favour either. The handicap removes that. With classes of
    one size it has no effect.
    """
    excess = np.log(class_sizes) - np.log(class_sizes).mean()
    if not len(labels):
        return Calibration(1.0, 0 * excess)
    weights = 1 / np.bincount(labels)[labels]
    weights /= weights.sum()
    # Platt's soft targets: a few right answers do not warrant certainty.
    smoothing = 1 / (1 / np.square(weights).sum() + 2)
    targets = np.full(scores.shape, smoothing / (len(excess) - 1))
    targets[np.arange(len(labels)), labels] = 1 - smoothing

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(parameters[0] * scores - parameters[1] * excess, axis=1)
        errors = (np.exp(logs) - targets) * weights[:, np.newaxis]
        gradient = np.array([(errors * scores).sum(), -(errors * excess).sum()])
        return -((targets * logs).sum(axis=1) * weights).sum(), gradient

    best = minimize(loss, [1.0, 0.0], jac=True, bounds=[(0.05, 50), (-4, 4)])
    return Calibration(float(best.x[0]), -best.x[1] * excess)


def cross_fitted_predictions(
    scores: np.ndarray, labels: np.ndarray, groups: np.ndarray, class_sizes: np.ndarray
) -> np.ndarray:
    """Each image's class, under a calibration that has not seen its group."""
    predicted = scores.argmax(axis=1)
    if np.ptp(class_sizes):  # Otherwise calibrating changes no prediction.
        folds = np.unique(groups, return_inverse=True)[1] % _FOLDS
        for fold in (folds == number for number in np.unique(folds)):
            slope, offsets = calibrate(scores[~fold], labels[~fold], class_sizes)
            predicted[fold] = (slope * scores[fold] + offsets).argmax(axis=1)
    return predicted
