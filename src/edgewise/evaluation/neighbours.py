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
    DESCRIPTOR_SIZE,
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
_BATCH = 32  # With fewer images to a NumPy call, threads mostly wait for the GIL.


class Links(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    distance: np.ndarray


def neighbours(signatures: np.ndarray, chosen: np.ndarray, threads: int = 1) -> Links:
    """Links from each `chosen` image to the likeliest few of the others, as places in `chosen`."""
    places = np.empty((len(chosen), len(SCALES), 2), np.uint8)
    descriptors = np.empty((len(chosen), len(SCALES), DESCRIPTOR_SIZE), np.int8)
    coarse_samples = np.empty((len(chosen), COARSE_POINTS.shape[1]), np.int8)
    fine_samples = np.empty((len(chosen), FINE_POINTS.shape[1]), np.int8)

    def bands(block: slice) -> tuple[np.ndarray, np.ndarray]:
        return coarse_detail(signatures[chosen[block]]), fine_detail(signatures[chosen[block]])

    def describe(block: slice) -> None:
        coarse, fine = bands(block)
        places[block], descriptors[block] = keypoints(coarse)
        coarse_samples[block] = samples(coarse, COARSE_POINTS)
        fine_samples[block] = samples(fine, FINE_POINTS)

    def link(block: slice) -> Links:
        images, asked, matched = candidates(matches[block], likeness[block])
        others, found = np.divmod(matched, len(INDEXED))
        targets = places[block][images, asked, ::-1] / np.float32(SIDE) - 0.5
        origins = places[others, INDEXED[found], ::-1] / np.float32(SIDE) - 0.5
        zooms = (RADII[SCALES[asked]] / RADII[SCALES[INDEXED[found]]]).astype(np.float32)
        coarse, fine = map(enlarged, bands(block))
        wanted = coarse_samples[others].astype(np.float32)
        warps = best_turns(coarse, images, wanted, origins, targets, zooms)
        warps, correlation = refined(coarse, images, wanted, COARSE_POINTS, warps)
        images, others, warps = (each[correlation > _PROMISING] for each in (images, others, warps))
        wanted = fine_samples[others].astype(np.float32)
        warps, _ = refined(fine, images, wanted[:, :FITTED], FINE_POINTS[:, :FITTED], warps)
        return Links(block.start + images, others, distances(coarse, fine, images, wanted, warps))

    with one_blas_thread():
        list(thread_map(describe, blocks(len(chosen), _BATCH), threads))
        matches, likeness = like_keypoints(descriptors, descriptors[:, INDEXED], True, threads)
        parts = list(thread_map(link, blocks(len(chosen), _BATCH), threads))
    return Links(*map(np.concatenate, zip(*parts, strict=True)))
