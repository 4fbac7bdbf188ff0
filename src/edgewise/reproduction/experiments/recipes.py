"""The classifiers of `edgewise train` in the protocol, with nothing changed."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from edgewise.classification.recipes import Recipe
from edgewise.classification.training import train
from edgewise.reproduction.experiments.protocol import Protocol


def evaluate_recipe(
    name: str, recipe: Recipe, protocol: Protocol, splits: range, threads: int = 1
) -> Iterator[dict[str, Any]]:
    """A row for each split and training size."""
    index = protocol.index
    for trial in protocol.trials(splits):
        images, labels = index.paths_of(trial.train), index.labels[trial.train]
        model = train(recipe, images, labels, index.classes, protocol.seed, threads)
        log_odds = np.concatenate(list(model.log_odds(index.paths_of(trial.test), threads)))
        yield protocol.row(trial, name, recipe.kernel, log_odds.argmax(axis=1))
