"""The methods over all data sets: their accuracies, and each pair's difference."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from edgewise.evaluation.statistics import corrected_estimate

DIFFERENCE_COLUMNS = ["dataset", "method", "baseline", "difference", "low", "high", "p_value"]


class _Difference(NamedTuple):
    """In points of mean per-class accuracy."""

    mean: float
    variance: float
    freedom: float

    def with_interval(self) -> tuple[float, float, float, float]:
        """The mean, its 95% interval, and the two-sided p-value against no difference."""
        error = np.sqrt(self.variance)
        if error == 0:
            return self.mean, self.mean, self.mean, float(self.mean == 0)
        margin = stdtrit(self.freedom, 0.975) * error
        p_value = 2 * stdtr(self.freedom, -abs(self.mean) / error)
        return self.mean, self.mean - margin, self.mean + margin, p_value


def compare(
    results: Mapping[str, pd.DataFrame], groups: Mapping[str, np.ndarray | None]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two tables, from each data set's rows and its images' groups: accuracies and differences.

    Each method counts at the largest training size, with the RBF-chi2 kernel if it has that on
    every data set. So no kernel is picked by its test score.
    """
    rows = pd.concat(
        part[part["train_per_class"] == part["train_per_class"].max()].assign(dataset=name)
        for name, part in results.items()
    )
    methods = {}
    for method, part in rows.groupby("descriptor", sort=False):
        everywhere = part.groupby("kernel", sort=False)["dataset"].nunique() == len(results)
        chosen = part[part["kernel"] == everywhere.index[everywhere][-1]]
        methods[method] = {name: chosen[chosen["dataset"] == name] for name in results}
    accuracies = pd.DataFrame(
        {"method": method, "kernel": next(iter(sets.values()))["kernel"].iloc[0]}
        | {name: part["accuracy"].mean() for name, part in sets.items()}
        for method, sets in methods.items()
    )
    accuracies["mean"] = accuracies[list(results)].mean(axis=1)
    pairs = {
        (method, baseline): {
            name: _paired(methods[method][name], methods[baseline][name], groups[name])
            for name in results
        }
        for baseline, method in combinations(methods, 2)
    }
    for found in pairs.values():
        found["all"] = _mean_of(list(found.values()))
    names = ["all"] * (len(results) > 1) + list(results)
    differences = [(name, *p, *pairs[p][name].with_interval()) for name in names for p in pairs]
    return accuracies, pd.DataFrame(differences, columns=DIFFERENCE_COLUMNS)


def _paired(method: pd.DataFrame, baseline: pd.DataFrame, groups: np.ndarray | None) -> _Difference:
    """Over the splits that both share or, if there is only one, over its test images."""
    if len(method) > 1:
        values = method["accuracy"].to_numpy() - baseline["accuracy"].to_numpy()
        estimate, freedom = (
            corrected_estimate(values, method["test_to_train"].mean()),
            len(values) - 1,
        )
        error = (estimate.high - estimate.mean) / stdtrit(freedom, 0.975)
        return _Difference(estimate.mean, error**2, freedom)
    ours, theirs = method.iloc[0], baseline.iloc[0]
    true, test = np.array(ours["true"]), np.array(ours["test"])
    gains = 100.0 * (true == ours["predicted"]) - 100.0 * (true == theirs["predicted"])
    _, label, sizes = np.unique(true, return_inverse=True, return_counts=True)
    weights = 1 / (len(sizes) * sizes[label])
    mean = float(weights @ gains)
    # Related images are right or wrong together, so each group counts as one observation.
    group = np.unique(test if groups is None else groups[test], return_inverse=True)[1]
    totals = np.bincount(group, weights * (gains - mean))
    count = len(totals)
    # Methods that agree on every image may still differ by an image that was not drawn.
    squares = max(float(totals @ totals), (100 / count) ** 2)
    return _Difference(mean, squares * count / (count - 1) if count > 1 else np.nan, count - 1)


def _mean_of(differences: list[_Difference]) -> _Difference:
    """The mean over these very data sets, with Welch and Satterthwaite's degrees of freedom."""
    means, variances, freedoms = np.array(differences).T
    total = variances.sum()
    freedom = total**2 / (variances**2 / freedoms).sum() if total > 0 else 1
    return _Difference(means.mean(), total / len(means) ** 2, freedom)
