"""Layer 3 as data: for each kind of evidence, the typical neighbourhoods of general images."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from edgewise.errors import InputError
from edgewise.hoc.cells import CHANNELS, SCALES
from edgewise.hoc.neighbourhoods import COLUMNS
from edgewise.hoc.parts import Parts
from edgewise.io import storage
from edgewise.io.files import StrPath

SHIPPED_VOCABULARY = Path(__file__).parent / "data" / "vocabulary.edgewise"
MAX_WORDS = 256
_LARGEST = 1e6  # Far above any learnt value, and far from overflowing.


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
        count, dimensions = _checked(self.words, "words", (None, None)).shape
        _checked(self.projection, "the projection", (None, dimensions))
        _checked(self.origin, "the origin", (dimensions,))
        _checked(self.variances, "variances", (count, dimensions), least=1e-12)
        reduced = COLUMNS
        if self.reduction is not None:
            reduced = _checked(self.reduction, "the reduction", (None, None)).shape[1]
        if not (
            all(size and size % COLUMNS == 0 for size in (count, dimensions, reduced))
            and count <= MAX_WORDS
            and all(isinstance(n, int) and 1 <= n <= 64 for n in (self.side, *self.strides))
            and 0 <= self.faint <= _LARGEST
            and 0 < self.weight <= _LARGEST
        ):
            raise InputError("The vocabulary is malformed.")

    def fits(self, channels: int) -> bool:
        """Whether it is for cells of so many channels, at every scale."""
        given, kept = (channels, channels) if self.reduction is None else self.reduction.shape
        sizes = given, len(self.projection), len(self.strides)
        return sizes == (channels, self.side**2 * kept, SCALES)

    def agrees_with(self, other: "Codebook") -> bool:
        return all(map(_close, asdict(self).values(), asdict(other).values()))


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """All that the extended descriptor learns: layer 2's parts and layer 3's codebooks."""

    library: Parts
    codebooks: dict[str, Codebook]

    def __post_init__(self) -> None:
        channels = CHANNELS | {"parts": len(self.library)}
        fitting = [
            kind in channels and b.fits(channels[kind]) for kind, b in self.codebooks.items()
        ]
        if not fitting or not all(fitting):
            raise InputError("The vocabulary is malformed: a codebook does not fit its cells.")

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
        return storage.restore(path, "vocabulary", cls.from_state)

    @classmethod
    def default(cls) -> Self:
        """What the workflow learns from 250 BSDS500 photographs."""
        return cls.load(SHIPPED_VOCABULARY)


def _checked(
    values: np.ndarray, name: str, shape: tuple[int | None, ...], least: float = -_LARGEST
) -> np.ndarray:
    if not (
        storage.checked_array(values, name, shape, within=(least, _LARGEST)).dtype == np.float32
        and values.flags.c_contiguous
    ):
        raise InputError(f"The array of {name} must be float32, in C order.")
    return values


def _close(mine: object, theirs: object) -> bool:
    if not (isinstance(mine, np.ndarray) and isinstance(theirs, np.ndarray)):
        return type(mine) is type(theirs) and mine == theirs
    # Rounding moves a few samples to another word, and k-means passes that on.
    tolerance = 0.05 * np.linalg.norm(mine)
    return mine.shape == theirs.shape and bool(np.linalg.norm(mine - theirs) <= tolerance)
