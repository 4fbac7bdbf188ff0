"""Rows of descriptors become a score for each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edgewise.io.storage import State
from edgewise.svm.distances import inner_products
from edgewise.svm.gram import combine, normalise, pairwise
from edgewise.svm.machines import Machines


def unit_blocks(rows: np.ndarray, sizes: Sequence[int], kernel: str) -> list[np.ndarray]:
    """Cut rows into their descriptors, each normalised for the kernel."""
    return [normalise(block, kernel) for block in np.split(rows, np.cumsum(sizes)[:-1], axis=1)]


def unit_rows(rows: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """Rows whose inner products are the linear kernel."""
    blocks = unit_blocks(rows, sizes, "linear")
    return blocks[0] if len(blocks) == 1 else np.hstack(blocks) / np.float32(len(blocks) ** 0.5)


@dataclass(frozen=True, eq=False)
class LinearScorer:
    """A linear kernel's machines, collapsed to a weight for each class and value."""

    sizes: list[int]
    weights: np.ndarray  # (classes, values), over `unit_rows`
    intercepts: np.ndarray

    def scores(self, rows: np.ndarray, threads: int = 1) -> np.ndarray:
        return inner_products(unit_rows(rows, self.sizes), self._single, threads) + self.intercepts

    @cached_property
    def _single(self) -> np.ndarray:
        return np.asarray(self.weights, np.float32)

    def to_state(self) -> State:
        stored = {"sizes": self.sizes, "weights": self.weights, "intercepts": self.intercepts}
        return {"kernel": "linear"} | stored


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Training rows, to which others are compared by the RBF chi-squared kernel."""

    blocks: list[np.ndarray]
    scales: list[float]

    def kernel(self, rows: np.ndarray, threads: int = 1) -> np.ndarray:
        sizes = [block.shape[1] for block in self.blocks]
        pairs = zip(unit_blocks(rows, sizes, "rbf-chi2"), self.blocks, strict=True)
        matrices = [pairwise(new, kept, "rbf-chi2", threads) for new, kept in pairs]
        return combine(matrices, self.scales, "rbf-chi2")


@dataclass(frozen=True, eq=False)
class KernelScorer:
    landmarks: Landmarks
    machines: Machines

    def scores(self, rows: np.ndarray, threads: int = 1) -> np.ndarray:
        return self.machines.decision(self.landmarks.kernel(rows, threads), threads)

    def to_state(self) -> State:
        stored = {"landmarks": vars(self.landmarks), "machines": self.machines.to_state()}
        return {"kernel": "rbf-chi2"} | stored


Scorer = LinearScorer | KernelScorer


def scorer_from_state(state: State) -> Scorer:
    if state["kernel"] == "linear":
        return LinearScorer(state["sizes"], state["weights"], state["intercepts"])
    return KernelScorer(Landmarks(**state["landmarks"]), Machines.from_state(state["machines"]))
