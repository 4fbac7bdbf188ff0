"""From images to labels, in one estimator."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from edgewise.classification.model import Model
from edgewise.classification.recipes import preset
from edgewise.classification.training import train
from edgewise.estimators.inputs import (
    Images,
    Library,
    RandomState,
    TakesImages,
    as_decisions,
    as_images,
    as_library,
    as_seed,
    encode_labels,
)
from edgewise.io.files import StrPath
from edgewise.runtime.threads import thread_count


class ImageClassifier(TakesImages, ClassifierMixin, BaseEstimator):
    """What `edgewise train` trains. X holds paths or arrays, of any sizes.

    Parameters
    ----------
    preset : "strong"; "paper", which is HoC and HOG with the RBF chi-squared kernel; or "fast".
    C : the cost of a margin error.
    library : a PartLibrary or its file, for the presets "paper" and "fast".
    n_jobs : threads; -1 is all cores. Results do not depend on it.
    random_state : seeds the choice of held-out images.

    Attributes
    ----------
    classes_ : the labels, sorted.
    validation_accuracy_ : the mean per-class accuracy on images held out during `fit`, 0 to 1.
    """

    def __init__(
        self,
        preset: str = "strong",
        *,
        C: float = 10.0,
        library: Library = None,
        n_jobs: int | None = -1,
        random_state: RandomState = 0,
    ) -> None:
        self.preset = preset
        self.C = C
        self.library = library
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Images, y: ArrayLike) -> Self:
        recipe = replace(preset(self.preset, as_library(self.library)), C=self.C)
        images, seed, threads = as_images(X), as_seed(self.random_state), thread_count(self.n_jobs)
        classes, labels = encode_labels(y, len(images), least=2)
        return self._adopt(train(recipe, images, labels, classes.tolist(), seed, threads), classes)

    def predict(self, X: Images) -> np.ndarray:
        check_is_fitted(self)
        batches = self.model_.log_odds(as_images(X), thread_count(self.n_jobs))
        return self.classes_[[best for batch in batches for best in batch.argmax(axis=1)]]

    def predict_proba(self, X: Images) -> np.ndarray:
        """Each class's probability, calibrated on held-out images, under equal priors."""
        check_is_fitted(self)
        found = self.model_.predictions(as_images(X), thread_count(self.n_jobs))
        return np.fromiter((each.probabilities for each in found), (float, len(self.classes_)))

    def decision_function(self, X: Images) -> np.ndarray:
        """Each class's log-odds; for two classes one value, positive for `classes_[1]`."""
        check_is_fitted(self)
        batches = self.model_.log_odds(as_images(X), thread_count(self.n_jobs))
        return as_decisions(np.vstack([np.empty((0, len(self.classes_))), *batches]))

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        """Write a model file, which the command line reads too."""
        check_is_fitted(self)
        self.model_.save(path, overwrite)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        model = Model.load(path)
        recipe = model.recipe
        library = None if recipe.name == "strong" else recipe.library
        loaded = cls(recipe.name, C=recipe.C, library=library, random_state=model.seed)
        return loaded._adopt(model, np.array(model.classes))

    def _adopt(self, model: Model, classes: np.ndarray) -> Self:
        self.model_, self.classes_, self.validation_accuracy_ = model, classes, model.accuracy
        return self
