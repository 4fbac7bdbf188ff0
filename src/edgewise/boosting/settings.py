"""What to train."""

from dataclasses import dataclass
from numbers import Integral, Real

from edgewise.errors import InputError

_WHOLE_RANGES = {
    "rounds": (1, 1_000_000),
    "candidates": (1, 10_000_000),
    "orientations": (0, 36),
    "rectangles": (2, 6),
    "cell": (1, 32),
    "depth": (1, 6),
    "copies": (0, 100),
}
_CHOICES = {
    "features": ("cof", "haar", "local", "sums", "differences", "haar_gradients"),
    "gradient": ("absolute", "printed"),
    "learner": ("stump", "tree"),
}


@dataclass(frozen=True)
class Settings:
    """How to boost rectangle features. The defaults are the paper's, but for `gradient`.

    Parameters
    ----------
    features : {"cof", "haar", "local", "sums", "differences", "haar_gradients"}
        "local" is COF with small rectangles, many pairs at one place in two channels. The last
        three take COF apart: its sums alone (Eq. 8), its differences alone (Eq. 9), and Haar
        features on all of its channels.
    rounds : int
        How many stumps or trees.
    candidates : int
        Random features, drawn anew for each stump, or each level of a tree.
    orientations : int
        The paper's B. With 0, rectangles lie on intensity alone.
    gradient : {"absolute", "printed"}
        g |cos(d - c)|, or Eq. 5 as printed: g cos|d - c|.
    rectangles : int
        The paper's R.
    cell : int
        Rectangles lie on a grid of this many pixels.
    normalise : bool
        Take out each window's brightness and contrast.
    learner : {"stump", "tree"}
        The exact best stump with one vote, or a tree with a confidence in each leaf.
    depth : int
        Levels of a tree.
    shrinkage : float
        Scales each round's vote.
    copies : int
        Jittered copies of each training patch. They are also mirrored, turned over or inverted,
        where the training patches show that this keeps their label.

    Examples
    --------
    >>> Settings(features="haar", rounds=50).candidates
    10000
    """

    features: str = "cof"
    rounds: int = 200
    candidates: int = 10_000
    orientations: int = 2
    gradient: str = "absolute"
    rectangles: int = 2
    cell: int = 1
    normalise: bool = False
    learner: str = "stump"
    depth: int = 1
    shrinkage: float = 1.0
    copies: int = 0

    @property
    def haar_like(self) -> bool:
        """Whether a feature is one of Viola and Jones's patterns, not a set of free rectangles."""
        return self.features in ("haar", "haar_gradients")

    @property
    def terms(self) -> int:
        """How many rectangles a feature is stored as."""
        return 3 if self.haar_like else self.rectangles

    def __post_init__(self) -> None:
        for name, (least, most) in _WHOLE_RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, Integral) or not least <= int(value) <= most:
                raise InputError(
                    f"{name} must be a whole number from {least} to {most:,}, not {value!r}."
                )
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be {' or '.join(choices)}, not {value!r}.")
        if not isinstance(self.shrinkage, Real) or not 0 < self.shrinkage <= 1:
            raise InputError(f"shrinkage must be above 0 and at most 1, not {self.shrinkage!r}.")
        if self.learner == "stump" and self.depth != 1:
            raise InputError('A stump has depth 1. Choose learner="tree" for more.')
        if self.normalise and (self.orientations < 2 or self.gradient == "printed"):
            raise InputError("normalise needs at least two orientations and absolute gradients.")


EXTENDED = Settings(
    rounds=4000,
    candidates=60,
    orientations=8,
    normalise=True,
    learner="tree",
    depth=3,
    shrinkage=0.3,
    copies=14,
)
"""The strongest recipe on validation faces; docs/extended-cof.md says how it was chosen."""
