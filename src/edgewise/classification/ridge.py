"""Kernel ridge regression on class indicators, where leaving a group out has a closed form."""

from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_void_p

import numpy as np
from numba.extending import get_cython_function_address

from edgewise.runtime.threads import blocks

# SciPy's Python wrappers hold the GIL. These take a triangle, order, matrix, stride and status.
_ROUTINE = CFUNCTYPE(None, c_char_p, POINTER(c_int), c_void_p, POINTER(c_int), POINTER(c_int))
_FACTORISE, _INVERT = (
    _ROUTINE(get_cython_function_address("scipy.linalg.cython_lapack", name))
    for name in ("dpotrf", "dpotri")
)


def ridge_for(C: float) -> float:
    """What is added to a kernel whose diagonal averages 1. The least of it covers rounding."""
    return 0.1 / C + 0.001


def inverse_of(gram: np.ndarray, ridge: float | np.ndarray) -> np.ndarray:
    """Of the regularised kernel, with a constant feature for the intercept."""
    system, order, status = np.add(gram, 1, dtype=float, order="C"), c_int(len(gram)), c_int()
    system.flat[:: len(gram) + 1] += ridge
    for routine in _FACTORISE, _INVERT:
        routine(b"L", order, system.ctypes.data, order, status)
        if status.value:
            raise np.linalg.LinAlgError("The kernel is not positive definite.")
    inverse = system.astype(np.float32)  # LAPACK's lower triangle is our upper one.
    for rows in blocks(len(inverse), 64):
        inverse[rows.stop :, rows] = inverse[rows, rows.stop :].T
        inverse[rows, rows] = np.triu(inverse[rows, rows]) + np.triu(inverse[rows, rows], 1).T
    return inverse


class Targets:
    """Class indicators less the classes' shares, for some images of a training set."""

    def __init__(
        self, labels: np.ndarray, groups: np.ndarray, class_sizes: np.ndarray, original: np.ndarray
    ) -> None:
        """`class_sizes` counts all the set's images. Rows that are not `original` are views."""
        self.labels, self.groups = labels, np.unique(groups, return_inverse=True)[1]
        indicators = np.eye(len(class_sizes), dtype=np.float32)[labels]
        self.values = indicators - (class_sizes / class_sizes.sum()).astype(np.float32)
        sizes, order = np.bincount(self.groups), np.argsort(self.groups, kind="stable")
        self._members = [order[sizes[self.groups[order]] == n].reshape(-1, n) for n in set(sizes)]
        left = np.tile(class_sizes.astype(np.float32), (len(sizes), 1))
        np.subtract.at(left, (self.groups, labels), original)
        self.testable = original & (left[self.groups, labels] > 0)
        """Whether it is an image whose class has something to train on without its group."""
        # Without a group its class is rarer. Left in, that would put random labels below chance.
        self._centred = indicators - (left / left.sum(axis=1, keepdims=True).clip(1))[self.groups]

    def within_groups(self, inverse: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Solve each group's own block of `inverse` for its rows of `values`."""
        solved = np.empty_like(values)
        for members in self._members:
            own = inverse[members[:, :, np.newaxis], members[:, np.newaxis]]
            solved[members] = np.linalg.inv(own) @ values[members]
        return solved

    def held_out_scores(self, inverse: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        """Each image's scores from the fit that has not seen its group."""
        return self._centred - self.within_groups(inverse, coefficients)
