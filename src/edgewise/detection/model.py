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
_DOUBTFUL, _WINDOWS_EACH, _MOST_DOUBTFUL = 40, 2000, 4000
_WINDOWS_OF_ONE = 20  # proposal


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
        found, doubtful = self.cascade.scan(pyramid, places, threads), None
        if self.refinement and len(found) > _DOUBTFUL:
            doubtful = _DOUBTFUL + int(
                min(window_counts(places).sum() / _WINDOWS_EACH, _MOST_DOUBTFUL)
            )
            # A new kind of background may pass the floors wholesale, and merging it all is slow.
            found = _best(found, _WINDOWS_OF_ONE * doubtful)
        return _best(self.suppression.apply(found)[0], doubtful)

    def detect(
        self, image: np.ndarray, smallest: float, largest: float, threshold: float, threads: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """(n, 5) scored boxes, best first, and their classes. Some may be under `threshold`."""
        pyramid = Pyramids.of(image, self.colour)
        found = self.proposals(pyramid, smallest, largest, threads)
        if self.refinement is None or not len(found):
            return found, np.zeros(len(found), int)
        candidates = self.refinement.candidates(pyramid, found, threads)
        return self.refinement.detections(candidates, threshold)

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


def _best(found: np.ndarray, doubtful: int | None) -> np.ndarray:
    """Best first: the rows that score above 0, and so many of the others, or all."""
    if doubtful is not None and len(found) > (count := doubtful + int((found[:, 4] > 0).sum())):
        found = found[np.sort(np.argpartition(-found[:, 4], count)[:count])]
    return found[(-found[:, 4]).argsort(kind="stable")]
