"""Fitting and applying 102 machines on a ready kernel, against scikit-learn's SVC."""

from collections.abc import Iterator

import numpy as np
from sklearn.svm import SVC

from benchmarks.harness import Row, agree, measure
from benchmarks.inputs import Inputs
from edgewise.evaluation.splits import per_class_split
from edgewise.hog import hog_batch
from edgewise.svm.gram import KERNELS, normalise, pairwise, split_kernels
from edgewise.svm.one_vs_rest import fit_one_vs_rest

C = 10


def run(inputs: Inputs) -> Iterator[Row]:
    images, labels = inputs.thumbnails
    features = hog_batch(images)
    train, test = per_class_split(labels, 30, 15, seed=0, split=0)
    for kernel in KERNELS:
        matrix = pairwise(normalise(features, kernel), None, kernel, threads=2)
        yield _compare(kernel, *split_kernels([matrix], kernel, train, test), labels[train])
    # Mirrored and flipped copies make a kernel of nine times as many values.
    views = np.concatenate([images[train], images[train, :, ::-1], images[train, ::-1]])
    rows = normalise(hog_batch(views), "linear")
    gram = pairwise(rows, None, "linear", threads=2)
    unseen = pairwise(normalise(features[test], "linear"), rows, "linear", threads=2)
    yield _compare("linear", gram, unseen, np.tile(labels[train], 3), peer_step=17)


def _compare(
    kernel: str, train: np.ndarray, test: np.ndarray, labels: np.ndarray, peer_step: int = 1
) -> Row:
    """The peer fits every `peer_step`-th class, and its time is scaled up."""

    def our_values(threads: int) -> np.ndarray:
        return fit_one_vs_rest(train, labels, C, threads).decision(test, threads)

    # scikit-learn wants float64, and would otherwise convert the kernels for every class.
    wide_train, wide_test = train.astype(float), test.astype(float)

    def their_values(label: int) -> np.ndarray:
        machine = SVC(C=C, kernel="precomputed").fit(wide_train, labels == label)
        return machine.decision_function(wide_test)

    ours = measure(lambda: our_values(1))
    classes = np.unique(labels)[::peer_step]
    theirs = measure(lambda: list(map(their_values, classes)), per=1 / peer_step, repeats=1)
    return Row(
        f"102-class fit and predict, {len(labels) // 102} a class, {kernel}",
        ours,
        "scikit-learn `SVC` per class" + f", scaled from {len(classes)} classes" * (peer_step > 1),
        theirs,
        target=2,
        two_threads=measure(lambda: our_values(2)),
        check=agree(ours.result.T[classes], theirs.result, 1e-2),
    )
