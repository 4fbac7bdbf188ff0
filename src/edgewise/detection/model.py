"""A trained detector's parts, and the way from an image through them to its objects."""

from dataclasses import dataclass

import numpy as np

from edgewise.detection.cascade import Cascade
from edgewise.detection.pyramid import Pyramids
from edgewise.detection.refinement import Refinement
from edgewise.detection.suppression import Suppression
from edgewise.detection.window import strips, window_counts
from edgewise.io.storage import State

# Of the proposals that the cascade itself doubts, so many go on, and one for so many windows.
_DOUBTFUL, _WINDOWS_EACH = 40, 2000


@dataclass(frozen=True, eq=False)
class Model:
    """Without a refinement, the cascade's proposals are the detections, with its scores."""

    colour: bool
    cascade: Cascade
    scale_step: float
    suppression: Suppression
    """Of the cascade's windows."""
    refinement: Refinement | None

    def proposals(
        self, pyramid: Pyramids, smallest: float, largest: float = np.inf, threads: int = 1
    ) -> np.ndarray:
        """(n, 5) boxes with the cascade's scores, best first. Sizes are the window's widths."""
        places = strips(pyramid.shape(0), self.cascade.window, smallest, largest, self.scale_step)
        found = self.suppression.apply(self.cascade.scan(pyramid, places, threads))[0]
        found = found[(-found[:, 4]).argsort(kind="stable")]
        if self.refinement is None or len(found) <= _DOUBTFUL:
            return found
        most = _DOUBTFUL + int(window_counts(places).sum() / _WINDOWS_EACH)
        return found[: most + np.count_nonzero(found[:, 4] > 0)]

    def detect(
        self, image: np.ndarray, smallest: float, largest: float, threads: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """(n, 5) boxes with scores, best first, and the numbers of their classes."""
        pyramid = Pyramids.of(image, self.colour)
        found = self.proposals(pyramid, smallest, largest, threads)
        if self.refinement is None or not len(found):
            return found, np.zeros(len(found), int)
        candidates = self.refinement.candidates(pyramid, found, threads)
        found, kept = self.refinement.merged(candidates)
        return found, candidates.classes[kept]

    def to_state(self) -> State:
        return {
            "colour": self.colour,
            "cascade": self.cascade.to_state(),
            "scale_step": self.scale_step,
            "suppression": self.suppression._asdict(),
            "refinement": self.refinement and self.refinement.to_state(),
        }

    @classmethod
    def from_state(cls, state: State, classes: int) -> "Model":
        colour, refinement = bool(state["colour"]), state["refinement"]
        if not 1.05 <= state["scale_step"] <= 2:
            raise ValueError("Its step in scale is out of range.")
        return cls(
            colour,
            Cascade.from_state(state["cascade"], colour),
            float(state["scale_step"]),
            Suppression.from_state(state["suppression"]),
            None if refinement is None else Refinement.from_state(refinement, colour, classes),
        )
