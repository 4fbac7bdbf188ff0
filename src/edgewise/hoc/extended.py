"""The extended HoC: a third layer, at four scales, as Fisher vectors on a spatial pyramid."""

from typing import Self

import numpy as np

from edgewise.errors import InputError
from edgewise.hoc.cells import scales
from edgewise.hoc.elements import check_long_side
from edgewise.hoc.fisher import Moments, normalised
from edgewise.hoc.inference import PartFinder
from edgewise.hoc.vocabulary import Vocabulary
from edgewise.io.storage import State

MAX_GRID = 8
_SETTINGS = ("long_side", "grid", "whole_weight")


def suited_long_side(typical_long_side: float) -> int:
    """The `long_side` for images of about this size. Enlarging over five times only blurs."""
    return int(np.clip(5 * typical_long_side, 96, 300))


class ExtendedDescriptor:
    """One vector of length at most 1, made for a linear kernel with no further normalising.

    The first `whole_size` values describe all of the image, and as many again describe each
    region. `edgewise.ExtendedHoC` is the same for many images of any type.

    Parameters
    ----------
    vocabulary : Vocabulary
    long_side : int, default 300
        The image is scaled to this and to three smaller sizes.
    grid : int, default 3
        Regions along each side.
    whole_weight : float, default 0.3
        Of the whole image against the regions: about 0.3 suits centred objects, and 2 suits
        textures and objects that may be anywhere.

    Examples
    --------
    >>> square = np.pad(np.full((20, 20), 255, np.uint8), 20)
    >>> ExtendedDescriptor.default(long_side=60).describe(square).shape
    (76800,)
    """

    def __init__(
        self, vocabulary: Vocabulary, long_side: int = 300, grid: int = 3, whole_weight: float = 0.3
    ) -> None:
        check_long_side(long_side)
        if grid not in range(2, MAX_GRID + 1):
            raise InputError(f"grid must be a whole number from 2 to {MAX_GRID}, not {grid}.")
        if not 0 <= whole_weight <= 100:
            raise InputError(f"whole_weight must be from 0 to 100, not {whole_weight}.")
        self.vocabulary, self.library = vocabulary, vocabulary.library
        self.long_side, self.grid, self.whole_weight = int(long_side), int(grid), whole_weight
        self.decode_side = self.long_side
        self.colour = "colour" in vocabulary.codebooks
        self.whole_size = sum(2 * book.words.size for book in vocabulary.codebooks.values())
        self.size = (1 + self.grid**2) * self.whole_size
        self._finder = PartFinder(vocabulary.library)

    @classmethod
    def default(
        cls,
        long_side: int = 300,
        grid: int = 3,
        whole_weight: float = 0.3,
        vocabulary: Vocabulary | None = None,
    ) -> Self:
        """With the shipped vocabulary, unless another is given."""
        return cls(vocabulary or Vocabulary.default(), long_side, grid, whole_weight)

    def describe(self, image: np.ndarray) -> np.ndarray:
        """Describe one image.

        Parameters
        ----------
        image : ndarray of uint8
            Grey (height, width), or RGB (height, width, 3).

        Returns
        -------
        ndarray of float32, shape (size,)
        """
        gradients, shares = self.fisher_gradients(image), self.vocabulary.shares()
        blocks = [normalised(gradients[k], self.whole_weight) * shares[k] ** 0.5 for k in shares]
        return np.hstack(blocks).reshape(-1)

    def fisher_gradients(self, image: np.ndarray) -> dict[str, np.ndarray]:
        """Each kind's block before normalising: (region, word, mean or variance, dimension)."""
        books = self.vocabulary.codebooks
        moments = {kind: Moments(book, self.grid) for kind, book in books.items()}
        for level, scale in enumerate(scales(image, self.long_side, self._finder)):
            for kind, book in books.items():
                moments[kind].add(scale.evidence(kind), book.strides[level])
        return {kind: sums.gradients() for kind, sums in moments.items()}

    def to_state(self) -> State:
        settings = {key: getattr(self, key) for key in _SETTINGS}
        return {"vocabulary": self.vocabulary.to_state()} | settings

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Vocabulary.from_state(state["vocabulary"]), *(state[key] for key in _SETTINGS))
