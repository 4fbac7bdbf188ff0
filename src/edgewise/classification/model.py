"""A trained image classifier: all that a model file holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from edgewise.classification.familiarity import Familiarity, summaries
from edgewise.classification.fitted import Share
from edgewise.classification.recipes import Recipe
from edgewise.classification.scorers import RidgeScorer, Scorer, scorer_from_state
from edgewise.descriptors.describing import describe
from edgewise.errors import InputError
from edgewise.evaluation.metrics import mean_class_accuracy
from edgewise.evaluation.signatures import signature
from edgewise.evaluation.sketches import SKETCH_SIZE, near_copies
from edgewise.io import storage
from edgewise.io.files import StrPath
from edgewise.io.images import ImageLike
from edgewise.io.intensity import IntensityScale
from edgewise.io.storage import checked_array


class Prediction(NamedTuple):
    number: int
    """The image's place among all the images."""
    probabilities: np.ndarray
    unfamiliar: bool | None
    """Whether it is unlike every training image; None if the model is too old to tell."""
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
    scale: IntensityScale | None
    sketches: np.ndarray  # Of the training images, for finding near copies of them.
    familiarity: Familiarity | None  # None in a model of format version 1, as are the next two.
    groups: int | None  # How many the training images form.
    interval: tuple[float, float] | None  # Holds the true accuracy 95 times in 100.
    shares: list[Share]  # Empty but for the strong preset,
    views: list[str]  # as is this: the altered views that it was trained on.
    validation: str  # How images were held out, in words.
    confusion: np.ndarray  # Of the held-out images.
    seed: int

    @property
    def accuracy(self) -> float:
        """The mean per-class accuracy on held-out training images, from 0 to 1."""
        return mean_class_accuracy(self.confusion)

    def log_odds(self, images: Sequence[ImageLike], threads: int = 1) -> Iterator[np.ndarray]:
        """An (images, classes) array for one batch after another, in constant memory."""
        for batch in describe(self.recipe.descriptors, images, threads, scale=self.scale):
            yield self.slope * self.scorer.scores(batch.rows, threads) + self.offsets

    def predictions(
        self,
        images: Sequence[ImageLike],
        threads: int = 1,
        skip: bool = False,
        signatures: bool = False,
    ) -> Iterator[Prediction]:
        """For one image after another, each decoded once. `skip` leaves out unreadable ones."""
        descriptors, extra = self.recipe.descriptors, signature if signatures else None
        for batch in describe(
            descriptors, images, threads, scale=self.scale, skip=skip, extra=extra
        ):
            scores = self.scorer.scores(batch.rows, threads)
            log_odds = self.slope * scores + self.offsets
            odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
            odds /= odds.sum(axis=1, keepdims=True)
            unfamiliar = [None] * len(odds)
            if self.familiarity:
                new = summaries(self.recipe, batch.rows)
                unfamiliar = self.familiarity.unfamiliar(new, scores.max(axis=1)).tolist()
            yield from map(Prediction, batch.numbers, odds, unfamiliar, batch.extras)

    def trained_on(self, signatures: np.ndarray, threads: int = 1) -> np.ndarray:
        """A mask of the images that are copies, or near copies, of a training image."""
        return near_copies(signatures, self.sketches, threads)

    def to_state(self) -> storage.State:
        parts = {key: getattr(self, key) for key in ("recipe", "scorer", "scale", "familiarity")}
        return vars(self) | {key: part and part.to_state() for key, part in parts.items()}

    @classmethod
    def from_state(cls, state: storage.State) -> Self:
        recipe, classes = Recipe.from_state(state["recipe"]), state["classes"]
        count, scale, familiarity = len(classes), state["scale"], state["familiarity"]
        named = isinstance(classes, list) and all(isinstance(c, str | int | float) for c in classes)
        if not (named and len(set(classes)) == count >= 2):
            raise InputError("The classes must be two or more different names.")
        scorer = scorer_from_state(state["scorer"], recipe.sizes, count)
        others = [d for d in recipe.descriptors[1:] if d is not recipe.network]
        if isinstance(scorer, RidgeScorer) != bool(recipe.adaptive) or (recipe.adaptive and others):
            raise InputError("The scorer does not fit the descriptors.")
        if familiarity is not None:
            width = summaries(recipe, np.zeros((1, sum(recipe.sizes)), np.float32)).shape[1]
            familiarity = Familiarity.from_state(familiarity, width)
        slope, interval, counts = np.array(state["slope"], float), state["interval"], (0, 2**31)
        if interval is not None:
            interval = tuple(checked_array(np.array(interval), "the interval", (2,), "f", (0, 1)))
        return cls(
            recipe=recipe,
            classes=classes,
            scorer=scorer,
            slope=float(checked_array(slope, "the slope", (), "f", (1e-3, 1e3))),
            offsets=checked_array(state["offsets"], "offsets", (count,), "f", (-1e3, 1e3)),
            class_sizes=checked_array(state["class_sizes"], "class sizes", (count,), "iu", counts),
            scale=None if scale is None else IntensityScale.from_state(scale),
            sketches=checked_array(
                state["sketches"], "sketches", (None, SKETCH_SIZE), "u", (0, 255)
            ),
            familiarity=familiarity,
            groups=None if state["groups"] is None else int(state["groups"]),
            interval=interval,
            shares=[Share(str(a), str(b), bool(c), float(d)) for a, b, c, d in state["shares"]],
            views=[str(view) for view in state["views"]],
            validation=str(state["validation"]),
            confusion=checked_array(state["confusion"], "confusion", (count, count), "iu", counts),
            seed=int(state["seed"]),
        )

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        storage.save(path, "classifier", self.to_state(), overwrite)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return storage.restore(path, "classifier", cls.from_state)
