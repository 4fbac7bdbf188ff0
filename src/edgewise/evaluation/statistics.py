"""Intervals and tests over repeated random splits of one data set."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit, stdtr, stdtrit


class Estimate(NamedTuple):
    """A mean and its 95% interval, which is NaN for a single split."""

    mean: float
    low: float
    high: float
    p_value: float
    """Two-sided, against a mean of zero."""


def split_estimate(values: ArrayLike, added_variance: float = 0) -> Estimate:
    """Student's interval, taking the variance of the mean of J splits as (1/J + added) s^2.

    With nothing added, it holds the mean that endless splits of these very data would give. With
    1/K added, it holds the mean of someone else's K splits. Pass each split's difference between
    two methods to make the test a paired one.
    """
    values = np.asarray(values, float)
    if len(values) < 2:
        return Estimate(float(values.mean()), np.nan, np.nan, np.nan)
    variance = (1 / len(values) + added_variance) * values.var(ddof=1)
    return _student(float(values.mean()), variance, len(values) - 1)


def corrected_estimate(values: ArrayLike, test_to_train: float) -> Estimate:
    """The interval for new data: the corrected resampled t-test (Nadeau and Bengio 2003).

    Splits overlap, so n_test / n_train is added to 1/J, and more splits barely narrow it.
    """
    return split_estimate(values, test_to_train)


def rate_estimate(percentages: ArrayLike, added_variance: float = 0) -> Estimate:
    """`split_estimate` on the logit scale, by the delta method, so it stays within 0 to 100."""
    mean, _, high, _ = split_estimate(percentages, added_variance)
    if not 0 < mean < 100:  # Then every split gave the same.
        return Estimate(mean, high, high, np.nan)
    share = mean / 100
    margin = (high - mean) / 100 / (share * (1 - share))
    low, high = 100 * expit(logit(share) + np.array([-margin, margin]))
    return Estimate(mean, float(low), float(high), np.nan)


def crossed_estimate(table: ArrayLike, added_variance: float = 0) -> Estimate:
    """`split_estimate` for a (draws, splits) table, where the draws are a random sample too.

    The variances of the draws' and the splits' means add up, with Satterthwaite's degrees of
    freedom. That counts their interaction twice, so the interval errs on the wide side.
    """
    table = np.asarray(table, float)
    draws, splits = table.shape
    if min(draws, splits) < 2:
        return split_estimate(table.mean(axis=0), added_variance)
    by_draw = table.mean(axis=1).var(ddof=1) / draws
    by_split = table.mean(axis=0).var(ddof=1) * (1 / splits + added_variance)
    spread = by_draw**2 / (draws - 1) + by_split**2 / (splits - 1)
    variance = by_draw + by_split
    return _student(float(table.mean()), variance, variance**2 / spread if spread else 1)


def _student(mean: float, variance: float, freedom: float) -> Estimate:
    error = float(np.sqrt(variance))
    if error == 0:
        return Estimate(mean, mean, mean, float(mean == 0))
    margin = float(stdtrit(freedom, 0.975)) * error
    p_value = 2 * float(stdtr(freedom, -abs(mean) / error))
    return Estimate(mean, mean - margin, mean + margin, p_value)
