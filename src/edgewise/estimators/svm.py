"""The paper's classifier, for any table of descriptors."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from edgewise.classification.exact import KernelMatrix, row_limit
from edgewise.descriptors.describing import batch_rows
from edgewise.errors import InputError
from edgewise.estimators.inputs import RandomState, as_decisions, as_seed, encode_labels
from edgewise.runtime.threads import blocks, thread_count
from edgewise.svm.blocks import block_sizes_of
from edgewise.svm.gram import KERNELS
from edgewise.svm.one_vs_rest import check_cost


class OneVsRestSVM(ClassifierMixin, BaseEstimator):
    """One LIBSVM machine for each class, on one shared kernel matrix.

    Rows are normalised first: to a sum of 1 for "rbf-chi2", to a length of 1 for "linear".

    Parameters
    ----------
    kernel : {"rbf-chi2", "linear"}, default "rbf-chi2"
        The first needs values of 0 or more.
    C : float, default 10
        The cost of a margin error.
    block_sizes : sequence of int, optional
        The widths of descriptors that lie side by side in X. Each is normalised by itself and
        counts equally. By default, histograms that sum to 1, as HoC does, are found at X's ends.
    balanced : bool, default True
        Give every class the same total weight, and not every row.
    max_exact : int, optional
        With more rows than this, an explicit feature map and a linear solver replace the kernel
        matrix, and C is not used. By default 10,000, or as many as fit in 4 GB.
    n_jobs : int, default -1
        Threads; -1 is all cores.
    random_state : int, RandomState or None, default 0
        Seeds the linear solver.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    block_sizes_ : list of int
        The widths that were used.

    Examples
    --------
    >>> svm = OneVsRestSVM().fit([[9, 1], [8, 2], [1, 9], [2, 8]], ["a", "a", "b", "b"])
    >>> svm.predict([[7, 3]]).tolist()
    ['a']
    """

    def __init__(
        self,
        kernel: str = "rbf-chi2",
        *,
        C: float = 10.0,
        block_sizes: Sequence[int] | None = None,
        balanced: bool = True,
        max_exact: int | None = None,
        n_jobs: int | None = -1,
        random_state: RandomState = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.block_sizes = block_sizes
        self.balanced = balanced
        self.max_exact = max_exact
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train the machines.

        Parameters
        ----------
        X : array-like, shape (samples, values)
        y : array-like, shape (samples,)

        Returns
        -------
        self
        """
        table, y = validate_data(self, X, y, dtype=np.float32)
        sizes = self.block_sizes_ = self._checked_sizes(table)
        self._check_signs(table)
        self.classes_, labels = encode_labels(y, len(table))
        threads, balanced = thread_count(self.n_jobs), self.balanced
        everything = np.arange(len(table))

        def rows(chosen: np.ndarray) -> Iterator[np.ndarray]:
            return (table[chosen[part]] for part in blocks(len(chosen), batch_rows(sum(sizes))))

        if len(table) <= (row_limit(sizes) if self.max_exact is None else self.max_exact):
            matrix = KernelMatrix(rows(everything), len(table), sizes, self.kernel, threads)
            self.scorer_ = matrix.fit(labels, self.C, balanced)
        else:
            from edgewise.classification.large import fit_large

            random = np.random.default_rng(as_seed(self.random_state))
            nothing = np.zeros(len(table), bool)
            self.scorer_, _ = fit_large(
                rows, labels, nothing, sizes, self.kernel, random, threads, balanced
            )
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Each machine's value.

        Parameters
        ----------
        X : array-like, shape (samples, values)

        Returns
        -------
        ndarray, shape (samples, classes)
            For two classes (samples,), positive for ``classes_[1]``.
        """
        scores = self._scores(X)
        return as_decisions(scores) / 2 if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class whose machine gives the largest value.

        Parameters
        ----------
        X : array-like, shape (samples, values)

        Returns
        -------
        ndarray, shape (samples,)
        """
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def _scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        table = validate_data(self, X, dtype=np.float32, reset=False)
        self._check_signs(table)
        parts, threads = blocks(len(table), batch_rows(table.shape[1])), thread_count(self.n_jobs)
        return np.vstack([self.scorer_.scores(table[part], threads) for part in parts])

    def _check_signs(self, table: np.ndarray) -> None:
        if self.kernel == "rbf-chi2":
            check_non_negative(table, 'OneVsRestSVM, whose kernel "rbf-chi2" needs histograms')

    def _checked_sizes(self, table: np.ndarray) -> list[int]:
        check_cost(self.C)
        if self.kernel not in KERNELS:
            raise InputError(f"kernel must be {' or '.join(KERNELS)}, not {self.kernel!r}.")
        width = table.shape[1]
        sizes = block_sizes_of(table) if self.block_sizes is None else list(self.block_sizes)
        if sum(sizes) != width or min(sizes) < 1:
            raise InputError(
                f"block_sizes {sizes} must be positive and add up to X's {width} columns."
            )
        return sizes

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.kernel == "rbf-chi2"
        tags.classifier_tags.poor_score = True  # Normalising rows folds points in a plane together.
        return tags
