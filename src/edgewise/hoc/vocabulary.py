"""Layer 3 as data: for each kind of evidence, the typical neighbourhoods of general images."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from edgewise.errors import InputError
from edgewise.hoc.neighbourhoods import COLUMNS
from edgewise.hoc.parts import Parts
from edgewise.io import storage
from edgewise.io.files import StrPath

SHIPPED_VOCABULARY = Path(__file__).parent / "data" / "vocabulary.edgewise"
MAX_WORDS = 256


@dataclass(frozen=True, eq=False, repr=False)
class Codebook:
    """K words in D dimensions for one kind of evidence. All arrays are float32."""

    side: int  # cells along each side of a neighbourhood
    strides: list[int]  # cells between neighbourhoods, at each scale
    faint: float  # the contrast at which a neighbourhood counts half
    weight: float  # this kind's share of the kernel, relative to the others'
    reduction: np.ndarray | None  # (channels, fewer), for kinds with many channels
    projection: np.ndarray  # (side * side * channels, D)
    origin: np.ndarray  # (D,)
    words: np.ndarray  # (K, D)
    variances: np.ndarray  # (K, D)

    def __post_init__(self) -> None:
        # Kernels index with these unchecked, and they may come from a file.
        count, dimensions = self.words.shape
        reduced = 0 if self.reduction is None else self.reduction.shape[1]
        if (
            any(size % COLUMNS for size in (count, dimensions, reduced))
            or not 0 < count <= MAX_WORDS
            or {self.projection.shape[1], len(self.origin)} != {dimensions}
            or self.variances.shape != self.words.shape
            or min(self.side, *self.strides) < 1
        ):
            raise InputError("The vocabulary is malformed.")

    def agrees_with(self, other: "Codebook") -> bool:
        return all(map(_close, asdict(self).values(), asdict(other).values()))


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """All that the extended descriptor learns: layer 2's parts and layer 3's codebooks."""

    library: Parts
    codebooks: dict[str, Codebook]

    def agrees_with(self, other: "Vocabulary") -> bool:
        """Whether both were learnt alike, up to the rounding that differs between CPUs."""
        return (
            self.library.agrees_with(other.library)
            and list(self.codebooks) == list(other.codebooks)
            and all(
                book.agrees_with(other.codebooks[kind]) for kind, book in self.codebooks.items()
            )
        )

    def only(self, *kinds: str) -> Self:
        """A vocabulary of fewer kinds of evidence, for a shorter and quicker descriptor."""
        if not kinds or not set(kinds) <= set(self.codebooks):
            raise InputError(f"Choose among {', '.join(self.codebooks)}, not {list(kinds)}.")
        return type(self)(self.library, {kind: self.codebooks[kind] for kind in kinds})

    def shares(self) -> dict[str, float]:
        """Each kind's share of the kernel. They sum to 1."""
        total = sum(book.weight for book in self.codebooks.values())
        return {kind: book.weight / total for kind, book in self.codebooks.items()}

    def to_state(self) -> storage.State:
        codebooks = {kind: asdict(book) for kind, book in self.codebooks.items()}
        return {"library": self.library.to_state(), "codebooks": codebooks}

    @classmethod
    def from_state(cls, state: storage.State) -> Self:
        codebooks = {kind: Codebook(**book) for kind, book in state["codebooks"].items()}
        return cls(Parts.from_state(state["library"]), codebooks)

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        storage.save(path, "vocabulary", self.to_state(), overwrite)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls.from_state(storage.load(path, "vocabulary"))

    @classmethod
    def default(cls) -> Self:
        """What the workflow learns from 250 BSDS500 photographs."""
        return cls.load(SHIPPED_VOCABULARY)


def _close(mine: object, theirs: object) -> bool:
    if not (isinstance(mine, np.ndarray) and isinstance(theirs, np.ndarray)):
        return type(mine) is type(theirs) and mine == theirs
    # Rounding moves a few samples to another word, and k-means passes that on.
    tolerance = 0.05 * np.linalg.norm(mine)
    return mine.shape == theirs.shape and bool(np.linalg.norm(mine - theirs) <= tolerance)
