"""Error rates of a two-class score. Equal scores always fall on the same side of a threshold."""

import numpy as np

ROC_RATES = np.arange(300, 1001) / 1000  # The true positive rates that the paper plots.


def roc(scores: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates at every distinct threshold, from (0, 0) to (1, 1)."""
    order = np.argsort(-scores, kind="stable")
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
    true = np.append(0, np.cumsum(positive[order])[ends])
    false = np.append(0, ends + 1) - true
    return false / false[-1], true / true[-1]


def false_positives_at(scores: np.ndarray, positive: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """The lowest false positive rate that reaches each true positive rate."""
    false, true = roc(scores, positive)
    return false[np.searchsorted(true, rates - 1e-12)]


def error_rates(scores: np.ndarray, positive: np.ndarray) -> dict[str, float]:
    """The COF paper's two rates, in percent, and the area under the ROC curve."""
    false, true = roc(scores, positive)
    nearly_all = np.array(0.99)
    return {
        "fp_at_tp99": 100 * float(false_positives_at(scores, positive, nearly_all)),
        "fn_at_tn99": 100 * float(false_positives_at(-scores, ~positive, nearly_all)),
        "auc": float(np.trapezoid(true, false)),
    }
