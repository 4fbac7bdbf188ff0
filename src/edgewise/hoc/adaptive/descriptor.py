"""Fisher vectors of several kinds of evidence, over words learnt on the images at hand."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from edgewise.errors import InputError
from edgewise.hoc.adaptive.codebook import Codebook
from edgewise.hoc.adaptive.points import LEVEL, WEIGHT, X, Y
from edgewise.hoc.adaptive.pyramid import SUMMARY_SIZE, build_pyramid, statistics
from edgewise.io.storage import State

MIN_SIDE, MAX_SIDE = 96, 208
DECODE_SIDE = 2 * MAX_SIDE  # Enough for an image four times as long as it is high.


def suited_side(typical_side: float) -> int:
    """The `side` for images with the area of a square of this side. Enlarging more only blurs."""
    return int(np.clip(3.5 * typical_side, MIN_SIDE, MAX_SIDE))


class Block(NamedTuple):
    """Some of a row's columns, which a classifier may weigh as one."""

    kind: str
    pooling: str  # "anywhere", "middle" or "by place"
    handed: bool  # Its values change sign in a mirror image. The others' stay as they are.
    columns: slice


class AdaptiveDescriptor:
    """A row is a summary of the pyramid, and then each kind's use of words and its blocks."""

    colour = True
    decode_side = DECODE_SIDE

    def __init__(self, codebooks: Sequence[Codebook], side: int) -> None:
        if not (isinstance(side, int) and 16 <= side <= 1024):
            raise InputError(f"side must be a whole number from 16 to 1,024, not {side!r}.")
        self.codebooks, self.side = list(codebooks), side
        self.blocks: list[Block] = []
        self._columns: list[tuple[slice, slice]] = []
        start = SUMMARY_SIZE
        for book in codebooks:
            kind, (hands, regions, words, width) = book.kind, book.shape
            usage = slice(start, start + kind.words + 1)
            start = usage.stop
            poolings = {"anywhere": 1, "middle" if kind.grid == 1 else "by place": regions - 1}
            for pooling, count in poolings.items():
                for hand in range(hands if count else 0):
                    columns = slice(start, start + count * words * width)
                    self.blocks.append(Block(kind.name, pooling, bool(hand), columns))
                    start = columns.stop
            self._columns.append((usage, slice(usage.stop, start)))
        self.size = start

    @property
    def summary(self) -> np.ndarray:
        """The columns that are in no block. They tell what sort of image it is."""
        return np.r_[:SUMMARY_SIZE, *(usage for usage, _ in self._columns)]

    def summaries(self, values: np.ndarray) -> np.ndarray:
        """From rows' `summary` columns, values for comparing images. Words count twice."""
        usage = values[:, SUMMARY_SIZE:]
        return np.hstack([statistics(values[:, :SUMMARY_SIZE]), usage, usage])

    def describe(self, image: np.ndarray) -> np.ndarray:
        pyramid, row = build_pyramid(image, self.side), np.empty(self.size, np.float32)
        row[:SUMMARY_SIZE] = pyramid.summary
        for book, (usage, values) in zip(self.codebooks, self._columns, strict=True):
            book.encode(pyramid, row[usage], row[values])
        return row

    def only(self, kinds: Collection[str]) -> tuple[Self, np.ndarray]:
        """The descriptor of these kinds alone, and the columns of this one that it gives."""
        pairs = zip(self.codebooks, self._columns, strict=True)
        kept = {book: columns for book, columns in pairs if book.kind.name in kinds}
        columns = np.r_[:SUMMARY_SIZE, *(part for both in kept.values() for part in both)]
        return type(self)(list(kept), self.side), columns

    def contributions(self, image: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """(points, 4): x and y from 0 to 1, level, and term of `weights @ describe(image)`.

        The terms hold the image's normalising factors fixed, and leave out the summary.
        """
        pyramid = build_pyramid(image, self.side)
        found: Iterable[np.ndarray] = (
            book.contributions(pyramid, weights[values])
            for book, (_, values) in zip(self.codebooks, self._columns, strict=True)
        )
        fields = [X, Y, LEVEL, WEIGHT]
        return np.vstack([np.empty((0, 4)), *(each[:, fields] for each in found)])

    def to_state(self) -> State:
        return {"codebooks": [book.to_state() for book in self.codebooks], "side": self.side}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls([Codebook.from_state(book) for book in state["codebooks"]], state["side"])
