"""What a model stores of its training images, to recognise their near copies later.

A sketch holds descriptors of a few patches, with no phase and no record of where they lay. Samples
at known places would allow an alignment, but a few hundred of them give the picture away.
Sketches are a file format: a change in the descriptors needs a migration to `from_digests`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from edgewise.evaluation.keypoints import (
    DESCRIPTOR_SIZE,
    INDEXED,
    candidates,
    dense_descriptors,
    keypoints,
    like_keypoints,
    unit_bytes,
)
from edgewise.evaluation.signatures import as_signatures, coarse_detail, digests_of
from edgewise.runtime.threads import blocks, one_blas_thread, thread_map

_SKETCH = np.dtype(
    [
        ("digest", ">u8"),
        ("group", "<u4"),
        ("descriptors", np.int8, (len(INDEXED), DESCRIPTOR_SIZE)),
    ]
)
SKETCH_SIZE = _SKETCH.itemsize
_BATCH = 16
_PATCHES = 5  # So many of a sketch's patches outlast a crop.
_GAP = 1.75  # A copy is this much nearer to its original than to any other group,
_UNRELATED = 0.36  # and than this.
_NOISE = 0.012
# Among look-alikes, such as drawn shapes, one is often nearest by chance. A copy leads by this
# margin, unless it is all but the same.
_MARGIN = 0.09
_SAME = 0.008


def sketches(signatures: ArrayLike, groups: np.ndarray, threads: int = 1) -> np.ndarray:
    """(distinct images, `SKETCH_SIZE`) bytes, in order of digest."""
    signatures = as_signatures(signatures)
    digests, distinct = np.unique(digests_of(signatures), return_index=True)
    rows = np.zeros(len(distinct), _SKETCH)
    rows["digest"], rows["group"] = digests, np.unique(groups, return_inverse=True)[1][distinct]

    def describe(block: slice) -> None:
        _, descriptors = keypoints(coarse_detail(signatures[distinct[block]]))
        rows["descriptors"][block] = descriptors[:, INDEXED]

    with one_blas_thread():
        list(thread_map(describe, blocks(len(rows), 4 * _BATCH), threads))
    return rows.view(np.uint8).reshape(-1, SKETCH_SIZE)


def from_digests(digests: np.ndarray) -> np.ndarray:
    """Sketches that hold a digest alone, and so match exact copies only."""
    rows = np.zeros(len(digests), _SKETCH)
    rows["digest"] = digests
    return rows.view(np.uint8).reshape(-1, SKETCH_SIZE)


def near_copies(signatures: ArrayLike, stored: np.ndarray, threads: int = 1) -> np.ndarray:
    """A mask of the images that are copies, or near copies, of one with a `stored` sketch."""
    signatures = as_signatures(signatures)
    copies = np.isin(digests_of(signatures), digests_of(stored))
    rows = np.ascontiguousarray(stored, np.uint8).view(_SKETCH)[:, 0]
    rows = rows[rows["descriptors"].any(axis=(1, 2))]
    if copies.all() or not len(rows):
        return copies
    signatures, batches = signatures[~copies], blocks(int(np.sum(~copies)), _BATCH)

    def describe(block: slice) -> np.ndarray:
        return whitened(keypoints(coarse_detail(signatures[block]))[1])

    def compare(block: slice) -> np.ndarray:
        images, _, matched = candidates(matches[block], likeness[block])
        others = matched // len(INDEXED)
        dense = whitened(dense_descriptors(coarse_detail(signatures[block]))) / np.float32(127**2)
        found = np.zeros(len(dense), bool)
        for image in np.unique(images):
            likely = others[images == image]
            patches = np.sort(1 - (known[likely] @ dense[image].T).max(axis=2), axis=1)
            found[image] = _stands_out(patches[:, :_PATCHES].mean(axis=1), rows["group"][likely])
        return found

    with one_blas_thread():
        whitened = _whitening(rows["descriptors"])
        known = np.vstack([whitened(rows["descriptors"][b]) for b in blocks(len(rows), 1024)])
        queries = np.vstack(list(thread_map(describe, batches, threads)))
        matches, likeness = like_keypoints(queries, known, False, threads)
        copies[~copies] = np.concatenate(list(thread_map(compare, batches, threads)))
    return copies


def _whitening(descriptors: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A map that plays down what the stored images share, such as the outline of their class."""
    sample = descriptors[:: 1 + len(descriptors) // 1024].reshape(-1, DESCRIPTOR_SIZE)
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    scaled = (axes / np.sqrt(variances + variances.mean() / 2 + 1)).astype(np.float32)
    mean = sample.mean(axis=0, dtype=np.float32)
    # Blank patches stay zero, and so match nothing.
    return lambda rows: unit_bytes((rows - mean) @ scaled) * rows.any(axis=-1, keepdims=True)


def _stands_out(distances: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the nearest group is far nearer than any other."""
    nearest = distances.min()
    second = distances[groups != groups[distances.argmin()]].min(initial=_UNRELATED)
    return _GAP * (nearest + _NOISE) < second + _NOISE and nearest < max(second - _MARGIN, _SAME)
