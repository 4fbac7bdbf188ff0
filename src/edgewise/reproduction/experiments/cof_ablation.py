"""What each step from the paper's COF to the extended one gains, on validation patches."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from edgewise.boosting.adaboost import train
from edgewise.boosting.augment import Jitter, jitter
from edgewise.boosting.settings import EXTENDED, Settings
from edgewise.evaluation.rates import error_rates

_DUPLICATE = 0.88  # Patches that correlate this well stay on one side of the split.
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
    held = validation_mask(patches, positive, rng)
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


def validation_mask(
    patches: np.ndarray, positive: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """About a quarter of each class, the positives in whole clusters of near-duplicates."""
    held = np.zeros(len(patches), bool)
    for members, groups in (
        (positive, _clusters(patches[positive])),
        (~positive, np.arange((~positive).sum())),
    ):
        if not groups.any():  # All alike: there is no clean split to be had.
            groups = np.arange(len(groups))
        order = rng.permutation(groups.max() + 1)
        sizes = np.bincount(groups)[order]
        order = np.roll(order, -1 - sizes.argmax())  # The largest cluster stays in training.
        taken = np.searchsorted(np.bincount(groups)[order].cumsum(), _HELD_OUT * len(groups))
        held[members] = np.isin(groups, order[: max(taken, 1)])
    return held


def _clusters(patches: np.ndarray) -> np.ndarray:
    centred = patches - patches.mean((1, 2), np.float32, keepdims=True)
    unit = centred / (np.linalg.norm(centred, axis=(1, 2), keepdims=True) + 1e-6)
    plain, mirrored = unit.reshape(len(unit), -1), unit[:, :, ::-1].reshape(len(unit), -1)
    alike = (plain @ plain.T > _DUPLICATE) | (plain @ mirrored.T > _DUPLICATE)
    return connected_components(alike, directed=False)[1]
