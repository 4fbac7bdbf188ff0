"""The HoC paper's classifier, for any descriptors side by side, on each kernel they allow."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from edgewise.evaluation.cross_validation import choose_c
from edgewise.reproduction.experiments.protocol import Protocol, Trial
from edgewise.svm.gram import KERNELS, submatrix, train_and_test_kernels
from edgewise.svm.one_vs_rest import fit_one_vs_rest

Block = Callable[[Trial], Mapping[str, Callable[[], np.ndarray]]]
"""For each kernel that a descriptor allows, how to get its (train + test, train) matrix.

Getting one may overwrite the one before.
"""


def stored_block(folder: str | Path) -> Block:
    """The block of a descriptor whose matrices over all images lie in this folder."""
    matrices = {file.stem: np.load(file, "r") for file in Path(folder).glob("*.npy")}

    space = np.empty(0, np.float32)

    def block(trial: Trial) -> dict[str, Callable[[], np.ndarray]]:
        nonlocal space
        rows = np.concatenate([trial.train, trial.test])
        if len(space) < len(rows) * len(trial.train):
            space = np.empty(len(rows) * len(trial.train), np.float32)
        return {k: partial(submatrix, m, rows, trial.train, space) for k, m in matrices.items()}

    return block


def evaluate_descriptors(
    name: str,
    blocks: Sequence[Block],
    protocol: Protocol,
    splits: range,
    costs: Sequence[float],
    threads: int = 1,
) -> Iterator[dict[str, Any]]:
    """A row for each split, training size and kernel."""
    for trial in protocol.trials(splits):
        offered = [block(trial) for block in blocks]
        labels, groups = protocol.index.labels[trial.train], protocol.index.groups_of(trial.train)
        seed = [protocol.seed, trial.split]
        for kernel in (k for k in KERNELS if all(k in matrices for matrices in offered)):
            gram, unseen = train_and_test_kernels([each[kernel]() for each in offered], kernel)
            cost = choose_c(gram, labels, costs, seed=seed, threads=threads, groups=groups)
            machines = fit_one_vs_rest(gram, labels, cost, threads)
            predicted = machines.decision(unseen, threads).argmax(axis=1)
            yield protocol.row(trial, name, kernel, predicted) | {"C": cost}
