"""A trained image classifier: all that a model file holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from edgewise.classification.recipes import Recipe
from edgewise.classification.scorers import Scorer, scorer_from_state
from edgewise.descriptors.describing import describe
from edgewise.evaluation.groups import digests_of, signature
from edgewise.evaluation.metrics import mean_class_accuracy
from edgewise.io import storage
from edgewise.io.files import StrPath
from edgewise.io.images import ImageLike


class Prediction(NamedTuple):
    number: int
    """The image's place among all the images."""
    probabilities: np.ndarray
    signature: np.ndarray | None
    """For finding near copies; None unless it was asked for."""


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    recipe: Recipe
    classes: list[Any]
    scorer: Scorer
    slope: float  # slope * scores + offsets are the classes' log-odds.
    offsets: np.ndarray
    class_sizes: np.ndarray
    digests: np.ndarray  # Of the training images.
    validation: str  # How images were held out, in words.
    confusion: np.ndarray  # Of the held-out images.
    seed: int

    @property
    def accuracy(self) -> float:
        """The mean per-class accuracy on held-out training images, from 0 to 1."""
        return mean_class_accuracy(self.confusion)

    def log_odds(self, images: Sequence[ImageLike], threads: int = 1) -> Iterator[np.ndarray]:
        """An (images, classes) array for one batch after another, in constant memory."""
        for batch in describe(self.recipe.descriptors, images, threads):
            yield self._log_odds(batch.rows, threads)

    def predictions(
        self,
        images: Sequence[ImageLike],
        threads: int = 1,
        skip: bool = False,
        signatures: bool = False,
    ) -> Iterator[Prediction]:
        """For one image after another, each decoded once. `skip` leaves out unreadable ones."""
        extra = signature if signatures else None
        for batch in describe(self.recipe.descriptors, images, threads, skip=skip, extra=extra):
            log_odds = self._log_odds(batch.rows, threads)
            odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
            odds /= odds.sum(axis=1, keepdims=True)
            yield from map(Prediction, batch.numbers, odds, batch.extras)

    def trained_on(self, signatures: np.ndarray) -> np.ndarray:
        """A mask of the images that are copies of a training image."""
        return np.isin(digests_of(signatures), self.digests)

    def _log_odds(self, rows: np.ndarray, threads: int) -> np.ndarray:
        return self.slope * self.scorer.scores(rows, threads) + self.offsets

    def to_state(self) -> storage.State:
        return vars(self) | {"recipe": self.recipe.to_state(), "scorer": self.scorer.to_state()}

    @classmethod
    def from_state(cls, state: storage.State) -> Self:
        recipe, scorer = Recipe.from_state(state["recipe"]), scorer_from_state(state["scorer"])
        fields: storage.State = state | {"recipe": recipe, "scorer": scorer}
        return cls(**fields)

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        storage.save(path, "classifier", self.to_state(), overwrite)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return storage.restore(path, "classifier", cls.from_state)
