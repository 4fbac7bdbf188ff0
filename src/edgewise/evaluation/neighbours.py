"""Each image's nearest others, once turns, mirroring, crops and lighting are undone."""

from typing import NamedTuple

import numpy as np

from edgewise.evaluation.alignment import (
    COARSE_POINTS,
    FINE_POINTS,
    FITTED,
    best_turns,
    distances,
    enlarged,
    refined,
    samples,
)
from edgewise.evaluation.keypoints import (
    INDEXED,
    RADII,
    SCALES,
    keypoints,
    like_keypoints,
)
from edgewise.evaluation.signatures import SIDE, bands
from edgewise.runtime.threads import blocks, one_blas_thread, thread_map

CANDIDATES = 8
_PROMISING = 0.6  # The coarse correlation below which an alignment is given up.
_BATCH = 8  # Few enough images for their enlarged bands to stay in the CPU's cache.


class Features(NamedTuple):
    """A row for each image."""

    places: np.ndarray
    descriptors: np.ndarray
    coarse: np.ndarray
    fine: np.ndarray

    def indexed(self) -> "Features":
        return self._replace(
            places=self.places[:, INDEXED], descriptors=self.descriptors[:, INDEXED]
        )


class Links(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    distance: np.ndarray


def features_of(signatures: np.ndarray, threads: int = 1) -> Features:
    def describe(block: slice) -> Features:
        coarse, fine = bands(signatures[block])
        return Features(
            *keypoints(coarse), samples(coarse, COARSE_POINTS), samples(fine, FINE_POINTS)
        )

    with one_blas_thread():
        parts = list(thread_map(describe, blocks(len(signatures), 4 * _BATCH), threads))
    return Features(*map(np.concatenate, zip(*parts, strict=True)))


def neighbours(signatures: np.ndarray, known: Features | None = None, threads: int = 1) -> Links:
    """Links from each image to the likeliest of the `known` ones, or else of the other images."""
    ours = features_of(signatures, threads)
    theirs = ours.indexed() if known is None else known

    def link(block: slice) -> Links:
        images, asked, matched = _candidates(matches[block], likeness[block])
        others, found = np.divmod(matched, len(INDEXED))
        targets = ours.places[block][images, asked, ::-1] / np.float32(SIDE) - 0.5
        origins = theirs.places[others, found, ::-1] / np.float32(SIDE) - 0.5
        zooms = (RADII[SCALES[asked]] / RADII[SCALES[INDEXED[found]]]).astype(np.float32)
        coarse, fine = map(enlarged, bands(signatures[block]))
        wanted = theirs.coarse[others].astype(np.float32)
        warps = best_turns(coarse, images, wanted, origins, targets, zooms)
        warps, correlation = refined(coarse, images, wanted, COARSE_POINTS, warps)
        images, others, warps = (each[correlation > _PROMISING] for each in (images, others, warps))
        wanted = theirs.fine[others].astype(np.float32)
        warps, _ = refined(fine, images, wanted[:, :FITTED], FINE_POINTS[:, :FITTED], warps)
        return Links(block.start + images, others, distances(coarse, fine, images, wanted, warps))

    with one_blas_thread():
        matches, likeness = like_keypoints(ours.descriptors, theirs.descriptors, known is None)
        parts = list(thread_map(link, blocks(len(signatures), _BATCH), threads))
    return Links(*map(np.concatenate, zip(*parts, strict=True)))


def _candidates(matches: np.ndarray, likeness: np.ndarray) -> tuple[np.ndarray, ...]:
    """Image, keypoint and its match: the best match with each of the most voted-for images."""
    images, asked, _ = found = np.nonzero(likeness > 0)
    matched, cosines = matches[found], likeness[found]
    pairs = images << 32 | matched // len(INDEXED)
    order = np.argsort(-cosines, kind="stable")
    _, first, pair = np.unique(pairs[order], return_index=True, return_inverse=True)
    best, votes = order[first], np.bincount(pair, 1 / (1.02 - cosines[order].clip(max=1)))
    ranks = np.arange(len(best)) - images[best].searchsorted(images[best])
    chosen = best[np.lexsort([-votes, images[best]])][ranks < CANDIDATES]
    return images[chosen], asked[chosen], matched[chosen]
