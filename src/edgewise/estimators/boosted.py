"""Boosted rectangle features for patches of one size."""

from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from edgewise.boosting.adaboost import train
from edgewise.boosting.ensemble import Ensemble
from edgewise.boosting.settings import EXTENDED, Settings
from edgewise.errors import InputError
from edgewise.estimators.inputs import (
    Images,
    RandomState,
    TakesImages,
    as_images,
    as_seed,
    encode_labels,
)
from edgewise.io import storage
from edgewise.io.files import StrPath
from edgewise.io.images import all_faults_named, as_image
from edgewise.runtime.threads import thread_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class BoostedClassifier(TakesImages, ClassifierMixin, BaseEstimator):
    """AdaBoost over pairs of rectangles (COF) or Haar features. The defaults are the paper's.

    X is an array (count, height, width), or images or paths of one size. Past two classes, each
    is boosted against the rest. `BoostedClassifier.extended()` has the strongest settings.

    Parameters
    ----------
    features : "cof", "haar", or "local", which is COF with small rectangles only.
    rounds : how many stumps or trees.
    candidates : random features tried for each stump, or each level of a tree.
    orientations, rectangles : the paper's B and R.
    gradient : "absolute", or "printed" for the paper's Eq. 5 as it stands.
    cell : rectangles lie on a grid of this many pixels.
    normalise : take out each patch's brightness and contrast.
    learner, depth : "stump", or a confidence-rated "tree" of this depth.
    shrinkage : scales each round's vote.
    copies : mirrored and jittered copies of each training patch.
    n_jobs : threads; -1 is all cores. Results do not depend on it.
    random_state : seeds the candidates.
    """

    def __init__(
        self,
        features: str = "cof",
        rounds: int = 200,
        candidates: int = 10_000,
        *,
        orientations: int = 2,
        gradient: str = "absolute",
        rectangles: int = 2,
        cell: int = 1,
        normalise: bool = False,
        learner: str = "stump",
        depth: int = 1,
        shrinkage: float = 1.0,
        copies: int = 0,
        n_jobs: int | None = -1,
        random_state: RandomState = 0,
    ) -> None:
        self.features = features
        self.rounds = rounds
        self.candidates = candidates
        self.orientations = orientations
        self.gradient = gradient
        self.rectangles = rectangles
        self.cell = cell
        self.normalise = normalise
        self.learner = learner
        self.depth = depth
        self.shrinkage = shrinkage
        self.copies = copies
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def extended(cls, **changes: Any) -> Self:
        """Normalised patches, more orientations, shallow trees and augmented copies."""
        return cls(**asdict(EXTENDED) | changes)

    def fit(self, X: Images, y: ArrayLike) -> Self:
        settings = Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})
        patches, seed, threads = _patches(X), as_seed(self.random_state), thread_count(self.n_jobs)
        classes, labels = encode_labels(y, len(patches))
        # In one order, however they were listed: augmenting and sampling draw by position.
        pixels = patches.reshape(len(patches), -1).view(f"V{patches[0].size}").ravel()
        order = np.argsort(pixels)
        order = order[np.argsort(labels[order], kind="stable")]
        patches, labels = patches[order], labels[order]
        targets = [1] if len(classes) == 2 else range(len(classes))
        self.ensembles_ = [train(patches, labels == t, settings, seed, threads) for t in targets]
        self.mean_patch_ = patches[labels == targets[0]].mean(axis=0)
        self.classes_ = classes
        return self

    def decision_function(self, X: Images, rounds: int | None = None) -> np.ndarray:
        """The first `rounds` rounds' votes: above 0 for `classes_[1]`, or a column a class."""
        check_is_fitted(self)
        patches, threads = _patches(X), thread_count(self.n_jobs)
        scores = [ensemble.score(patches, rounds, threads) for ensemble in self.ensembles_]
        return scores[0] if len(scores) == 1 else np.stack(scores, axis=1)

    def predict(self, X: Images) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]

    def draw(self) -> "Figure":
        """The first features chosen, over the mean patch of the first class that was boosted."""
        from edgewise.figures.boosting import features_figure

        check_is_fitted(self)
        return features_figure(self.ensembles_[0], self.mean_patch_)

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        check_is_fitted(self)
        state = {
            "classes": self.classes_.tolist(),
            "ensembles": [ensemble.to_state() for ensemble in self.ensembles_],
            "mean_patch": self.mean_patch_,
            "seed": self.random_state if isinstance(self.random_state, int) else None,
        }
        storage.save(path, "patch classifier", state, overwrite)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        state = storage.load(path, "patch classifier")
        ensembles = [Ensemble.from_state(ensemble) for ensemble in state["ensembles"]]
        loaded = cls(**asdict(ensembles[0].settings), random_state=state["seed"])
        loaded.ensembles_, loaded.mean_patch_ = ensembles, state["mean_patch"]
        loaded.classes_ = np.array(state["classes"])
        return loaded


def _patches(X: Images) -> np.ndarray:
    images = as_images(X)
    if isinstance(images, np.ndarray) and images.ndim == 3 and images.dtype == np.uint8:
        return np.ascontiguousarray(images)
    with all_faults_named(images):
        patches = [as_image(image) for image in images]
    if not patches:
        raise InputError("There are no patches.")
    for number, patch in enumerate(patches):
        if patch.shape != patches[0].shape:
            raise InputError(
                f"Patches must have one size, but the first has shape {patches[0].shape} and "
                f"number {number} has {patch.shape}."
            )
    return np.stack(patches)
