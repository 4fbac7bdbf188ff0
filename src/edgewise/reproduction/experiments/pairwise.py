"""Each distance and inner product between a data set's images, once for all splits."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edgewise.runtime.threads import blocks
from edgewise.svm.gram import KERNELS, pairwise

_COLUMNS_AT_ONCE = 8192


def kernels_for(rows: np.ndarray) -> tuple[str, ...]:
    """The chi-squared distance is not defined for negative values."""
    return ("linear",) if (rows < 0).any() else KERNELS


def write_matrices(shards: Sequence[str], folder: Path, unit: bool, threads: int = 1) -> None:
    """KERNEL.npy for each kernel that the rows allow. Rows that are `unit` keep their length.

    Both kernels are sums over columns, so rows too long for memory are taken a strip at a time.
    """
    strips = blocks(np.load(shards[0], "r").shape[1], _COLUMNS_AT_ONCE)

    def strip(columns: slice) -> np.ndarray:
        # Mapped anew each time, so that the pages already read do not stay in memory.
        return np.concatenate([np.load(f, "r")[:, columns] for f in shards], dtype=np.float32)

    kernels, sums, squares = set(KERNELS), np.float32(0), np.float32(0)
    for rows in map(strip, strips):
        kernels &= set(kernels_for(rows))
        sums, squares = sums + rows.sum(axis=1), squares + np.einsum("ij,ij->i", rows, rows)
    folder.mkdir(exist_ok=True)
    for kernel in kernels if strips else ():  # A descriptor that learns has no rows yet.
        norms = np.sqrt(squares) if kernel == "linear" else sums
        divisors = np.where((norms > 0) & (not unit), norms, 1)[:, np.newaxis]
        parts = (pairwise(strip(columns) / divisors, None, kernel, threads) for columns in strips)
        total = next(parts)
        for part in parts:
            total += part
        np.save(folder / f"{kernel}.npy", total)
