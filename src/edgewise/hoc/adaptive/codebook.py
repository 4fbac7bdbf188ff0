"""One kind of evidence with its learnt words: all that turns a pyramid into a Fisher vector."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from edgewise.hoc.adaptive import encoding
from edgewise.hoc.adaptive.kinds import Kind, Ring
from edgewise.hoc.adaptive.points import points_of
from edgewise.hoc.adaptive.pyramid import Pyramid
from edgewise.io.storage import State, checked_array

_LARGEST = 1e6


@dataclass(frozen=True, eq=False, repr=False)
class Codebook:
    """All arrays are float32."""

    kind: Kind
    projection: np.ndarray  # (values + 1, dimensions); the last row is added
    words: np.ndarray  # (words, dimensions)
    inverse_spreads: np.ndarray  # The same shape; negative where a mirror word's axis is reversed.

    @property
    def shape(self) -> tuple[int, int, int, int]:
        """Of the sums: hands, the whole image and its regions, words, and moments."""
        kind = self.kind
        return kind.hands, 1 + kind.grid**2, kind.words // kind.hands, 2 * kind.dimensions

    def encode(self, pyramid: Pyramid, usage: np.ndarray, row: np.ndarray) -> np.ndarray:
        """Fill `row`, and `usage` with the roots of the words' shares and then the mean distance.

        Returns the normalising factors.
        """
        sums, gains = np.empty((2, *self.shape), np.float32)
        usage[:] = 0
        self._run(pyramid, sums, gains, usage, row, backward=False)
        np.sqrt(np.abs(usage) / (usage[:-1].sum() + 1e-6), out=usage)
        return gains

    def contributions(self, pyramid: Pyramid, weights: np.ndarray) -> np.ndarray:
        """The points' fields, with each one's term of `weights @ row` in place of its weight."""
        usage = np.empty(len(self.words) + 1, np.float32)
        gains = self.encode(pyramid, usage, row := np.empty(len(weights), np.float32))
        hands, _, count, width = self.shape
        pooled = [part.reshape(hands, -1) for part in np.split(weights, [hands * count * width])]
        by_hand = np.array([[1, 1], [1, -1]])[:hands, :hands] @ np.hstack(pooled)
        gains *= by_hand.reshape(self.shape)
        return self._run(pyramid, gains, gains, usage, row, backward=True)

    def _run(self, pyramid: Pyramid, *outputs: np.ndarray, backward: bool) -> np.ndarray:
        """`outputs` are the sums, gains, usage and row of `encoding.encode`."""
        kind, points = self.kind, points_of(self.kind, pyramid)
        widths = len(self.projection), kind.dimensions, kind.words
        tiles = [np.empty((encoding.TILE, width), np.float32) for width in widths]
        encoding.encode(
            pyramid.cells, *points, kind.taps.orders, kind.steered, kind.grid,
            self.projection, self._closeness, self.words, self.inverse_spreads,
            *tiles, *outputs, backward,
        )  # fmt: skip
        return points.fields

    @cached_property
    def _closeness(self) -> np.ndarray:
        """Takes a unit vector to (1 - its squared distance from each word) / 2."""
        return np.ascontiguousarray(np.vstack([self.words.T, -np.square(self.words).sum(1) / 2]))

    def to_state(self) -> State:
        arrays = {key: getattr(self, key) for key in ("projection", "words", "inverse_spreads")}
        return {"kind": asdict(self.kind)} | arrays

    @classmethod
    def from_state(cls, state: State) -> Self:
        given = state["kind"]
        rings = tuple(Ring(*ring) for ring in given["rings"])
        kind = Kind(**given | {"rings": rings, "thinning": tuple(given["thinning"])})

        def array(key: str, rows: int, largest: float) -> np.ndarray:
            found = checked_array(
                state[key], key, (rows, kind.dimensions), "f", (-largest, largest)
            )
            return np.ascontiguousarray(found, np.float32)

        return cls(
            kind,
            array("projection", kind.width + 1, _LARGEST),
            array("words", kind.words, 1.001),
            array("inverse_spreads", kind.words, _LARGEST),
        )
