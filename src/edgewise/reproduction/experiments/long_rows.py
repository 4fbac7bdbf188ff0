"""The linear kernel of descriptors that together are too large for memory."""

from collections.abc import Sequence

import numpy as np

from edgewise.runtime.threads import blocks
from edgewise.svm.distances import inner_products

_COLUMNS_AT_ONCE = 8192


def inner_products_of_files(files: Sequence[str], threads: int = 1) -> np.ndarray:
    """float32 X @ X.T, where X is these .npy files one below the other."""
    heights, widths = zip(*(np.load(file, "r").shape for file in files), strict=True)
    total = np.zeros((sum(heights),) * 2, np.float32)
    for columns in blocks(widths[0], _COLUMNS_AT_ONCE):
        # Mapped anew each time, so that the pages already read do not stay in memory.
        strip = np.concatenate([np.load(file, "r")[:, columns] for file in files], dtype=np.float32)
        total += inner_products(strip, None, threads)
    return total
