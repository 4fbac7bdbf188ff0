"""What each step from the paper's HoC to the extended one adds, on training images alone."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from edgewise.evaluation.cross_validation import held_out_decisions
from edgewise.evaluation.metrics import confusion_counts, mean_class_accuracy
from edgewise.hoc.cells import scale_sides
from edgewise.hoc.descriptor import HoCDescriptor
from edgewise.hoc.extended import ExtendedDescriptor
from edgewise.hoc.fisher import normalised
from edgewise.runtime.threads import thread_map
from edgewise.svm.distances import inner_products
from edgewise.svm.gram import combine, normalise, pairwise, training_scales

FOLDS = 5
TIMED_IMAGES = 40

_FIRST = ("parts", "energy")
_ALL = (*_FIRST, "gradients", "colour", "patterns")
# Each step's kinds of evidence, and the part of their Fisher gradients that it keeps.
_VIEWS: dict[str, Any] = {"means": np.s_[:, :, :1], "all": np.s_[:], "whole image": np.s_[:1]}
_THIRD_LAYER_STEPS = {
    "add third layer over parts and edge energy (VLAD, pyramid)": (_FIRST, "means"),
    "add Fisher encoding": (_FIRST, "all"),
    "add signed gradients": (_ALL[:3], "all"),
    "add colour": (_ALL[:4], "all"),
    "add local binary patterns: extended HoC": (_ALL, "all"),
    "extended HoC without the parts": (_ALL[1:], "all"),
    "extended HoC without the pyramid": (_ALL, "whole image"),
}


class _Step(NamedTuple):
    name: str
    gram: np.ndarray
    size: int
    describe: Callable[[np.ndarray], object]


def hoc_ablation(
    images: Sequence[np.ndarray],
    labels: np.ndarray,
    descriptor: ExtendedDescriptor,
    C: float = 10,
    threads: int = 1,
    groups: np.ndarray | None = None,
) -> pd.DataFrame:
    """A row a step: `step`, `accuracy`, `ms_per_image` and `size`, from uint8 RGB or grey images.

    Accuracy is the mean over classes, in percent, by five-fold cross-validation. The time is one
    core's; a step that keeps only part of the Fisher gradients still computes them all.
    """
    labels = np.unique(labels, return_inverse=True)[1]
    rows = []
    for steps in _histogram_steps, _third_layer_steps:
        for step in steps(images, descriptor, threads):
            decisions = held_out_decisions(
                step.gram, labels, C, FOLDS, threads=threads, groups=groups
            )
            held = ~np.isnan(decisions[:, 0])
            predicted = decisions[held].argmax(axis=1)
            counts = confusion_counts(labels[held], predicted, decisions.shape[1])
            milliseconds = _milliseconds(step.describe, images)
            rows.append((step.name, 100 * mean_class_accuracy(counts), milliseconds, step.size))
    return pd.DataFrame(rows, columns=["step", "accuracy", "ms_per_image", "size"])


def _histogram_steps(
    images: Sequence[np.ndarray], descriptor: ExtendedDescriptor, threads: int
) -> Iterator[_Step]:
    """The paper's descriptor with its RBF-chi2 kernel, at one scale and at all."""
    hocs = [HoCDescriptor(descriptor.library, side) for side in scale_sides(descriptor.long_side)]

    def describe(image: np.ndarray, count: int = len(hocs)) -> list[np.ndarray]:
        return [hoc.describe(image) for hoc in hocs[:count]]

    blocks = np.stack(list(thread_map(describe, images, threads)), axis=1)
    distances = [pairwise(normalise(b, "rbf-chi2"), None, "rbf-chi2", threads) for b in blocks]
    for name, count in ("the paper's HoC", 1), ("add four scales", len(hocs)):
        used = distances[:count]
        gram = combine(used, training_scales(used, "rbf-chi2"), "rbf-chi2")
        yield _Step(name, gram, count * hocs[0].size, partial(describe, count=count))


def _third_layer_steps(
    images: Sequence[np.ndarray], descriptor: ExtendedDescriptor, threads: int
) -> Iterator[_Step]:
    """Images are described once: a step's kernel is a weighted sum of its blocks' kernels."""
    needed = {(kind, view) for kinds, view in _THIRD_LAYER_STEPS.values() for kind in kinds}

    def describe(image: np.ndarray) -> dict[tuple[str, str], np.ndarray]:
        gradients = descriptor.fisher_gradients(image)
        return {
            (kind, view): normalised(
                gradients[kind][_VIEWS[view]], descriptor.whole_weight
            ).reshape(-1)
            for kind, view in needed
        }

    sizes = {key: len(vector) for key, vector in describe(images[0]).items()}
    blocks = {key: np.empty((len(images), size), np.float32) for key, size in sizes.items()}
    for row, vectors in enumerate(thread_map(describe, images, threads)):
        for key, vector in vectors.items():
            blocks[key][row] = vector
    grams = {key: inner_products(blocks.pop(key), None, threads) for key in needed}
    for name, (kinds, view) in _THIRD_LAYER_STEPS.items():
        vocabulary = descriptor.vocabulary.only(*kinds)
        gram = sum(share * grams[kind, view] for kind, share in vocabulary.shares().items())
        alone = ExtendedDescriptor(vocabulary, descriptor.long_side, descriptor.grid)
        yield _Step(
            name, np.asarray(gram), sum(sizes[kind, view] for kind in kinds), alone.describe
        )


def _milliseconds(describe: Callable[[np.ndarray], object], images: Sequence[np.ndarray]) -> float:
    sample = [images[k] for k in range(0, len(images), -(-len(images) // TIMED_IMAGES))]
    start = time.thread_time()  # Not the wall clock: other jobs may share the core.
    for image in sample:
        describe(image)
    return 1000 * (time.thread_time() - start) / len(sample)
