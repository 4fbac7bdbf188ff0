"""A trained patch classifier and its file, without scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from edgewise.boosting.adaboost import train
from edgewise.boosting.ensemble import Ensemble
from edgewise.boosting.settings import Settings
from edgewise.errors import InputError
from edgewise.io import storage
from edgewise.io.files import StrPath
from edgewise.io.intensity import BY_BIT_DEPTH, IntensityScale

_KIND = "patch classifier"


@dataclass(frozen=True, eq=False)
class PatchModel:
    classes: list[Any]
    ensembles: list[Ensemble]
    """One for `classes[1]` if there are two classes. Otherwise one for each, against the rest."""
    mean_patch: np.ndarray
    """Of the first ensemble's positives, to draw its features on."""
    seed: int | None
    scale: IntensityScale

    @classmethod
    def fit(
        cls,
        patches: np.ndarray,
        labels: np.ndarray,
        classes: Sequence[Any],
        settings: Settings,
        seed: int | Sequence[int],
        threads: int = 1,
        scale: IntensityScale = BY_BIT_DEPTH,
    ) -> "PatchModel":
        """From uint8 (count, height, width), read on `scale`, and their places in `classes`."""
        # In one order, however they were listed: augmenting and sampling draw by position.
        rows = np.ascontiguousarray(patches).reshape(len(patches), -1)
        order = np.argsort(rows.view(f"V{rows.shape[1]}").ravel())
        order = order[np.argsort(labels[order], kind="stable")]
        patches, labels = patches[order], labels[order]
        targets = [1] if len(classes) == 2 else range(len(classes))
        ensembles = [train(patches, labels == t, settings, seed, threads) for t in targets]
        mean_patch = patches[labels == targets[0]].mean(axis=0)
        stored_seed = seed if isinstance(seed, int) else None
        return cls(np.asarray(classes).tolist(), ensembles, mean_patch, stored_seed, scale)

    def score(self, patches: np.ndarray, rounds: int | None = None, threads: int = 1) -> np.ndarray:
        """Above 0 for `classes[1]`, or a column for each class if there are more than two."""
        scores = [ensemble.score(patches, rounds, threads) for ensemble in self.ensembles]
        return scores[0] if len(scores) == 1 else np.stack(scores, axis=1)

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        state = {
            "classes": self.classes,
            "ensembles": [ensemble.to_state() for ensemble in self.ensembles],
            "mean_patch": self.mean_patch,
            "seed": self.seed,
            "scale": self.scale.to_state(),
        }
        storage.save(path, _KIND, state, overwrite)

    @classmethod
    def load(cls, path: StrPath) -> "PatchModel":
        return storage.restore(path, _KIND, cls._from_state)

    @classmethod
    def _from_state(cls, state: storage.State) -> "PatchModel":
        classes, ensembles = state["classes"], list(map(Ensemble.from_state, state["ensembles"]))
        count = len(set(classes))
        if not isinstance(classes, list) or count < max(len(classes), 2):
            raise InputError("The classes are not a list of distinct labels.")
        if len(ensembles) != (1 if count == 2 else count):
            raise InputError(f"There are {len(ensembles)} ensembles for {count} classes.")
        if len({ensemble.window for ensemble in ensembles}) > 1:
            raise InputError("The ensembles are for patches of different sizes.")
        mean_patch = storage.checked_array(state["mean_patch"], "mean pixels", ensembles[0].window)
        scale = IntensityScale.from_state(state["scale"])
        return cls(classes, ensembles, mean_patch, state["seed"], scale)
