"""What a model stores of its training images, to recognise their near copies later.

A sketch holds no thumbnail: only keypoints without their phase, and scattered samples of detail
without brightness or contrast. Sketches are a file format, so a change in how those are computed
needs a migration, which can fall back on `from_digests`.
"""

import numpy as np
from numpy.typing import ArrayLike

from edgewise.evaluation.alignment import COARSE_POINTS, FITTED
from edgewise.evaluation.clusters import UNRELATED, stands_apart
from edgewise.evaluation.keypoints import DESCRIPTOR_SIZE, INDEXED
from edgewise.evaluation.neighbours import CANDIDATES, Features, features_of, neighbours
from edgewise.evaluation.signatures import as_signatures, digests_of

_LENGTHS = [len(INDEXED) * DESCRIPTOR_SIZE, COARSE_POINTS.shape[1], FITTED]
_SKETCH = np.dtype(
    [
        ("digest", ">u8"),
        ("group", "<u4"),
        ("places", np.uint8, (len(INDEXED), 2)),
        ("values", np.uint8, -(-sum(_LENGTHS) // 2)),  # Two to a byte.
    ]
)
SKETCH_SIZE = _SKETCH.itemsize
_STEP = 9  # Between the sixteen levels of a stored value.
_MISSED_COPIES = 3  # A new image may be a copy of this many groups that training failed to join.


def sketches(signatures: ArrayLike, groups: np.ndarray) -> np.ndarray:
    """(distinct images, `SKETCH_SIZE`) bytes, in order of digest."""
    signatures = as_signatures(signatures)
    digests, distinct = np.unique(digests_of(signatures), return_index=True)
    rows = np.zeros(len(distinct), _SKETCH)
    rows["digest"], rows["group"] = digests, np.unique(groups, return_inverse=True)[1][distinct]
    for start in range(0, len(rows), 1024):
        block = slice(start, start + 1024)
        places, descriptors, coarse, fine = features_of(signatures[distinct[block]]).indexed()
        values = np.hstack([descriptors.reshape(len(places), -1), coarse, fine[:, :FITTED]])
        levels = (values / _STEP).round().clip(-8, 7).astype(np.int8).view(np.uint8)
        levels = np.pad(levels, [(0, 0), (0, levels.shape[1] % 2)])
        rows["places"][block] = places
        rows["values"][block] = levels[:, ::2] << 4 | levels[:, 1::2] & 15
    return rows.view(np.uint8).reshape(-1, SKETCH_SIZE)


def from_digests(digests: np.ndarray) -> np.ndarray:
    """Sketches that hold a digest alone, and so match exact copies only."""
    rows = np.zeros(len(digests), _SKETCH)
    rows["digest"] = digests
    return rows.view(np.uint8).reshape(-1, SKETCH_SIZE)


def near_copies(signatures: ArrayLike, stored: np.ndarray, threads: int = 1) -> np.ndarray:
    """A mask of the images that are copies, or near copies, of one with a `stored` sketch."""
    signatures = as_signatures(signatures)
    rows = np.ascontiguousarray(stored, np.uint8).view(_SKETCH)[:, 0]
    exact = np.isin(digests_of(signatures), digests_of(stored))
    rows = rows[rows["values"].any(axis=1)]
    if exact.all() or not len(rows):
        return exact
    first, second, distance = neighbours(signatures, _unpacked(rows), threads)
    # Each image's distances to the nearest groups, in order.
    order = np.argsort(distance)
    pairs = first[order].astype(np.int64) << 32 | rows["group"][second[order]]
    nearest = order[np.unique(pairs, return_index=True)[1]]
    images = first[nearest]
    table = np.full((len(signatures), CANDIDATES), UNRELATED)
    table[images, np.arange(len(images)) - images.searchsorted(images)] = distance[nearest]
    table.sort(axis=1)
    return exact | stands_apart(table[:, :-1], table[:, 1:])[:, :_MISSED_COPIES].any(axis=1)


def _unpacked(rows: np.ndarray) -> Features:
    levels = np.stack([rows["values"], rows["values"] << 4], axis=-1).view(np.int8) >> 4
    values = levels.reshape(len(rows), -1) * np.int8(_STEP)
    descriptors, coarse, fine, _ = np.split(values, np.cumsum(_LENGTHS), axis=1)
    return Features(rows["places"], descriptors.reshape(len(rows), len(INDEXED), -1), coarse, fine)
