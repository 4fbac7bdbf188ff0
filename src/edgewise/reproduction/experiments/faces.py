"""The COF paper's measures, for one boosted model on the test side of its split."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from edgewise.boosting.candidates import FeaturePool
from edgewise.boosting.ensemble import Ensemble
from edgewise.evaluation.rates import ROC_RATES, error_rates, false_positives_at
from edgewise.evaluation.splits import Split
from edgewise.reproduction.datasets.patches import Patches


def evaluate_split(
    model: Ensemble,
    patches: Patches,
    split: Split,
    rounds: Sequence[int] | None,
    *,
    protocol: str,
    features: str,
    number: int,
) -> Iterator[dict[str, Any]]:
    """A row for each number of rounds; for None, one row for the whole model."""
    pixels, positive = patches.pixels[split.test], patches.positive[split.test]
    for count in rounds or [model.settings.rounds]:
        scores = model.score(pixels, count)
        curve = 100 * false_positives_at(scores, positive, ROC_RATES)
        yield {
            "protocol": protocol,
            "features": features,
            "rounds": count,
            "split": number,
            **error_rates(scores, positive),
            "roc": curve.round(5).tolist(),
            "fp_below_tp95": curve[ROC_RATES < 0.95].mean(),
            "fp_above_tp99": curve[ROC_RATES > 0.99].mean(),
            # Both rates hang on the few worst positives, so it is their overlap that counts.
            "test_to_train": positive.sum() / patches.positive[split.train].sum(),
            "positives": int(np.count_nonzero(patches.positive)),
            "negatives": int(np.count_nonzero(~patches.positive)),
            "pool": len(FeaturePool(model.window, model.settings)),
        }
