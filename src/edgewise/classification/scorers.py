"""Rows of descriptors become a score for each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from edgewise.errors import InputError
from edgewise.io.storage import State, checked_array
from edgewise.svm.distances import inner_products
from edgewise.svm.gram import combine, normalise, pairwise
from edgewise.svm.machines import Machines

_LARGEST = 1e12  # Of any stored number: no score can then overflow.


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


def with_unit_tail(rows: np.ndarray, start: int) -> np.ndarray:
    """The rows with length 1 in the columns from `start` on, which are a network's."""
    if start == rows.shape[1]:
        return rows
    return np.hstack([rows[:, :start], normalise(rows[:, start:], "linear")])


@dataclass(frozen=True, eq=False)
class RidgeScorer:
    """The strong preset's weights, at a byte each. They apply to rows `with_unit_tail`."""

    codes: np.ndarray  # int8 (classes, values)
    steps: np.ndarray  # float32 (classes, 2): before the tail, and in it
    intercepts: np.ndarray
    tail: int

    @classmethod
    def of(
        cls,
        weights: np.ndarray,
        intercepts: np.ndarray,
        mean: np.ndarray,
        kept: np.ndarray,
        tail: int,
    ) -> Self:
        """From weights on rows less their `mean`, of which only the columns `kept` are left."""
        codes, steps = (
            np.empty((len(weights), len(kept)), np.int8),
            np.empty((len(weights), 2), "f"),
        )
        intercepts, mean = intercepts.copy(), mean[kept]
        for number, row in enumerate(weights):
            for side, part in enumerate((np.s_[:tail], np.s_[tail:])):
                step = steps[number, side] = np.abs(row[kept[part]]).max(initial=1e-20) / 127
                codes[number, part] = np.rint(row[kept[part]] / step)
                intercepts[number] -= step * (codes[number, part] @ mean[part])
        return cls(codes, steps, intercepts, tail)

    def scores(self, rows: np.ndarray, threads: int = 1) -> np.ndarray:
        products = inner_products(with_unit_tail(rows, self.tail), self.weights, threads)
        return products + self.intercepts

    @cached_property
    def weights(self) -> np.ndarray:
        weights = self.codes.astype(np.float32)
        weights[:, : self.tail] *= self.steps[:, :1]
        weights[:, self.tail :] *= self.steps[:, 1:]
        return weights

    def to_state(self) -> State:
        keys = "codes", "steps", "intercepts"
        return {"kernel": "ridge"} | {key: getattr(self, key) for key in keys}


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


Scorer = LinearScorer | RidgeScorer | KernelScorer


def scorer_from_state(state: State, sizes: list[int], classes: int) -> Scorer:
    """Raises unless it scores so many classes from descriptors of these sizes."""

    def numbers(array: np.ndarray, name: str, *shape: int | None) -> np.ndarray:
        return checked_array(array, name, shape, "f", (-_LARGEST, _LARGEST))

    if state["kernel"] == "rbf-chi2":
        machines, landmarks = state["machines"], state["landmarks"]
        coefficients = numbers(machines["coefficients"], "coefficients", None, classes)
        blocks = [
            checked_array(block, "landmarks", (len(coefficients), size), "f", (0, 1.001))
            for block, size in zip(landmarks["blocks"], sizes, strict=True)
        ]
        scales = np.array(landmarks["scales"], float)
        checked_array(scales, "scales", (len(sizes),), "f", (1e-30, _LARGEST))
        intercepts = numbers(machines["intercepts"], "intercepts", classes)
        return KernelScorer(Landmarks(blocks, scales.tolist()), Machines(coefficients, intercepts))
    intercepts = numbers(state["intercepts"], "intercepts", classes)
    if state["kernel"] == "ridge":
        codes = checked_array(state["codes"], "weights", (classes, sum(sizes)), "i")
        return RidgeScorer(
            codes, numbers(state["steps"], "steps", classes, 2), intercepts, sizes[0]
        )
    if state["kernel"] != "linear" or state["sizes"] != sizes:
        raise InputError("The scorer does not fit the descriptors.")
    return LinearScorer(
        sizes, numbers(state["weights"], "weights", classes, sum(sizes)), intercepts
    )
