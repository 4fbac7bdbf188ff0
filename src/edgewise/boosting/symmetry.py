"""Find out from the training patches which ways of turning a patch keep its label.

A mirrored face is a face, but a mirrored left arrow is a right arrow, and a 9 upside down is a 6.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

Scorer = Callable[[np.ndarray], np.ndarray]

_MOST_PATCHES = 2000  # Of each class.
_LEAST_PATCHES = 4
_WORST_ERROR = 0.35  # A trial model that errs more often can show nothing.
_TOLERANCE = 0.15


class Symmetries(NamedTuple):
    mirror: bool = False
    """Patches of both classes keep their label when left and right are swapped."""
    background: bool = False
    """Negatives also keep theirs when upside down, transposed or inverted."""


def turn(patches: np.ndarray, flip: np.ndarray, invert: np.ndarray, transpose: np.ndarray) -> None:
    """Change the patches in these masks, in place. Only square ones are transposed."""
    patches[flip] = patches[flip, ::-1]
    patches[invert] = 255 - patches[invert]
    if patches.shape[1] == patches.shape[2]:
        patches[transpose] = patches[transpose].transpose(0, 2, 1)


def find_symmetries(
    patches: np.ndarray,
    positive: np.ndarray,
    fit: Callable[[np.ndarray, np.ndarray], Scorer],
    rng: np.random.Generator,
) -> Symmetries:
    """`fit` a trial model to each half of the patches, and show it the other half changed.

    A change keeps the label if the model errs hardly more often for it. In doubt, none does.
    """
    classes = [rng.permutation(np.flatnonzero(positive == kind)) for kind in (False, True)]
    if min(map(len, classes)) < _LEAST_PATCHES:
        return Symmetries()
    negatives, positives = (patches[numbers[:_MOST_PATCHES]] for numbers in classes)
    scorers = []
    for half in (0, 1):
        others, own = negatives[half::2], positives[half::2]
        labels = np.repeat([False, True], [len(others), len(own)])
        scorers.append(fit(np.concatenate([others, own]), labels))

    def called_positive(shown: np.ndarray) -> float:
        votes = [scorers[half](shown[1 - half :: 2]) > 0 for half in (0, 1)]
        return float(np.concatenate(votes).mean())

    false_alarms, hits = called_positive(negatives), called_positive(positives)
    if (false_alarms + 1 - hits) / 2 > _WORST_ERROR:
        return Symmetries()
    # Against nine other digits, the positives are swamped if just one of the nine turns into them.
    most_alarms = false_alarms + _TOLERANCE * min(len(classes[1]) / len(classes[0]), 1)

    def stay_negative(across: int, *changes: int) -> bool:
        changed = negatives[:, :, ::across].copy()
        turn(changed, *(np.full(len(changed), change, bool) for change in changes))
        return called_positive(changed) <= most_alarms

    mirror = called_positive(positives[:, :, ::-1]) >= hits - _TOLERANCE and (
        called_positive(negatives[:, :, ::-1]) <= most_alarms
    )
    ways = product((1, -1) if mirror else (1,), *[(False, True)] * 3)
    return Symmetries(mirror, all(stay_negative(*way) for way in ways))
