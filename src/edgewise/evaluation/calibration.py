"""Learn from held-out scores how far to trust the classifier."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax


class Calibration(NamedTuple):
    """`slope * scores + offsets` are log-odds under which every class is equally likely."""

    slope: float
    offsets: np.ndarray
    loss: float


def calibrate(scores: np.ndarray, labels: np.ndarray, class_sizes: np.ndarray) -> Calibration:
    """Fit a slope, and a handicap on the logarithm of a class's size, to held-out scores.

    Class weights do nothing for a machine that makes no training errors, and it still favours the
    larger classes. The handicap removes that. With classes of one size it has no effect.
    """
    excess = np.log(class_sizes) - np.log(class_sizes).mean()
    if not len(labels):
        return Calibration(1.0, 0 * excess, 0.0)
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

    best = minimize(loss, [1.0, 0.0], jac=True, bounds=[(0.05, 50), (0, 4)])
    return Calibration(float(best.x[0]), -best.x[1] * excess, float(best.fun))
