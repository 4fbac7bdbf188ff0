"""Users' descriptors in the protocol. One that learns is fitted anew on each training set."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from edgewise.descriptors.contract import Descriptor
from edgewise.descriptors.describing import describe_all
from edgewise.descriptors.user import UserDescriptor, load_network
from edgewise.descriptors.user_code import is_network
from edgewise.errors import InputError
from edgewise.io.images import read_image
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.categorization import Block
from edgewise.reproduction.experiments.pairwise import kernels_for
from edgewise.reproduction.experiments.protocol import Protocol, Trial
from edgewise.svm.gram import normalise, pairwise

TRIED_IMAGES = 8


def try_descriptor(name: str, source: str, protocol: Protocol, cache: Path) -> dict[str, Any]:
    """Meet its faults on a few images, and find its `size` and whether it `learns`."""
    if is_network(source):
        return {"size": load_network(name, source).size, "learns": False}
    index, train = protocol.index, protocol.first(largest=False).train
    descriptor = _fitted(name, source, index, train)
    sample = index.paths_of(train[:: -(-len(train) // TRIED_IMAGES)])
    describe_all([descriptor], sample, scale=index.scale, cache=cache)
    learns = True
    if not descriptor.has_learnt:
        with suppress(InputError):  # Some learn nothing, yet insist on being fitted.
            UserDescriptor(name, source).measure(_first_image(index, train))
            learns = False
    return {"size": descriptor.size, "learns": learns}


def unfitted(name: str, source: str, size: int) -> Descriptor:
    """A descriptor that learns nothing."""
    return load_network(name, source) if is_network(source) else UserDescriptor(name, source, size)


def learning_block(name: str, source: str, index: ImageIndex, cache: Path) -> Block:
    def matrix(rows: np.ndarray, count: int, kernel: str) -> np.ndarray:
        unit = normalise(rows, kernel)
        train = unit[:count]
        return np.vstack([pairwise(train, None, kernel), pairwise(unit[count:], train, kernel)])

    def block(trial: Trial) -> dict[str, Callable[[], np.ndarray]]:
        paths = index.paths_of(np.concatenate([trial.train, trial.test]))
        descriptor = _fitted(name, source, index, trial.train)
        rows = describe_all([descriptor], paths, scale=index.scale, cache=cache)
        return {k: partial(matrix, rows, len(trial.train), k) for k in kernels_for(rows)}

    return block


def _fitted(name: str, source: str, index: ImageIndex, train: np.ndarray) -> UserDescriptor:
    descriptor = UserDescriptor(name, source)
    descriptor.fit(index.paths_of(train), index.labels[train], index.scale)
    return descriptor.measure(_first_image(index, train))


def _first_image(index: ImageIndex, train: np.ndarray) -> np.ndarray:
    return read_image(index.paths[train[0]], colour=True, scale=index.scale)
