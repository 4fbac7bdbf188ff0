"""Tell whether an image is like the training images at all, whatever its class.

An image is strange if no mix of the training images' summaries explains its own, and if no class
scores well. The first is the variance of a Gaussian process with a linear kernel.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from edgewise.classification.recipes import Recipe
from edgewise.classification.scorers import unit_blocks
from edgewise.io.storage import State, checked_array
from edgewise.runtime.threads import one_blas_thread

MAX_REFERENCES = 400
FALSE_ALARMS = 0.05  # The most that the threshold allows, among new images of the same sort.
_LEAST_SPREAD = 0.002  # About half a grey level.
_RIDGE = 0.1
_FREE_MEAN = 10.0  # A constant feature, so large that the mean costs nothing to explain.


def summaries(recipe: Recipe, rows: np.ndarray) -> np.ndarray:
    """What sort of image each row describes."""
    if recipe.adaptive:
        return recipe.adaptive.summaries(rows[:, recipe.adaptive.summary])
    return np.sqrt(np.abs(np.hstack(unit_blocks(rows, recipe.sizes, "rbf-chi2"))))


@dataclass(frozen=True, eq=False)
class Familiarity:
    mean: np.ndarray
    spread: np.ndarray
    references: np.ndarray  # float16 standardised summaries of some training images
    threshold: float

    @classmethod
    def learn(cls, known: np.ndarray, tops: np.ndarray, groups: np.ndarray, recipe: Recipe) -> Self:
        """From some training images' summaries, and their best scores when they were held out.

        The threshold comes from how strange each is to the other groups' images.
        """
        mean, spread = known.mean(axis=0), known.std(axis=0) + _LEAST_SPREAD
        if not recipe.adaptive:  # Histograms share one unit, and have bins that are mostly empty.
            spread[:] = np.sqrt(np.square(spread).mean())
        references = ((known - mean) / spread).astype(np.float16)
        inverse = cls(mean, spread, references, 0)._inverse
        members, own = (
            [np.flatnonzero(groups == n) for n in np.unique(groups)],
            np.empty(len(known)),
        )
        for group in members:
            own[group] = np.linalg.inv(inverse[np.ix_(group, group)]).diagonal()
        # A new image ranks among n others at random. Too few for that need a margin instead.
        rank = (1 - FALSE_ALARMS) * (1 + 1 / len(members))
        margin = max(1, 1 / (FALSE_ALARMS * len(members)))
        threshold = np.log(margin) + np.quantile(
            np.log(own) - tops, min(rank, 1), method="inverted_cdf"
        )
        return cls(mean, spread, references, float(threshold))

    def unfamiliar(self, new: np.ndarray, tops: np.ndarray) -> np.ndarray:
        """From images' summaries and their best scores."""
        return np.log(self.distances(new)) - tops > self.threshold

    def distances(self, new: np.ndarray) -> np.ndarray:
        rows = (new - self.mean) / self.spread / len(self.mean) ** 0.5
        with one_blas_thread():
            kernel = rows @ self._rows.T + _FREE_MEAN
            explained = ((kernel @ self._inverse) * kernel).sum(axis=1)
        return np.square(rows).sum(axis=1) + _FREE_MEAN + _RIDGE - explained

    @cached_property
    def _rows(self) -> np.ndarray:
        return self.references.astype(float) / len(self.mean) ** 0.5

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.inv(
            self._rows @ self._rows.T + _FREE_MEAN + _RIDGE * np.eye(len(self._rows))
        )

    def to_state(self) -> State:
        return {key: getattr(self, key) for key in ("mean", "spread", "references", "threshold")}

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        threshold = np.array(state["threshold"], float)
        return cls(
            checked_array(state["mean"], "means", (width,), "f", (-1e3, 1e3)),
            checked_array(state["spread"], "spreads", (width,), "f", (_LEAST_SPREAD / 2, 1e3)),
            checked_array(state["references"], "references", (None, width), "f", (-1e3, 1e3)),
            float(checked_array(threshold, "the threshold", ())),
        )
