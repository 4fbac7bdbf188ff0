"""Train a cascade in stages, each on the mistakes of those before it."""

from dataclasses import replace

import numpy as np

from edgewise.boosting.adaboost import train
from edgewise.boosting.settings import Settings
from edgewise.detection.calibration import calibrated_cascade, choose_threshold
from edgewise.detection.mining import mine
from edgewise.detection.objects import positives
from edgewise.detection.scanning import Cascade
from edgewise.detection.scenes import Material
from edgewise.errors import InputError
from edgewise.runtime.progress import progress

_SETTINGS = Settings(
    "local", candidates=300, orientations=6, normalise=True, learner="tree", depth=2, shrinkage=0.4
)
_STAGES = (24, 12, 6, 3, 1, 1)  # Each has the final number of trees divided by this.
_COPIES = 200  # of one object, at most
_POSITIVES = 8000
_NEGATIVES = 4000  # added in each stage, at most
_MINED_WINDOWS = 6_000_000
_FLOOR_WINDOWS = 500_000
_THRESHOLD_WINDOWS = 4_000_000
_FULL_EFFORT_ROUNDS = 400  # Fewer trees need less of everything.


def train_cascade(
    material: Material, rounds: int, mirror: bool, rng: np.random.Generator, threads: int
) -> tuple[Cascade, float]:
    """The cascade and its threshold.

    The last stage but one sets the threshold on held-out objects and scenes. The last has as many
    trees, learns from those too, and takes the threshold over as a share of its objects' scores.
    """
    window, effort = material.window, np.clip(rounds / _FULL_EFFORT_ROUNDS, 0.05, 1)
    negatives: list[np.ndarray] = []
    cascade = None
    for stage in progress(range(len(_STAGES)), "Training stages"):
        part = material.everything if stage == len(_STAGES) - 1 else material.training
        count = int(min(effort * _POSITIVES, _COPIES * len(part.cutouts)))
        share = max(count / _POSITIVES, effort / 4)
        wanted, windows = int(share * _NEGATIVES), int(share * _MINED_WINDOWS)
        negatives.append(mine(part, window, cascade, wanted, windows, rng, threads))
        if len(negatives[0]) == 0:
            raise InputError("No window fits beside the objects. Add images without the object.")
        objects = positives(part.cutouts, negatives[0], window, count, mirror, rng)
        patches = np.concatenate([objects, *negatives])
        settings = replace(_SETTINGS, cell=window.cell, rounds=-(-rounds // _STAGES[stage]))
        seed = int(rng.integers(2**32))
        ensemble = train(patches, np.arange(len(patches)) < count, settings, seed, threads)
        cascade = calibrated_cascade(
            ensemble, window, part, int(effort * _FLOOR_WINDOWS), rng, threads
        )
        typical = max(float(np.median(ensemble.score(objects[-1000:]))), 1)
        if stage == len(_STAGES) - 2:
            windows = int(effort * _THRESHOLD_WINDOWS)
            relative = choose_threshold(cascade, material.held_out, windows, rng, threads) / typical
    assert cascade is not None
    return cascade, relative * typical
