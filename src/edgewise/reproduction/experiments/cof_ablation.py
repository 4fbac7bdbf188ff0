"""What each step from the paper's COF to the extended one gains, on validation patches."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from edgewise.boosting.adaboost import train
from edgewise.boosting.augment import Jitter, jitter
from edgewise.boosting.settings import EXTENDED, Settings
from edgewise.evaluation.groups import patch_groups
from edgewise.evaluation.rates import error_rates
from edgewise.evaluation.splits import hold_out

_HELD_OUT = 0.25
_SHIFTED_COPIES = 8


def ablation(
    patches: np.ndarray,
    positive: np.ndarray,
    settings: Settings = EXTENDED,
    seed: int = 0,
    threads: int = 1,
) -> pd.DataFrame:
    """A row for each step, trained on three quarters of these training patches.

    The plain columns score the other quarter. The `shifted_` ones score it moved, turned, blurred
    and relit. Those are the changes that the copies are made with, so they flatter that step.
    """
    rng = np.random.default_rng(seed)
    groups = patch_groups(patches, positive)
    if len(np.unique(groups[positive])) == 1:  # All alike: there is no clean split to be had.
        groups = np.arange(len(patches))
    held = hold_out(positive, groups, _HELD_OUT, rng)
    sources = np.tile(np.flatnonzero(held), _SHIFTED_COPIES)
    shifted = jitter(patches, sources, patches.shape[1:], Jitter(), rng)
    rows = []
    for step, recipe in steps(settings):
        # Compiling is no part of the time.
        train(
            patches[held],
            positive[held],
            replace(recipe, rounds=1, copies=min(recipe.copies, 2)),
            seed,
        )
        start = time.perf_counter()
        ensemble = train(patches[~held], positive[~held], recipe, seed, threads)
        seconds = time.perf_counter() - start
        plain = error_rates(ensemble.score(patches[held], threads=threads), positive[held])
        hard = error_rates(ensemble.score(shifted, threads=threads), positive[sources])
        hard = {f"shifted_{name}": value for name, value in hard.items()}
        rows.append({"step": step, **plain, **hard, "seconds": seconds})
    return pd.DataFrame(rows)


def steps(final: Settings) -> Iterator[tuple[str, Settings]]:
    """Each adds to the one before, except that the third rectangle is tried and dropped."""
    paper = Settings()
    recipe = replace(paper, rounds=min(paper.rounds, final.rounds), cell=final.cell)
    yield "the paper's COF", recipe
    recipe = replace(recipe, normalise=final.normalise)
    yield "add window normalisation", recipe
    recipe = replace(recipe, orientations=final.orientations)
    yield f"add {final.orientations} orientations", recipe
    recipe = replace(final, rounds=-(-final.rounds // 4), copies=0)
    yield f"add {recipe.rounds:,} confidence-rated trees of depth {final.depth}", recipe
    recipe = replace(recipe, copies=final.copies)
    yield "add mirrored and jittered copies", recipe
    yield "(the same with one more rectangle)", replace(recipe, rectangles=final.rectangles + 1)
    yield f"grow to {final.rounds:,} trees: extended", final
