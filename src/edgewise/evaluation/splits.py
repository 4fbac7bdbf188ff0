"""Seeded train and test splits. Split k depends on the seed and k alone."""

from typing import NamedTuple

import numpy as np


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def per_class_split(
    labels: np.ndarray, train_per_class: int, test_per_class: int, seed: int, split: int
) -> Split:
    """Train on a fixed number from each class, and test on up to `test_per_class` of the rest."""
    orders = _shuffled_classes(labels, seed, split)
    return Split(
        np.concatenate([order[:train_per_class] for order in orders]),
        np.concatenate([order[train_per_class:][:test_per_class] for order in orders]),
    )


def two_class_split(
    positive: np.ndarray, train_positives: int, train_negatives: int, seed: int, split: int
) -> Split:
    """Train on so many positives and negatives, and test on all the others."""
    negatives, positives = _shuffled_classes(positive, seed, split)
    train = np.concatenate([positives[:train_positives], negatives[:train_negatives]])
    return Split(train, np.setdiff1d(np.arange(len(positive)), train))


def _shuffled_classes(labels: np.ndarray, seed: int, split: int) -> list[np.ndarray]:
    # A generator for each class, so that a new image disturbs its own class only.
    return [
        np.random.default_rng([seed, split, number]).permutation(np.flatnonzero(labels == label))
        for number, label in enumerate(np.unique(labels))
    ]
