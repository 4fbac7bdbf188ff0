"""Hold images out of training, and learn from their scores how far to trust the classifier."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax


def held_out_folds(
    labels: np.ndarray, digests: np.ndarray, count: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Disjoint masks, even in every class. Copies of an image are never on two sides of one.

    An image is in no fold if holding it out would leave a class with nothing to train on.
    """
    _, first, group = np.unique(digests, return_index=True, return_inverse=True)
    shuffled = random.permutation(len(first))
    fold_of_group = np.empty(len(first), int)
    by_class = shuffled[np.argsort(labels[first][shuffled], kind="stable")]
    fold_of_group[by_class] = np.arange(len(first)) % count
    folds = []
    for number in range(count):
        held = fold_of_group[group] == number
        needed = group[~np.isin(labels, labels[~held])]
        folds.append(held & ~np.isin(group, needed))
    return folds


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
