"""A trained image classifier: all that a model file holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from edgewise.classification.recipes import Recipe
from edgewise.classification.scorers import Scorer, scorer_from_state
from edgewise.descriptors.describing import describe_batches, identify
from edgewise.errors import InputError
from edgewise.evaluation.metrics import mean_class_accuracy
from edgewise.io import storage
from edgewise.io.files import StrPath
from edgewise.io.images import ImageLike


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
        for rows in describe_batches(self.recipe.descriptors, images, threads):
            yield self.slope * self.scorer.scores(rows, threads) + self.offsets

    def probabilities(self, images: Sequence[ImageLike], threads: int = 1) -> Iterator[np.ndarray]:
        """For one image after another, the probability of each class."""
        for batch in self.log_odds(images, threads):
            odds = np.exp(batch - batch.max(axis=1, keepdims=True))
            yield from odds / odds.sum(axis=1, keepdims=True)

    def trained_on(self, images: Sequence[ImageLike], threads: int = 1) -> np.ndarray:
        """A mask of the images that have the same pixels as a training image."""
        return np.isin(identify(self.recipe.descriptors, images, threads)["digest"], self.digests)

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
        state = storage.load(path, "classifier")
        try:
            return cls.from_state(state)
        except (KeyError, TypeError) as error:
            raise InputError(
                f"{path} has settings that this edgewise does not know ({error}). Try upgrading."
            ) from error
