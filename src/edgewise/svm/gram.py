"""From descriptors to kernel matrices.

An image may have several descriptors, here called blocks. Each block is normalised and gives a
pairwise matrix, which depends on no split. A kernel combines the blocks' matrices:

- linear: the mean of the inner products of L2-normalised blocks;
- rbf-chi2: exp(-mean of D / scale), D being the chi-squared distance of L1-normalised blocks and
  its scale the mean of D over the pairs of distinct training images.
"""

from collections.abc import Sequence

import numpy as np

from edgewise.errors import InputError
from edgewise.runtime.jit import compiled
from edgewise.svm.distances import chi2_distances, inner_products

KERNELS = ("linear", "rbf-chi2")


def normalise(block: np.ndarray, kernel: str) -> np.ndarray:
    """float32 rows of unit norm. Zero rows stay zero."""
    block = np.asarray(block, np.float32)
    if _is_linear(kernel):
        norms = np.sqrt(np.einsum("ij,ij->i", block, block))
    else:
        norms = np.abs(block).sum(axis=1)
    return block / np.where(norms > 0, norms, 1)[:, np.newaxis]


def pairwise(X: np.ndarray, Y: np.ndarray | None, kernel: str, threads: int = 1) -> np.ndarray:
    """One block's matrix, from normalised rows. With Y None, X meets itself, each pair once."""
    return (inner_products if _is_linear(kernel) else chi2_distances)(X, Y, threads)


def training_scales(matrices: Sequence[np.ndarray], kernel: str) -> list[float]:
    """Each block's scale, from its square matrix over the training images."""
    if _is_linear(kernel):
        return [1.0] * len(matrices)
    pairs = max(1, len(matrices[0]) * (len(matrices[0]) - 1))
    return [float(matrix.sum(axis=1).sum(dtype=np.float64)) / pairs or 1.0 for matrix in matrices]


def combine(
    matrices: Sequence[np.ndarray], scales: Sequence[float], kernel: str, in_place: bool = False
) -> np.ndarray:
    """The float32 kernel, from the blocks' matrices over the same pairs.

    `in_place` overwrites them, which saves more time than the arithmetic takes.
    """
    sign = 1 if _is_linear(kernel) else -1
    terms = (
        np.multiply(matrix, np.float32(sign / (scale * len(scales))), matrix if in_place else None)
        for matrix, scale in zip(matrices, scales, strict=True)
    )
    gram = next(terms)
    for term in terms:
        gram += term
    return gram if _is_linear(kernel) else np.exp(gram, out=gram)


def split_kernels(
    matrices: Sequence[np.ndarray], kernel: str, train: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Kernels (train, train) and (test, train), from the blocks' matrices over all images."""
    rows = np.concatenate([train, test])
    return train_and_test_kernels([submatrix(matrix, rows, train) for matrix in matrices], kernel)


def train_and_test_kernels(
    matrices: Sequence[np.ndarray], kernel: str
) -> tuple[np.ndarray, np.ndarray]:
    """The same from the blocks' (train + test, train) matrices, which it overwrites."""
    count = matrices[0].shape[1]
    scales = training_scales([matrix[:count] for matrix in matrices], kernel)
    gram = combine(matrices, scales, kernel, in_place=True)
    return gram[:count], gram[count:]


def submatrix(
    matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, space: np.ndarray | None = None
) -> np.ndarray:
    """`matrix[np.ix_(rows, columns)]` as float32, several times as fast.

    It is put at the start of the flat float32 `space`, if there is one: fresh memory is slow.
    """
    source = np.ascontiguousarray(matrix, np.float32).view()
    source.flags.writeable = False  # One array type, so one compilation.
    # Indexing a range checks the bounds, which the kernel does not.
    down = np.arange(source.shape[0], dtype=np.uint32)[rows]
    across = np.arange(source.shape[1], dtype=np.uint32)[columns]
    size = len(down) * len(across)
    out = (np.empty(size, np.float32) if space is None else space[:size]).reshape(
        len(down), len(across)
    )
    _gather(source, down, across, out)
    return out


@compiled()
def _gather(matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        row = matrix[rows[i]]
        for j in range(len(columns)):
            out[i, j] = row[columns[j]]


def _is_linear(kernel: str) -> bool:
    if kernel not in KERNELS:
        raise InputError(f"The kernel must be one of {', '.join(KERNELS)}, not {kernel!r}.")
    return kernel == "linear"
