"""Positive and negative patches of one size, held in one array."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgewise.errors import InputError
from edgewise.evaluation.splits import Split, two_class_split
from edgewise.reproduction.datasets.archives import Files

CBCL_SIDE = 19


class Patches(NamedTuple):
    pixels: np.ndarray
    """uint8 (count, height, width)"""
    positive: np.ndarray
    official_test: np.ndarray
    """True for the test side of the data set's own split; all False if it has none."""
    groups: np.ndarray | None = None
    """Of near copies among users' patches. CBCL has none, so that its protocol is the paper's."""

    def split(
        self, seed: int, number: int | None, train_positives: int = 0, train_negatives: int = 0
    ) -> Split:
        """A seeded random split of all patches or, for the number None, the data set's own."""
        if number is None:
            return Split(np.flatnonzero(~self.official_test), np.flatnonzero(self.official_test))
        positives, negatives = self.positive.sum(), (~self.positive).sum()
        if positives <= train_positives or negatives <= train_negatives:
            raise InputError(
                f"Training on {train_positives} of {positives} positives and {train_negatives} of "
                f"{negatives} negatives leaves a class with none to test on."
            )
        sizes = train_positives, train_negatives
        split = two_class_split(self.positive, *sizes, seed, number, self.groups)
        if len(np.unique(self.positive[split.test])) < 2:
            raise InputError("A class's patches are all near copies, so none is left to test on.")
        return split

    def save(self, path: str | Path) -> None:
        np.savez(path, **{k: v for k, v in self._asdict().items() if v is not None})

    @classmethod
    def load(cls, path: str | Path) -> "Patches":
        with np.load(path) as arrays:
            return cls(**arrays)


def cbcl_patches(files: Files) -> Patches:
    """CBCL's verified PGM files end in their raw pixels, so none needs a decoder."""
    pixels = b"".join(data[-(CBCL_SIDE**2) :] for data in files.values())
    return Patches(
        np.frombuffer(pixels, np.uint8).reshape(-1, CBCL_SIDE, CBCL_SIDE).copy(),
        np.array(["/face/" in name for name in files]),
        np.array([name.startswith("test/") for name in files]),
    )
