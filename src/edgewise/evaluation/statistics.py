"""Intervals and tests over repeated random splits, which overlap and so are not independent."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float
    p_value: float
    """Two-sided, against a mean of zero."""


def corrected_estimate(values: ArrayLike, test_to_train: float) -> Estimate:
    """The mean and its 95% interval by the corrected resampled t-test (Nadeau and Bengio 2003).

    The variance of the mean of J splits is taken as (1/J + n_test/n_train) s^2, not s^2 / J.
    Pass each split's difference between two methods to make the test a paired one.
    """
    values = np.asarray(values, float)
    mean, count = float(values.mean()), len(values)
    if count < 2:
        return Estimate(mean, np.nan, np.nan, np.nan)
    error = float(np.sqrt((1 / count + test_to_train) * values.var(ddof=1)))
    if error == 0:
        return Estimate(mean, mean, mean, float(mean == 0))
    margin = float(stdtrit(count - 1, 0.975)) * error
    p_value = 2 * float(stdtr(count - 1, -abs(mean) / error))
    return Estimate(mean, mean - margin, mean + margin, p_value)
