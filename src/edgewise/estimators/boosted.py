"""Boosted rectangle features for patches of one size."""

from dataclasses import asdict, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from edgewise.boosting.ensemble import Ensemble
from edgewise.boosting.model import PatchModel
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
from edgewise.io.batches import check_images
from edgewise.io.files import StrPath
from edgewise.io.images import as_image
from edgewise.io.intensity import BY_BIT_DEPTH, IntensityScale, learn_scale
from edgewise.runtime.threads import thread_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class BoostedClassifier(TakesImages, ClassifierMixin, BaseEstimator):
    """AdaBoost over pairs of rectangles (COF) or Haar features. The defaults are the paper's.

    X is an array (count, height, width), or images or paths of one size. Past two classes, each
    is boosted against the rest. `BoostedClassifier.extended()` has the strongest settings.

    Parameters
    ----------
    features : str, default "cof"
        "cof", "haar", or "local", which is COF with small rectangles only. "sums", "differences"
        and "haar_gradients" are ablations of COF.
    rounds : int, default 200
        How many stumps or trees.
    candidates : int, default 10000
        Random features tried for each stump, or each level of a tree.
    orientations : int, default 2
        Gradient channels: the paper's B.
    gradient : {"absolute", "printed"}, default "absolute"
        "printed" is the paper's Eq. 5 as it stands, which keeps the gradient's sign.
    rectangles : int, default 2
        Rectangles in a feature: the paper's R.
    cell : int, default 1
        Rectangles lie on a grid of this many pixels.
    normalise : bool, default False
        Take out each patch's brightness and contrast.
    learner : {"stump", "tree"}, default "stump"
        The exact best stump, or a tree with a confidence in each leaf.
    depth : int, default 1
        Of a tree.
    shrinkage : float, default 1.0
        Scales each round's vote.
    copies : int, default 0
        Jittered copies of each training patch. They are also mirrored, turned over or inverted,
        where the training patches show that this keeps their label.
    n_jobs : int or None, default -1
        Threads; -1 is all cores. Results do not depend on it.
    random_state : int, RandomState or None, default 0
        Seeds the candidates and the copies.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    ensembles_ : list of Ensemble
        One for `classes_[1]` if there are two classes, otherwise one for each.
    mean_patch_ : ndarray of shape (height, width)
        The mean of the first ensemble's positive patches.

    Examples
    --------
    >>> patches = np.random.default_rng(0).integers(0, 100, (80, 12, 12), np.uint8)
    >>> patches[::2, 4:8] += 100
    >>> labels = ["bar", "plain"] * 40
    >>> model = BoostedClassifier(rounds=10, candidates=200).fit(patches[:60], labels[:60])
    >>> model.predict(patches[60:62]).tolist()
    ['bar', 'plain']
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
        """The strongest settings: normalised patches, 8 orientations, shallow trees and copies.

        Parameters
        ----------
        **changes
            Parameters to set otherwise.

        Returns
        -------
        BoostedClassifier
            Not yet fitted.

        Examples
        --------
        >>> model = BoostedClassifier.extended(rounds=500)
        >>> model.learner, model.rounds
        ('tree', 500)
        """
        return cls(**asdict(EXTENDED) | changes)

    def fit(self, X: Images, y: ArrayLike) -> Self:
        """Boost, and learn an intensity scale if the patches are deeper than 8 bits.

        Parameters
        ----------
        X : ndarray of shape (count, height, width), or iterable of paths or images of one size
        y : array-like of shape (count,)

        Returns
        -------
        BoostedClassifier
            Itself.

        Examples
        --------
        >>> kelvin = np.random.default_rng(0).normal(293, 0.1, (20, 8, 8))
        >>> kelvin[10:] += 1
        >>> model = BoostedClassifier(candidates=100).fit(kelvin, ["cool"] * 10 + ["warm"] * 10)
        >>> model.predict([np.full((8, 8), 294.0)]).tolist()
        ['warm']
        """
        settings = Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})
        images, seed, threads = as_images(X), as_seed(self.random_state), thread_count(self.n_jobs)
        # Patches are often nearly flat, so one must never be stretched by its own content.
        scale = learn_scale(images, threads) or BY_BIT_DEPTH
        patches = _patches(images, scale)
        classes, labels = encode_labels(y, len(patches))
        model = PatchModel.fit(patches, labels, classes.tolist(), settings, seed, threads, scale)
        self.model_, self.classes_ = model, classes
        return self

    @property
    def ensembles_(self) -> list[Ensemble]:
        return self.model_.ensembles

    @property
    def mean_patch_(self) -> np.ndarray:
        return self.model_.mean_patch

    def decision_function(self, X: Images, rounds: int | None = None) -> np.ndarray:
        """The sum of the rounds' votes for each patch.

        Parameters
        ----------
        X : ndarray of shape (count, height, width), or iterable of paths or images of that size
        rounds : int, optional
            Count only this many first rounds.

        Returns
        -------
        ndarray of shape (count,) or (count, classes)
            With two classes, above 0 for `classes_[1]`.

        Examples
        --------
        >>> patches = np.repeat(np.uint8([10, 20, 200, 210]), 64).reshape(4, 8, 8)
        >>> model = BoostedClassifier(candidates=100).fit(patches, [0, 0, 1, 1])
        >>> (model.decision_function(patches) > 0).tolist()
        [False, False, True, True]
        """
        check_is_fitted(self)
        patches = _patches(as_images(X), self.model_.scale)
        return self.model_.score(patches, rounds, thread_count(self.n_jobs))

    def predict(self, X: Images) -> np.ndarray:
        """The most likely class of each patch.

        Parameters
        ----------
        X : ndarray of shape (count, height, width), or iterable of paths or images of that size

        Returns
        -------
        ndarray of shape (count,)

        Examples
        --------
        >>> patches = np.repeat(np.uint8([10, 20, 200, 210]), 64).reshape(4, 8, 8)
        >>> BoostedClassifier(candidates=100).fit(patches, list("aabb")).predict(patches).tolist()
        ['a', 'a', 'b', 'b']
        """
        scores = self.decision_function(X)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]

    def draw(self) -> "Figure":
        """Draw the first features chosen, over the mean patch of the first class boosted.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> patches = np.repeat(np.uint8([10, 20, 200, 210]), 64).reshape(4, 8, 8)
        >>> figure = BoostedClassifier(candidates=100).fit(patches, [0, 0, 1, 1]).draw()
        >>> type(figure).__name__
        'Figure'
        """
        from edgewise.figures.boosting import features_figure

        check_is_fitted(self)
        return features_figure(self.ensembles_[0], self.mean_patch_)

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        """Write the fitted model to one file.

        Parameters
        ----------
        path : str or path-like
        overwrite : bool, default False
            Replace a file that is already there.

        Examples
        --------
        >>> import tempfile
        >>> patches = np.repeat(np.uint8([10, 20, 200, 210]), 64).reshape(4, 8, 8)
        >>> model = BoostedClassifier(candidates=100).fit(patches, [0, 0, 1, 1])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     model.save(f"{folder}/patches.edgewise")
        """
        check_is_fitted(self)
        seed = self.random_state if isinstance(self.random_state, int) else None
        replace(self.model_, seed=seed).save(path, overwrite)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Open a model that `save` or the workflow wrote.

        Parameters
        ----------
        path : str or path-like

        Returns
        -------
        BoostedClassifier

        Raises
        ------
        InputError
            If the file is damaged, or holds another kind of model.

        Examples
        --------
        >>> import tempfile
        >>> patches = np.repeat(np.uint8([10, 20, 200, 210]), 64).reshape(4, 8, 8)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = f"{folder}/patches.edgewise"
        ...     BoostedClassifier(candidates=100).fit(patches, list("aabb")).save(path)
        ...     BoostedClassifier.load(path).classes_.tolist()
        ['a', 'b']
        """
        model = PatchModel.load(path)
        loaded = cls(**asdict(model.ensembles[0].settings), random_state=model.seed)
        loaded.model_, loaded.classes_ = model, np.array(model.classes)
        return loaded


def _patches(images: Any, scale: IntensityScale) -> np.ndarray:
    stacked = isinstance(images, np.ndarray) and images.ndim == 3
    if stacked and images.dtype == np.uint8 and scale.expects_8_bit:
        return np.ascontiguousarray(images)
    try:
        patches = [as_image(image, scale=scale, number=n) for n, image in enumerate(images)]
    except InputError:
        check_images(images)  # Names all that cannot be read, not just the first.
        raise
    if not patches:
        raise InputError("There are no patches.")
    for number, patch in enumerate(patches):
        if patch.shape != patches[0].shape:
            raise InputError(
                f"Patches must have one size, but the first has shape {patches[0].shape} and "
                f"number {number} has {patch.shape}."
            )
    return np.stack(patches)
