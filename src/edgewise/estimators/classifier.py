"""From images to labels, in one estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from edgewise.classification.explanation import Evidence, explain
from edgewise.classification.model import Model
from edgewise.classification.recipes import preset
from edgewise.classification.training import train
from edgewise.descriptors.network import NetworkDescriptor
from edgewise.errors import InputError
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
from edgewise.io.images import ImageLike
from edgewise.runtime.threads import thread_count


class ImageClassifier(TakesImages, ClassifierMixin, BaseEstimator):
    """What `edgewise train` trains. X holds paths or arrays, of any sizes.

    Parameters
    ----------
    preset : {"strong", "paper", "fast"}, default "strong"
        The first adapts to the images. The others are HoC and HOG with the RBF chi-squared kernel.
    C : float, default 10
        The cost of a training error. Lower it if many labels are wrong.
    library : PartLibrary or path-like, optional
        Parts for the presets "paper" and "fast".
    network : path-like, optional
        An ONNX image encoder to fuse with the preset "strong". The fitted model holds it.
    n_jobs : int or None, default -1
        Threads; -1 is all cores. Results do not depend on it.
    random_state : int, RandomState or None, default 0
        Seeds the words that are learnt and the choice of held-out images.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    validation_accuracy_ : float
        The mean per-class accuracy on images held out during `fit`, from 0 to 1.
    validation_interval_ : tuple of two floats, or None
        Its 95% interval. None for a file of format version 1, as is `n_groups_`.
    n_groups_ : int or None
        How many groups of near copies or related images the training images form.

    Examples
    --------
    >>> noise = np.random.default_rng(0).integers(0, 100, (12, 32, 32), np.uint8)
    >>> noise[::2, ::4] += 150
    >>> classifier = ImageClassifier().fit(noise[:10], ["striped", "plain"] * 5)
    >>> classifier.predict(noise[10:]).tolist()
    ['striped', 'plain']
    >>> classifier.unfamiliar([noise[10], np.full((32, 32, 3), (255, 0, 0), np.uint8)]).tolist()
    [False, True]
    >>> classifier.explain(noise[10]).map.shape
    (28, 28)
    """

    def __init__(
        self,
        preset: str = "strong",
        *,
        C: float = 10.0,
        library: Library = None,
        network: StrPath | NetworkDescriptor | None = None,
        n_jobs: int | None = -1,
        random_state: RandomState = 0,
    ) -> None:
        self.preset = preset
        self.C = C
        self.library = library
        self.network = network
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Images, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train, and measure the result on images held out along the way.

        Parameters
        ----------
        X : iterable of paths or arrays, or one stacked array
        y : array-like of shape (images,)
            Each class needs two images or more.
        groups : array-like of shape (images,), optional
            Images with the same value, such as one patient's, are held out together. Near copies
            always are.

        Returns
        -------
        self
        """
        network = self.network
        if network is not None and not isinstance(network, NetworkDescriptor):
            network = NetworkDescriptor.load(network)
        recipe = replace(preset(self.preset, as_library(self.library), network), C=self.C)
        images, seed, threads = as_images(X), as_seed(self.random_state), thread_count(self.n_jobs)
        classes, labels = encode_labels(y, len(images), least=2)
        model = train(recipe, images, labels, classes.tolist(), seed, threads, groups)
        return self._adopt(model, classes)

    def predict(self, X: Images) -> np.ndarray:
        """Label images.

        Parameters
        ----------
        X : iterable of paths or arrays, or one stacked array

        Returns
        -------
        ndarray of shape (images,)
        """
        check_is_fitted(self)
        batches = self.model_.log_odds(as_images(X), thread_count(self.n_jobs))
        return self.classes_[[best for batch in batches for best in batch.argmax(axis=1)]]

    def predict_proba(self, X: Images) -> np.ndarray:
        """Each class's probability, calibrated on held-out images, under equal priors.

        Parameters
        ----------
        X : iterable of paths or arrays, or one stacked array

        Returns
        -------
        ndarray of shape (images, classes)
        """
        check_is_fitted(self)
        found = self.model_.predictions(as_images(X), thread_count(self.n_jobs))
        return np.fromiter((each.probabilities for each in found), (float, len(self.classes_)))

    def decision_function(self, X: Images) -> np.ndarray:
        """Each class's log-odds.

        Parameters
        ----------
        X : iterable of paths or arrays, or one stacked array

        Returns
        -------
        ndarray of shape (images, classes)
            For two classes, one value an image, positive for `classes_[1]`.
        """
        check_is_fitted(self)
        batches = self.model_.log_odds(as_images(X), thread_count(self.n_jobs))
        return as_decisions(np.vstack([np.empty((0, len(self.classes_))), *batches]))

    def unfamiliar(self, X: Images) -> np.ndarray:
        """Mark the images that are unlike those it was trained on. Their labels mean little.

        Parameters
        ----------
        X : iterable of paths or arrays, or one stacked array

        Returns
        -------
        ndarray of bool, shape (images,)
            True for at most about one in twenty new images of the training images' own sort.
        """
        check_is_fitted(self)
        if self.model_.familiarity is None:
            raise InputError("This model is too old to tell unfamiliar images. Train it again.")
        found = self.model_.predictions(as_images(X), thread_count(self.n_jobs))
        return np.fromiter((each.unfamiliar for each in found), bool)

    def explain(self, image: ImageLike, label: Any = None) -> Evidence:
        """Find where in one image the evidence for a class lies. It needs the preset "strong".

        Parameters
        ----------
        image : path-like or ndarray
        label : one of `classes_`, optional
            By default the predicted one.

        Returns
        -------
        Evidence
            Its `map` covers the image. `map.sum() + network + constant` is the class's log-odds.
        """
        check_is_fitted(self)
        classes = self.classes_.tolist()
        if label is not None and label not in classes:
            raise InputError(f"The model has no class {label!r}.")
        return explain(self.model_, image, None if label is None else classes.index(label))

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        """Write a model file, which the command line reads too.

        Parameters
        ----------
        path : str or path-like
        overwrite : bool, default False
            Replace a file that exists.
        """
        check_is_fitted(self)
        self.model_.save(path, overwrite)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a model file of this or an earlier release.

        Parameters
        ----------
        path : str or path-like

        Returns
        -------
        ImageClassifier
        """
        model = Model.load(path)
        recipe = model.recipe
        library = None if recipe.name == "strong" else recipe.library
        loaded = cls(
            recipe.name,
            C=recipe.C,
            library=library,
            network=recipe.network,
            random_state=model.seed,
        )
        return loaded._adopt(model, np.array(model.classes))

    def _adopt(self, model: Model, classes: np.ndarray) -> Self:
        self.model_, self.classes_, self.validation_accuracy_ = model, classes, model.accuracy
        self.validation_interval_, self.n_groups_ = model.interval, model.groups
        return self
