"""Keypoints of thumbnails, and a search for like ones, which proposes pairs of images to align.

A keypoint's descriptor does not change as the image is turned or mirrored.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edgewise.evaluation.signatures import SIDE, blurred
from edgewise.runtime.threads import thread_map

RADII = np.array([8.2, 9.7, 11.5, 13.6, 16.1, 19.0])  # Of the patches, in thumbnail pixels.
_BLOBS = (7, 7, 5, 4, 2, 0)  # At each radius, beside the thumbnail's centre.
SCALES = np.repeat(range(len(RADII)), np.add(_BLOBS, 1))
"""Each keypoint's place in `RADII`."""
INDEXED = np.flatnonzero(np.isin(SCALES, (1, 2)))
"""The keypoints to search among. Queries bring every radius, and so cover a range of zooms."""

_DENSE_RADII = RADII[1] * 1.088 ** np.arange(-3, 8)
_NUDGES = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
_PAD = 8  # How far a patch may reach past the thumbnail.

_RINGS = 4
_HARMONICS = 7
DESCRIPTOR_SIZE = _RINGS + _HARMONICS * (2 * _RINGS - 1)

_LEAF = 2048
_MATCHES = 2
CANDIDATES = 8


def keypoints(coarse: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(images, keypoints, 2) uint8 rows and columns of pixel corners, and int8 descriptors."""
    places = [_blobs(coarse, radius, count) for radius, count in zip(RADII, _BLOBS, strict=True)]
    return np.hstack(places).astype(np.uint8), _describe_patches(coarse, places, RADII)


def dense_descriptors(coarse: np.ndarray) -> np.ndarray:
    """Descriptors at more radii, more blobs and the places beside them, for a closer match."""
    blobs = [_blobs(coarse, radius, int(16 - 0.75 * radius)) for radius in _DENSE_RADII]
    places = [(each[:, :, np.newaxis] + _NUDGES).reshape(len(coarse), -1, 2) for each in blobs]
    return _describe_patches(coarse, places, _DENSE_RADII)


def unit_bytes(rows: np.ndarray) -> np.ndarray:
    """int8 rows of length 127."""
    lengths = np.sqrt(np.vecdot(rows, rows))[..., np.newaxis]
    return (rows * (127 / (lengths + 1e-6))).round().astype(np.int8)


def like_keypoints(
    queries: np.ndarray, indexed: np.ndarray, same: bool, threads: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """(images, keypoints, matches) flat numbers of like indexed keypoints, and their cosines.

    A tree halves the indexed keypoints along their principal axis until few are left, and each
    query searches one leaf. It may miss its best match, but an image has many keypoints to try.
    If the two arrays describe the `same` images, none is matched with itself.
    """
    asked, known = queries.reshape(-1, DESCRIPTOR_SIZE), indexed.reshape(-1, DESCRIPTOR_SIZE)
    matches = np.zeros((len(asked), _MATCHES), np.int32)
    likeness = np.zeros(matches.shape, np.float32)

    def search(node: tuple[np.ndarray, np.ndarray]) -> None:
        seekers, members = node[0], np.sort(node[1])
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

    list(thread_map(search, _leaves(asked, known), threads))
    shape = (*queries.shape[:2], _MATCHES)
    return matches.reshape(shape), likeness.reshape(shape)


def candidates(matches: np.ndarray, likeness: np.ndarray) -> tuple[np.ndarray, ...]:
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


def _leaves(asked: np.ndarray, known: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The numbers of the queries and of the indexed keypoints in each leaf of the tree."""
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
        else:
            yield seekers, members


def _describe_patches(
    coarse: np.ndarray, places: list[np.ndarray], radii: np.ndarray
) -> np.ndarray:
    images, responses = np.arange(len(coarse))[:, np.newaxis], []
    padded = np.pad(coarse, [(0, 0), (_PAD, _PAD), (_PAD, _PAD)])
    for radius, centres in zip(radii, places, strict=True):
        side = 2 * int(radius) + 2
        rows, columns = np.moveaxis(centres + _PAD - side // 2, -1, 0)
        patches = sliding_window_view(padded, (side, side), axis=(1, 2))[images, rows, columns]
        flat = patches.reshape(-1, side**2) @ _filters(radius, side)
        responses.append(_invariants(flat).reshape(len(coarse), -1, DESCRIPTOR_SIZE))
    return np.hstack(responses)


def _blobs(coarse: np.ndarray, radius: float, count: int) -> np.ndarray:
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
    found = margin + np.dstack(np.divmod(chosen, inner.shape[2]))
    return np.hstack([np.full((len(coarse), 1, 2), SIDE // 2), found])


@cache
def _filters(radius: float, side: int) -> np.ndarray:
    """(pixels, harmonics x rings x 2): the cosine and sine of each circular harmonic on rings."""
    axis = (np.arange(side) - (side - 1) / 2) / radius
    offsets = (axis + 1j * axis[:, np.newaxis]).reshape(-1, 1, 1)
    rings = np.exp(-(((abs(offsets) - np.linspace(0.25, 0.88, _RINGS)) / 0.11) ** 2) / 2)
    waves = np.exp(1j * np.arange(_HARMONICS + 1)[:, np.newaxis] * np.angle(offsets))
    filters = waves * rings / np.linalg.norm(rings, axis=0)
    return filters.astype(np.complex64).reshape(side**2, -1).view(np.float32)


def _invariants(responses: np.ndarray) -> np.ndarray:
    """Each harmonic's strength on each ring, and how well neighbouring rings agree in phase."""
    harmonics = responses.view(np.complex64).reshape(len(responses), -1, _RINGS)
    waves = harmonics[:, 1:]
    strengths = abs(waves)
    agreement = (waves[..., 1:] * waves[..., :-1].conj()).real
    agreement /= np.sqrt(strengths[..., 1:] * strengths[..., :-1]) + 1e-6
    parts = [0.6 * harmonics[:, 0].real, 1.5 * strengths, agreement]
    return unit_bytes(np.hstack([part.reshape(len(responses), -1) for part in parts]))
