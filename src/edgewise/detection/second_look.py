"""The second stage: settle each proposed box's class, its score and its exact outline."""

from dataclasses import dataclass

import numpy as np

from edgewise.detection.boxes import reshaped
from edgewise.detection.cells import Grid, channel_count, describe_boxes
from edgewise.detection.layers import BLOCK, Layers
from edgewise.detection.pyramid import Pyramids
from edgewise.detection.warping import TURNS, WARP_COLUMNS
from edgewise.io.storage import State, checked_array
from edgewise.runtime.jit import compiled
from edgewise.runtime.threads import blocks, thread_map

CORRECTION_UNIT = 0.2
"""Of a box's sides for its centre, and of the logarithm for its size."""
SQUARING = 0.5
"""A box is seen this share of the way from its own aspect ratio to the usual one."""
_PLAN = [(3, 1, 32), (3, 2, 64), (3, 1, 64), (0, 1, 96)]
_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class SecondLook:
    """The layers' outputs are four corrections to the box, and then a logit for each class."""

    grid: Grid
    layers: Layers
    weights: np.ndarray
    classes: int

    @classmethod
    def untrained(
        cls, grid: Grid, colour: bool, classes: int, rng: np.random.Generator
    ) -> "SecondLook":
        outputs = -(-(4 + classes) // BLOCK) * BLOCK
        plan = [*_PLAN, (0, 1, outputs)]
        layers = Layers((grid.rows, grid.columns, channel_count(colour)), plan)
        return cls(grid, layers, layers.random_weights(rng), classes)

    @property
    def aspect(self) -> float:
        return self.grid.object_width / self.grid.object_height

    def views(self, boxes: np.ndarray) -> np.ndarray:
        """The regions that are stretched over the grid's object, to look at these boxes."""
        return reshaped(boxes, self.aspect, SQUARING)

    def judge(
        self, pyramid: Pyramids, boxes: np.ndarray, turn: int, threads: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The corrected boxes, and (n, classes) logits of each class against the background."""
        warps = _warps(boxes.copy(), self.aspect, TURNS[turn])

        def outputs_of(part: slice) -> np.ndarray:
            values, cells, outputs = self.layers.buffer(part.stop - part.start)
            describe_boxes(*pyramid, warps[part], tuple(self.grid), cells)
            self.layers.forward(self.weights, values)
            return outputs[:, : 4 + self.classes].astype(float)

        if len(boxes) <= _AT_ONCE:
            outputs = outputs_of(slice(0, len(boxes)))
        else:
            parts = blocks(len(boxes), _AT_ONCE)
            threads = threads if len(parts) > 4 else 1
            outputs = np.concatenate(list(thread_map(outputs_of, parts, threads)))
        return _corrected(warps, outputs), outputs[:, 4:].copy()

    def to_state(self) -> State:
        return {"grid": self.grid._asdict(), "layers": self.layers.plan, "weights": self.weights}

    @classmethod
    def from_state(cls, state: State, colour: bool, classes: int) -> "SecondLook":
        grid, plan = Grid(**state["grid"]), np.array(state["layers"])
        checked_array(np.array(grid[:2]), "grid sizes", (2,), "i", (1, 1024))
        checked_array(np.array(grid[2:]), "grid sizes", (2,), "f", (0.1, 1024))
        checked_array(plan, "layers", (None, 3), "i", (0, 2**16))
        layers = Layers((grid.rows, grid.columns, channel_count(colour)), plan.tolist())
        if layers.outputs < 4 + classes:
            raise ValueError("It has more classes than outputs.")
        weights = checked_array(
            state["weights"], "weights", (layers.weight_count,), "f", (-1e3, 1e3)
        )
        return cls(grid, layers, weights.astype(np.float32), classes)


@compiled()
def _warps(boxes: np.ndarray, aspect: float, turn: np.ndarray) -> np.ndarray:
    """The plain warps of the boxes' views. In NumPy this takes longer than the look itself."""
    warps = np.zeros((len(boxes), WARP_COLUMNS))
    for i in range(len(boxes)):
        stretch = (aspect * boxes[i, 3] / boxes[i, 2]) ** (SQUARING / 2)
        for axis in range(2):
            warps[i, 1 + axis] = boxes[i, axis] + boxes[i, 2 + axis] / 2
            side = boxes[i, 2 + axis] * (1 / stretch if axis else stretch)
            warps[i, 3 + 2 * axis], warps[i, 4 + 2 * axis] = (
                side * turn[axis, 0],
                side * turn[axis, 1],
            )
    return warps


@compiled()
def _corrected(warps: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    boxes = np.empty((len(warps), 4))
    for i in range(len(warps)):
        x, y = _correction(outputs[i, 0]), _correction(outputs[i, 1])
        width, height = np.exp(_correction(outputs[i, 2])), np.exp(_correction(outputs[i, 3]))
        for axis in range(2):
            across, down = warps[i, 3 + 2 * axis], warps[i, 4 + 2 * axis]
            boxes[i, 2 + axis] = abs(across * width + down * height)
            boxes[i, axis] = warps[i, 1 + axis] + across * x + down * y - boxes[i, 2 + axis] / 2
    return boxes


@compiled(inline="always")
def _correction(output: float) -> float:
    return min(output * CORRECTION_UNIT, 1.0) if output * CORRECTION_UNIT > -1 else -1.0
