"""All that a detector knows once it is trained."""

from dataclasses import dataclass

import numpy as np

from edgewise.detection.model import Model
from edgewise.evaluation.sketches import SKETCH_SIZE
from edgewise.io.intensity import IntensityScale
from edgewise.io.storage import State, checked_array

UNNAMED = ""
"""The one class of a detector that was trained without labels."""


@dataclass(frozen=True, eq=False)
class Record:
    model: Model
    names: list[str]
    scale: IntensityScale | None
    threshold: float
    min_size: float
    """The width of the smallest window that is scanned by default."""
    width_ratios: tuple[float, float]
    """The least and greatest usual ratios of an object's width to that of its window."""
    held_out_precision: dict[str, float]
    mean_objects: np.ndarray
    sketches: np.ndarray
    """Of the training images, to know their near copies by."""

    def to_state(self) -> State:
        scale = self.scale and self.scale.to_state()
        # As pairs, since a class's name may be anything, even a word that the file format uses.
        precisions = list(self.held_out_precision.items())
        return vars(self) | {
            "model": self.model.to_state(),
            "scale": scale,
            "held_out_precision": precisions,
        }

    @classmethod
    def from_state(cls, state: State) -> "Record":
        names, sketches = list(state["names"]), state["sketches"]
        if not names or not all(isinstance(name, str) for name in names):
            raise ValueError("Its classes have no names.")
        model = Model.from_state(state["model"], len(names))
        window = model.cascade.window
        if (
            np.isnan(float(state["threshold"]))
            or not window.object_width / 32 <= state["min_size"] < 1e6
        ):
            raise ValueError("Its threshold or its least size is out of range.")
        low, high = checked_array(np.array(state["width_ratios"]), "ratios", (2,), "f", (1e-3, 1e3))
        return cls(
            model,
            names,
            None if state["scale"] is None else IntensityScale.from_state(state["scale"]),
            float(state["threshold"]),
            float(state["min_size"]),
            (float(low), float(high)),
            {str(name): float(value) for name, value in state["held_out_precision"]},
            checked_array(state["mean_objects"], "mean objects", (len(names), *window.shape), "u"),
            np.empty((0, SKETCH_SIZE), np.uint8)
            if sketches is None
            else checked_array(sketches, "sketches", (None, SKETCH_SIZE), "u"),
        )
