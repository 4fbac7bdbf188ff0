"""Evidence on HoC's central idea: the learnt library beside libraries that learnt less, or more."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from edgewise.evaluation.cross_validation import choose_c
from edgewise.evaluation.metrics import confusion_counts, mean_class_accuracy
from edgewise.evaluation.splits import Split, per_class_split
from edgewise.hoc.descriptor import HoCDescriptor
from edgewise.hoc.elements import image_elements
from edgewise.hoc.gabor import ORIENTATIONS
from edgewise.hoc.inference import Detections
from edgewise.hoc.learning import FARTHEST, NEAREST, learn_parts
from edgewise.hoc.partitions import Partitions
from edgewise.hoc.parts import REACH, WINDOW, Parts
from edgewise.io.images import read_image
from edgewise.svm.gram import normalise, pairwise, split_kernels
from edgewise.svm.one_vs_rest import fit_one_vs_rest

TOLERANCE_SIGMA = 1.2  # About that of the learnt parts, in pixels.
LIBRARY_IMAGES_PER_CLASS = 3  # 306 of Caltech-101, near the 250 general images.


def random_parts(size: int, rng: np.random.Generator) -> Parts:
    """Compositions under the learner's constraints, drawn without a look at any image.

    The centre orientations take turns. Each subpart has any orientation, and lies anywhere on the
    ring where the learner counts neighbours, but the two windows do not overlap.
    """
    steps = range(WINDOW // 2 - REACH, REACH - WINDOW // 2 + 1)
    ring = [xy for xy in itertools.product(steps, steps) if NEAREST <= np.hypot(*xy) <= FARTHEST]
    pairs = np.array(list(itertools.combinations(ring, 2)))
    pairs = pairs[np.abs(pairs[:, 0] - pairs[:, 1]).max(axis=1) >= WINDOW]
    bell = np.exp(-(((np.arange(WINDOW) - WINDOW // 2) / TOLERANCE_SIGMA) ** 2) / 2)
    return Parts(
        centres=np.arange(size) % ORIENTATIONS,
        orientations=rng.integers(ORIENTATIONS, size=(size, 2)),
        offsets=rng.choice(pairs, size),
        tolerances=np.tile(np.outer(bell, bell).astype(np.float32), (size, 2, 1, 1)),
        counts=np.zeros(size, np.int64),
    )


class ElementHistogram:
    """HoC without compositions: Eq. 2 over layer 1's six orientations."""

    colour = False

    def __init__(self, long_side: int, **partitions: Any) -> None:
        self.decode_side = long_side
        self.size = partitions["rings"] * partitions["sectors"] * ORIENTATIONS
        self._settings, self._partitions = partitions, Partitions(**partitions)

    def describe(self, image: np.ndarray) -> np.ndarray:
        (height, width), positions, responses = image_elements(image, self.decode_side)
        found = Detections(positions.astype(np.float32) + np.float32(0.5), responses)
        return self._partitions.histogram(found, (0, 0, width, height))

    def to_state(self) -> dict[str, Any]:
        return {"long_side": self.decode_side, **self._settings}


def control_descriptor(
    name: str,
    rng: np.random.Generator,
    learnt: Parts,
    training_paths: Sequence[Path],
    settings: dict[str, Any],
) -> HoCDescriptor | ElementHistogram:
    """HoC with the library of this name: "learnt", "random", "training" or "layer1"."""
    if name == "layer1":
        return ElementHistogram(**settings)
    if name == "random":
        return HoCDescriptor(random_parts(len(learnt), rng), **settings)
    if name == "training":
        side = settings["long_side"]
        images = (read_image(path, long_side=side) for path in training_paths)
        return HoCDescriptor(learn_parts(images, len(learnt), side), **settings)
    return HoCDescriptor(learnt, **settings)


def library_images(labels: np.ndarray, train_per_class: int, seed: int) -> np.ndarray:
    """The few training images of each class that a library may be learnt on."""
    count = min(LIBRARY_IMAGES_PER_CLASS, train_per_class // 2 or 1)
    return per_class_split(labels, count, 0, seed, 0).train


def library_splits(
    labels: np.ndarray, train_per_class: int, test_per_class: int, seed: int, count: int
) -> list[Split]:
    """Random splits that all train on the `library_images`, so that none of them is ever tested."""
    fixed = library_images(labels, train_per_class, seed)
    rest = np.setdiff1d(np.arange(len(labels)), fixed)
    more = train_per_class - np.bincount(labels[fixed]).max()
    splits = (per_class_split(labels[rest], more, test_per_class, seed, k) for k in range(count))
    return [Split(np.append(fixed, rest[train]), rest[test]) for train, test in splits]


def score_library(
    rows: np.ndarray, labels: np.ndarray, splits: Sequence[Split], costs: Sequence[float]
) -> Iterator[dict[str, Any]]:
    """The paper's RBF-chi2 machines on each split of these descriptors."""
    distances = pairwise(normalise(rows, "rbf-chi2"), None, "rbf-chi2")
    for number, (train, test) in enumerate(splits):
        train_gram, test_gram = split_kernels([distances], "rbf-chi2", train, test)
        cost = choose_c(train_gram, labels[train], costs, seed=number)
        machines = fit_one_vs_rest(train_gram, labels[train], cost)
        predicted = machines.decision(test_gram).argmax(axis=1)
        counts = confusion_counts(labels[test], predicted, labels.max() + 1)
        yield {
            "values": rows.shape[1],
            "split": number,
            "accuracy": 100 * mean_class_accuracy(counts),
            "test_to_train": len(test) / len(train),
        }
