"""What every descriptor offers. It needs no base class."""

from typing import Any, Protocol

import numpy as np


class Descriptor(Protocol):
    """Turns an image into `size` numbers.

    A class in the registry also has `from_state(state)`, and if it needs no training, `default()`.
    """

    @property
    def size(self) -> int: ...

    @property
    def decode_side(self) -> int:
        """The long side that it shrinks images to. A far larger JPEG is decoded at less cost."""

    @property
    def colour(self) -> bool:
        """Whether it uses colour. It must take grey and RGB images either way."""

    def describe(self, image: np.ndarray) -> np.ndarray:
        """float32 (size,) from uint8 (height, width) or (height, width, 3). Threads share it."""

    def to_state(self) -> dict[str, Any]:
        """All that decides the values, as JSON values and arrays: for model files and caches."""
