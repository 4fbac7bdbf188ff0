"""The COF paper's protocol: boost on one side of a split, and take its measures on the other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from edgewise.boosting.candidates import FeaturePool
from edgewise.boosting.model import PatchModel
from edgewise.boosting.settings import EXTENDED, Settings
from edgewise.evaluation.groups import patch_groups
from edgewise.evaluation.rates import ROC_RATES, error_rates, false_positives_at
from edgewise.reproduction.datasets.patches import Patches


def run_splits(
    patches: Patches,
    protocol: str,
    features: str,
    numbers: Sequence[int],
    boosting: Mapping[str, Any],
    rounds: Sequence[int] | None,
    seed: int,
    sizes: Sequence[int],
    folder: Path | None = None,
    threads: int = 1,
) -> Iterator[dict[str, Any]]:
    """A row for each split and number of rounds; for None, one for the whole model.

    The protocol is "paper" for random splits, "grouped" for those that keep near-copies together,
    or "official", where a split's number only seeds the boosting. `folder` gets each model, which
    `BoostedClassifier.load` opens, and its scores on the test patches.
    """
    settings = replace(EXTENDED if features == "extended" else Settings(), **boosting)
    if protocol == "grouped":
        patches = patches._replace(groups=patch_groups(patches.pixels, patches.positive))
    for number in numbers:
        train, test = patches.split(seed, None if protocol == "official" else number, *sizes)
        labels, positive = patches.positive[train].astype(int), patches.positive[test]
        model = PatchModel.fit(
            patches.pixels[train], labels, [False, True], settings, [seed, number], threads
        )
        facts = {
            # Both rates hang on the few worst positives, so it is their overlap that counts.
            "test_to_train": positive.sum() / labels.sum(),
            "positives": int(np.count_nonzero(patches.positive)),
            "negatives": int(np.count_nonzero(~patches.positive)),
            "pool": len(FeaturePool(model.ensembles[0].window, settings)),
        }
        for count in rounds or [settings.rounds]:
            scores = model.score(patches.pixels[test], count, threads)
            key = {"protocol": protocol, "features": features, "rounds": count, "split": number}
            yield key | _measures(scores, positive) | facts
        if folder:
            folder.mkdir(exist_ok=True)
            model.save(folder / f"split-{number}.edgewise", overwrite=True)
            np.savez(folder / f"split-{number}.npz", patch=test, positive=positive, score=scores)


def _measures(scores: np.ndarray, positive: np.ndarray) -> dict[str, Any]:
    """The rates of Fig. 7, and the curve of Fig. 8 with its mean over the two zones."""
    curve = 100 * false_positives_at(scores, positive, ROC_RATES)
    return {
        **error_rates(scores, positive),
        "roc": curve.round(5).tolist(),
        "fp_below_tp95": curve[ROC_RATES < 0.95].mean(),
        "fp_above_tp99": curve[ROC_RATES > 0.99].mean(),
    }
