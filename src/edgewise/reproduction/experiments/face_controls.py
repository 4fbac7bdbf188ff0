"""Evidence on COF: more splits, splits without near-copies, and COF taken apart."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from edgewise.boosting.adaboost import train
from edgewise.boosting.settings import Settings
from edgewise.evaluation.groups import patch_groups
from edgewise.evaluation.splits import two_class_split
from edgewise.reproduction.datasets.patches import Patches
from edgewise.reproduction.experiments.faces import evaluate_split


def run_splits(
    patches: Patches,
    protocol: str,
    features: str,
    numbers: Sequence[int],
    boosting: Mapping[str, Any],
    rounds: Sequence[int],
    seed: int,
    sizes: tuple[int, int],
    threads: int = 1,
) -> Iterator[dict[str, Any]]:
    """Train and score on each numbered split. On the official split, the number is only a seed."""
    groups = patch_groups(patches.pixels, patches.positive) if protocol == "grouped" else None
    for number in numbers:
        if groups is None:
            split = patches.split(seed, None if protocol == "official" else number, *sizes)
        else:
            split = two_class_split(patches.positive, *sizes, seed, number, groups)
        pixels, positive = patches.pixels[split.train], patches.positive[split.train]
        model = train(pixels, positive, Settings(**boosting), [seed, number], threads)
        yield from evaluate_split(
            model, patches, split, rounds, protocol=protocol, features=features, number=number
        )
