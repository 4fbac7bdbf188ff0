"""The HoC paper's protocol, for one method on one split."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from edgewise.evaluation.cross_validation import choose_c
from edgewise.evaluation.metrics import confusion_counts, mean_class_accuracy
from edgewise.evaluation.splits import per_class_split
from edgewise.io.folders import check_classes
from edgewise.svm.gram import split_kernels
from edgewise.svm.one_vs_rest import fit_one_vs_rest


def evaluate_split(
    matrices: Mapping[str, Sequence[np.ndarray]],
    labels: np.ndarray,
    classes: Sequence[str],
    split: int,
    *,
    name: str,
    train_sizes: Sequence[int],
    test_per_class: int,
    costs: Sequence[float],
    seed: int,
) -> list[dict[str, Any]]:
    """A row for each kernel and training size, with the mean of the per-class accuracies.

    `matrices` holds, for each kernel, each descriptor's pairwise matrix over all images.
    """
    check_classes(labels, classes, least=max(train_sizes) + 1)
    rows = []
    for kernel, blocks in matrices.items():
        for size in train_sizes:
            train, test = per_class_split(labels, size, test_per_class, seed, split)
            train_gram, test_gram = split_kernels(blocks, kernel, train, test)
            cost = choose_c(train_gram, labels[train], costs, seed=[seed, split])
            machines = fit_one_vs_rest(train_gram, labels[train], cost)
            true, predicted = labels[test], machines.decision(test_gram).argmax(axis=1)
            counts = confusion_counts(true, predicted, len(classes))
            rows.append(
                {
                    "descriptor": name,
                    "kernel": kernel,
                    "train_per_class": size,
                    "split": split,
                    "accuracy": 100 * mean_class_accuracy(counts),
                    "C": cost,
                    "classes": len(classes),
                    "test_to_train": len(test) / len(train),
                    "true": true.tolist(),
                    "predicted": predicted.tolist(),
                }
            )
    return rows
