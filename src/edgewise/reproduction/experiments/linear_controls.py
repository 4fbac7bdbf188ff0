"""Evidence on the HoC paper's linear baseline, whose scaling and cost the paper does not give.

Ours scales each descriptor to unit length and has C = 10. These have LIBSVM's default C = 1:

- plain: the descriptors as they come, joined end to end, one class against the rest;
- one_vs_one: the same with LIBSVM's own way of handling many classes;
- scaled: plain, after scaling each value to the range -1 to 1, as `svm-scale` does.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from edgewise.evaluation.metrics import confusion_counts, mean_class_accuracy
from edgewise.evaluation.splits import per_class_split
from edgewise.svm.distances import inner_products
from edgewise.svm.one_vs_rest import fit_one_vs_rest

BASELINES = ("plain", "one_vs_one", "scaled")
LIBSVM_COST = 1.0


def score_baselines(
    descriptors: Mapping[str, np.ndarray],
    labels: np.ndarray,
    split: int,
    train_sizes: Sequence[int],
    test_per_class: int,
    seed: int,
) -> Iterator[dict[str, Any]]:
    """A row for each training size, baseline and descriptor, and for all descriptors joined."""
    for size in train_sizes:
        train, test = per_class_split(labels, size, test_per_class, seed, split)
        for baseline in BASELINES:
            if baseline != "one_vs_one":  # That one has the kernels of plain.
                grams = {
                    name: _gram(rows[train], rows[test], baseline == "scaled")
                    for name, rows in descriptors.items()
                }
                grams["+".join(descriptors)] = np.sum(list(grams.values()), axis=0)
            for name, gram in grams.items():
                predicted = _predict(gram, labels[train], baseline)
                counts = confusion_counts(labels[test], predicted, labels.max() + 1)
                yield {
                    "descriptor": name,
                    "baseline": baseline,
                    "train_per_class": size,
                    "split": split,
                    "accuracy": 100 * mean_class_accuracy(counts),
                }


def _gram(train: np.ndarray, test: np.ndarray, scaled: bool) -> np.ndarray:
    """Inner products of the training rows, then the test rows, with the training rows."""
    if scaled:
        scaler = MinMaxScaler((-1, 1)).fit(train)
        train, test = scaler.transform(train), scaler.transform(test)
    return np.concatenate([inner_products(train, None), inner_products(test, train)])


def _predict(gram: np.ndarray, labels: np.ndarray, baseline: str) -> np.ndarray:
    train, test = gram[: len(labels)], gram[len(labels) :]
    if baseline == "one_vs_one":
        return SVC(C=LIBSVM_COST, kernel="precomputed").fit(train, labels).predict(test)
    return fit_one_vs_rest(train, labels, LIBSVM_COST).decision(test).argmax(axis=1)
