"""Layer 2 as data: each part is a centre element and two subparts around it."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from edgewise.errors import InputError
from edgewise.hoc.gabor import ORIENTATIONS
from edgewise.io import storage
from edgewise.io.files import StrPath

WINDOW = 5  # A subpart may lie anywhere in a window this wide.
REACH = 8  # No window extends farther than this from the centre.
_ORIENTATIONS = (0, ORIENTATIONS - 1)
SHIPPED_LIBRARY = Path(__file__).parent / "data" / "library.edgewise"


@dataclass(frozen=True, eq=False, repr=False)
class Parts:
    """A library of L parts, the most frequent first."""

    centres: np.ndarray  # (L,): the centre's orientation
    orientations: np.ndarray  # (L, 2): each subpart's orientation
    offsets: np.ndarray  # (L, 2, 2): x and y from the centre to the middle of its window
    tolerances: np.ndarray  # float32 (L, 2, 5, 5): how well each place in the window fits, up to 1
    counts: np.ndarray  # (L,): matches in the images it was learnt from

    def __post_init__(self) -> None:
        # Kernels index with these unchecked, and they may come from a file.
        size = len(storage.checked_array(self.centres, "centres", (None,), "iu", _ORIENTATIONS))
        reach = REACH - WINDOW // 2
        storage.checked_array(self.orientations, "orientations", (size, 2), "iu", _ORIENTATIONS)
        storage.checked_array(self.offsets, "offsets", (size, 2, 2), "i", (-reach, reach))
        storage.checked_array(self.tolerances, "tolerances", (size, 2, WINDOW, WINDOW), "f", (0, 2))
        storage.checked_array(self.counts, "counts", (size,), "iuf")
        if not size:
            raise InputError("The part library is malformed: it has no parts.")

    def __len__(self) -> int:
        return len(self.centres)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} parts>"

    def agrees_with(self, other: "Parts") -> bool:
        """Whether both hold the same parts, up to the rounding that differs between CPUs.

        Rounding moves a few edge pixels in a million across a threshold. That shifts the
        tolerances slightly, and can swap two parts whose counts nearly tie.
        """
        mine, theirs = self._tolerances_by_geometry(), other._tolerances_by_geometry()
        return mine.keys() == theirs.keys() and all(
            np.allclose(mine[geometry], theirs[geometry], atol=2e-3) for geometry in mine
        )

    def _tolerances_by_geometry(self) -> dict[tuple[int, ...], np.ndarray]:
        rows = np.column_stack([self.centres, self.orientations, self.offsets.reshape(-1, 4)])
        return dict(zip(map(tuple, rows.tolist()), self.tolerances, strict=True))

    def to_state(self) -> storage.State:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_state(cls, state: storage.State) -> Self:
        return cls(**state)

    def save(self, path: StrPath, overwrite: bool = False) -> None:
        """Write a library file.

        Parameters
        ----------
        path : str or path-like
        overwrite : bool, default False
            Replace a file that exists.
        """
        storage.save(path, "library", self.to_state(), overwrite)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a library file.

        Parameters
        ----------
        path : str or path-like

        Returns
        -------
        PartLibrary
        """
        return storage.restore(path, "library", cls.from_state)

    @classmethod
    def default(cls) -> Self:
        """The 77 parts that the workflow learns from 250 BSDS500 photographs.

        Returns
        -------
        PartLibrary
        """
        return cls.load(SHIPPED_LIBRARY)
