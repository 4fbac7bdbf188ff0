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
    candidates,
    keypoints,
    like_keypoints,
)
from edgewise.evaluation.signatures import SIDE, coarse_detail, fine_detail
from edgewise.runtime.threads import blocks, one_blas_thread, thread_map

_PROMISING = 0.6  # The coarse correlation below which an alignment is given up.
_BATCH = 8  # Few enough images for their enlarged bands to stay in the CPU's cache.


class Links(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    distance: np.ndarray


def neighbours(signatures: np.ndarray, threads: int = 1) -> Links:
    """Links from each image to the likeliest few of the others."""

    def describe(block: slice) -> tuple[np.ndarray, ...]:
        coarse, fine = coarse_detail(signatures[block]), fine_detail(signatures[block])
        return *keypoints(coarse), samples(coarse, COARSE_POINTS), samples(fine, FINE_POINTS)

    def link(block: slice) -> Links:
        images, asked, matched = candidates(matches[block], likeness[block])
        others, found = np.divmod(matched, len(INDEXED))
        targets = places[block][images, asked, ::-1] / np.float32(SIDE) - 0.5
        origins = places[others, INDEXED[found], ::-1] / np.float32(SIDE) - 0.5
        zooms = (RADII[SCALES[asked]] / RADII[SCALES[INDEXED[found]]]).astype(np.float32)
        coarse, fine = (enlarged(band(signatures[block])) for band in (coarse_detail, fine_detail))
        wanted = coarse_samples[others].astype(np.float32)
        warps = best_turns(coarse, images, wanted, origins, targets, zooms)
        warps, correlation = refined(coarse, images, wanted, COARSE_POINTS, warps)
        images, others, warps = (each[correlation > _PROMISING] for each in (images, others, warps))
        wanted = fine_samples[others].astype(np.float32)
        warps, _ = refined(fine, images, wanted[:, :FITTED], FINE_POINTS[:, :FITTED], warps)
        return Links(block.start + images, others, distances(coarse, fine, images, wanted, warps))

    with one_blas_thread():
        described = zip(
            *thread_map(describe, blocks(len(signatures), 4 * _BATCH), threads), strict=True
        )
        places, descriptors, coarse_samples, fine_samples = map(np.concatenate, described)
        matches, likeness = like_keypoints(descriptors, descriptors[:, INDEXED], same=True)
        parts = list(thread_map(link, blocks(len(signatures), _BATCH), threads))
    return Links(*map(np.concatenate, zip(*parts, strict=True)))
