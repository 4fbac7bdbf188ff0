"""What each preset's own part of training hands back."""

from typing import NamedTuple

import numpy as np

from edgewise.classification.recipes import Recipe
from edgewise.classification.scorers import Scorer


class Share(NamedTuple):
    """How much of the kernel one block of the strong preset has, from 0 to 1."""

    kind: str
    pooling: str
    handed: bool
    share: float


class Fitted(NamedTuple):
    recipe: Recipe
    scorer: Scorer
    shares: list[Share]
    views: list[str]
    validation: str  # How images were held out, in words.
    cross_validated: bool
    held_out: np.ndarray  # Their numbers,
    scores: np.ndarray  # and their scores.
    references: np.ndarray  # The numbers of some images that stand for all,
    summaries: np.ndarray  # and what `familiarity.summaries` gives for them.
