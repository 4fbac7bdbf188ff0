"""Align a thumbnail with samples of another, and measure how far apart the two images remain.

A warp is a (2, 3) affine map from the sampled image's (x, y, 1) to the thumbnail's (x, y). Both
images span -0.5 to 0.5. Arguments have a row for each pair; `images` says which thumbnail is whose.
"""

import numpy as np
from PIL import Image

from edgewise.evaluation.signatures import SIDE
from edgewise.runtime.threads import blocks

_ZOOM = 4  # Enlarged this much, the nearest pixel is as good as an interpolated one.
_WIDTH = _ZOOM * SIDE + 8  # With a border of zeros.
_RESAMPLED = Image.fromarray(np.eye(SIDE, dtype=np.float32)).resize(
    (SIDE, _ZOOM * SIDE), Image.Resampling.LANCZOS
)
_ENLARGE = np.pad(np.asarray(_RESAMPLED), [(4, 4), (0, 0)])
_DISC = 0.42  # Beyond it lie the corners that a rotation fills in.
_STEPS = 3
_SOFTENING = np.array([0, 0.5, 1], np.float32).reshape(-1, 1, 1)
FITTED = 192
"""How many of the fine samples fit a warp. All of them then measure its distance."""


def _scattered(count: int, width: float) -> np.ndarray:
    """Points (x, y, 1) of the R2 sequence, of which any first few cover the square evenly."""
    points = (np.outer([0.7548776662, 0.5698402910], np.arange(count)) + 0.5) % 1 - 0.5
    points = (np.floor(width * points * _ZOOM * SIDE) + 0.5) / (_ZOOM * SIDE)
    return np.vstack([points, np.ones(count)]).astype(np.float32)


COARSE_POINTS = _scattered(80, 0.74)
FINE_POINTS = _scattered(640, 0.94)
_ANGLES = np.radians(np.arange(0, 360, 15))
_ROTATIONS = np.array([[np.cos(_ANGLES), -np.sin(_ANGLES)], [np.sin(_ANGLES), np.cos(_ANGLES)]]).T
# Quarter turns also come stretched either way, as by a crop to another shape.
_UNMIRRORED = np.vstack(
    [_ROTATIONS, _ROTATIONS[::6] * [1.15, 0.87], _ROTATIONS[::6] * [0.87, 1.15]]
)
_TURNS = np.vstack([_UNMIRRORED, _UNMIRRORED * [1, -1]]).astype(np.float32)


def samples(band: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A band's int8 values at these points."""
    columns, rows = _ENLARGE[_pixel(points[:2])]
    values = np.einsum("nip,pi->np", band @ columns.T, rows)
    return (32 * values).round().clip(-127, 127).astype(np.int8)


def enlarged(band: np.ndarray) -> np.ndarray:
    return _ENLARGE @ band @ _ENLARGE.T


def best_turns(
    coarse: np.ndarray,
    images: np.ndarray,
    wanted: np.ndarray,
    origins: np.ndarray,
    targets: np.ndarray,
    zooms: np.ndarray,
) -> np.ndarray:
    """Warps that take `origins` to `targets`, turned and mirrored to fit the `wanted` samples."""
    linear = _TURNS * zooms.reshape(-1, 1, 1, 1)
    shifts = targets[:, np.newaxis] - np.einsum("ntij,nj->nti", linear, origins)
    warps = np.concatenate([linear, shifts[..., np.newaxis]], axis=-1)
    best = np.empty(len(images), int)
    for block in blocks(len(images), 32):  # Small arrays stay in the cache.
        points = warps[block].transpose(0, 2, 1, 3).reshape(-1, 3) @ COARSE_POINTS
        flat = _flat(images[block], points.reshape(len(images[block]), 2, -1))
        values = coarse.take(flat).reshape(len(flat), len(_TURNS), -1)
        best[block] = (np.vecdot(values, wanted[block, np.newaxis]) / _lengths(values)).argmax(1)
    return warps[np.arange(len(images)), best]


def refined(
    band: np.ndarray, images: np.ndarray, wanted: np.ndarray, points: np.ndarray, warps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The warps after a few Lucas-Kanade steps, and the correlation before the last of them."""
    for _ in range(_STEPS):
        moved = warps @ points
        flat, shared = _flat(images, moved), _shared(points, moved, 0.46)
        values, target = band.take(flat) * shared, wanted * shared
        slopes = [
            (band.take(flat + step) - band.take(flat - step)) * shared for step in (1, _WIDTH)
        ]
        jacobian = np.hstack([slope[:, np.newaxis] * points for slope in slopes])
        jacobian *= (_ZOOM * SIDE / 2 / _lengths(values))[:, np.newaxis, np.newaxis]
        values /= _lengths(values)[:, np.newaxis]
        target /= _lengths(target)[:, np.newaxis]
        correlation = np.vecdot(values, target)
        errors = target - values * correlation[:, np.newaxis]
        # Damped, since straight edges leave some directions undecided.
        normal = jacobian @ jacobian.mT + np.eye(6, dtype=np.float32)
        warps = warps + np.linalg.solve(normal, jacobian @ errors[..., np.newaxis]).reshape(
            -1, 2, 3
        )
    return warps, correlation


def distances(
    coarse: np.ndarray, fine: np.ndarray, images: np.ndarray, wanted: np.ndarray, warps: np.ndarray
) -> np.ndarray:
    """One less the correlation with `wanted` fine detail; 1 if no copy is made by such a warp."""
    moved = warps @ FINE_POINTS
    flat = _flat(images, moved)
    # Mixing in coarse detail softens the thumbnail, to match a blurred or reduced copy.
    values = (1 - _SOFTENING) * fine.take(flat) + _SOFTENING * coarse.take(flat)

    def distance(mask: np.ndarray) -> np.ndarray:
        ours, theirs = values * mask, wanted * mask
        return 1 - (np.vecdot(ours, theirs) / (_lengths(ours) * _lengths(theirs))).max(axis=0)

    shared = (abs(moved) < 0.47).all(axis=1)
    # The corners count for less, since they may be filled in, but an object may lie there too.
    found = np.maximum(distance(_shared(FINE_POINTS, moved, _DISC)), distance(shared) / 3)
    longest, shortest = np.linalg.svd(warps[..., :2], compute_uv=False).T
    # A zoom shifts the band, which alone parts true copies by about this much.
    found -= 0.15 * (np.log(longest + 1e-6) ** 2 + np.log(shortest + 1e-6) ** 2)
    overlap = shared.mean(axis=1)
    less, more = np.sort([overlap, overlap * longest * shortest], axis=0)  # Shares of each image.
    plausible = (less > 0.33) & (more > 0.68) & (longest < 1.5 * shortest)
    return np.where(plausible, found.clip(0, 1), 1)


def _shared(points: np.ndarray, moved: np.ndarray, radius: float) -> np.ndarray:
    """Which points lie this near to the centre of both images."""
    farther = np.maximum(points[0] ** 2 + points[1] ** 2, moved[:, 0] ** 2 + moved[:, 1] ** 2)
    return (farther < radius**2).astype(np.float32)


def _pixel(positions: np.ndarray) -> np.ndarray:
    return (positions * (_ZOOM * SIDE) + _WIDTH / 2).clip(1, _WIDTH - 2).astype(np.int32)


def _flat(images: np.ndarray, points: np.ndarray) -> np.ndarray:
    pixels = _pixel(points)
    return pixels[:, 1] * _WIDTH + pixels[:, 0] + (images * _WIDTH**2).astype(np.int32)[:, None]


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(rows, rows)) + 1e-6
