"""Keypoints of thumbnails, and a search for like ones, which proposes pairs of images to align.

A keypoint's descriptor does not change as the image is turned or mirrored.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edgewise.evaluation.signatures import SIDE, blurred

RADII = np.array([8.2, 9.7, 11.5, 13.6, 16.1, 19.0])  # Of the patches, in thumbnail pixels.
_BLOBS = (7, 7, 5, 4, 2, 0)  # At each radius, beside the thumbnail's centre.
SCALES = np.repeat(range(len(RADII)), np.add(_BLOBS, 1))
"""Each keypoint's place in `RADII`."""
INDEXED = np.flatnonzero(np.isin(SCALES, (1, 2)))
"""The keypoints to search among. Queries bring every radius, and so cover a range of zooms."""

_RINGS = 4
_HARMONICS = 7

DESCRIPTOR_SIZE = _RINGS + _HARMONICS * (2 * _RINGS - 1)
_LEAF = 2048
_MATCHES = 2


def keypoints(coarse: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(images, keypoints, 2) uint8 rows and columns of pixel corners, and int8 descriptors."""
    places, descriptors = [], []
    images = np.arange(len(coarse))[:, np.newaxis]
    pad = int(RADII[-1]) + 1
    padded = np.pad(coarse, [(0, 0), (pad, pad), (pad, pad)])
    for radius, count in zip(RADII, _BLOBS, strict=True):
        rows, columns = _blobs(coarse, radius, count)
        side = 2 * int(radius) + 2
        windows = sliding_window_view(padded, (side, side), axis=(1, 2))
        patches = windows[images, rows + pad - side // 2, columns + pad - side // 2]
        responses = patches.reshape(-1, side**2) @ _filters(radius, side)
        descriptors.append(_describe(responses).reshape(len(coarse), -1, DESCRIPTOR_SIZE))
        places.append(np.stack([rows, columns], axis=-1))
    return np.hstack(places).astype(np.uint8), np.hstack(descriptors)


def like_keypoints(
    queries: np.ndarray, indexed: np.ndarray, same: bool
) -> tuple[np.ndarray, np.ndarray]:
    """(images, keypoints, matches) flat numbers of like indexed keypoints, and their cosines.

    A tree halves the indexed keypoints along their principal axis until few are left, and each
    query searches one leaf. It may miss its best match, but an image has many keypoints to try.
    If the two arrays describe the `same` images, none is matched with itself.
    """
    asked, known = queries.reshape(-1, DESCRIPTOR_SIZE), indexed.reshape(-1, DESCRIPTOR_SIZE)
    matches = np.zeros((len(asked), _MATCHES), np.int32)
    likeness = np.zeros(matches.shape, np.float32)
    nodes = [(np.arange(len(asked)), np.arange(len(known)))]
    while nodes:
        seekers, members = nodes.pop()
        if len(members) > _LEAF:
            sample = known[members[:: 1 + len(members) // 1024]]
            axis = np.linalg.eigh(np.cov(sample.T))[1][:, -1].astype(np.float32)
            heights = np.einsum("ij,j", known[members], axis)
            order, half = np.argsort(heights, kind="stable"), len(members) // 2
            low = np.einsum("ij,j", asked[seekers], axis) < heights[order[half]]
            nodes += [(seekers[low], members[order[:half]]), (seekers[~low], members[order[half:]])]
            continue
        members = np.sort(members)
        leaf, owners = known[members].T / np.float32(127**2), members // indexed.shape[1]
        for start in range(0, len(seekers), 256):
            block = seekers[start : start + 256]
            cosines, rows = asked[block] @ leaf, np.arange(len(block))
            if same:
                image = block // queries.shape[1]
                own = owners.searchsorted(image)[:, np.newaxis] + np.arange(indexed.shape[1])
                row, column = np.nonzero(own < owners.searchsorted(image, "right")[:, np.newaxis])
                cosines[row, own[row, column]] = 0
            for rank in range(_MATCHES):
                best = cosines.argmax(axis=1)
                matches[block, rank], likeness[block, rank] = members[best], cosines[rows, best]
                cosines[rows, best] = 0
    shape = (*queries.shape[:2], _MATCHES)
    return matches.reshape(shape), likeness.reshape(shape)


def _blobs(coarse: np.ndarray, radius: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns of pixel corners: the centre, then the strongest light or dark blobs."""
    smooth = blurred(coarse, radius / 8)
    strength = abs(
        smooth[:, 1:, 1:] + smooth[:, 1:, :-1] + smooth[:, :-1, 1:] + smooth[:, :-1, :-1]
    )
    margin = min(int(0.7 * radius), SIDE // 2 - 2)
    around = strength[:, margin - 2 : SIDE - margin + 1, margin - 2 : SIDE - margin + 1]
    across = np.maximum(np.maximum(around[:, :, :-2], around[:, :, 1:-1]), around[:, :, 2:])
    highest = np.maximum(np.maximum(across[:, :-2], across[:, 1:-1]), across[:, 2:])
    inner = around[:, 1:-1, 1:-1]
    # Where there are too few peaks, the strongest other places make up the number.
    peaks = np.where(inner == highest, inner, inner - 100).reshape(len(coarse), -1)
    chosen = np.argpartition(-peaks, count, axis=1)[:, :count]
    rows, columns = np.divmod(chosen, inner.shape[2])
    centre = np.full((len(coarse), 1), SIDE // 2)
    return np.hstack([centre, rows + margin]), np.hstack([centre, columns + margin])


@cache
def _filters(radius: float, side: int) -> np.ndarray:
    """(pixels, harmonics x rings x 2): the cosine and sine of each circular harmonic on rings."""
    axis = (np.arange(side) - (side - 1) / 2) / radius
    offsets = (axis + 1j * axis[:, np.newaxis]).reshape(-1, 1, 1)
    rings = np.exp(-(((abs(offsets) - np.linspace(0.25, 0.88, _RINGS)) / 0.11) ** 2) / 2)
    waves = np.exp(1j * np.arange(_HARMONICS + 1)[:, np.newaxis] * np.angle(offsets))
    filters = waves * rings / np.linalg.norm(rings, axis=0)
    return filters.astype(np.complex64).reshape(side**2, -1).view(np.float32)


def _describe(responses: np.ndarray) -> np.ndarray:
    """Each harmonic's strength on each ring, and how well neighbouring rings agree in phase."""
    harmonics = responses.view(np.complex64).reshape(len(responses), -1, _RINGS)
    waves = harmonics[:, 1:]
    strengths = abs(waves)
    agreement = (waves[..., 1:] * waves[..., :-1].conj()).real
    agreement /= np.sqrt(strengths[..., 1:] * strengths[..., :-1]) + 1e-6
    parts = [0.6 * harmonics[:, 0].real, 1.5 * strengths, agreement]
    rows = np.hstack([part.reshape(len(responses), -1) for part in parts])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6
    return (127 * rows).round().astype(np.int8)
