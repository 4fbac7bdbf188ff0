"""Rings and sectors over a region, and how a detection is shared among them (Eqs. 2 and 3)."""

import math

import numpy as np

from edgewise.hoc.inference import Detections
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

Region = tuple[float, float, float, float]


def partition_gaussians(rings: int, sectors: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean (M, 2) and covariance (M, 2, 2) of each partition's area, ring by ring from inside.

    The region spans -1 to 1 in x and y. Rings of equal width fill the circle inside it, and
    sectors start at the x axis.
    """
    ring, sector = np.divmod(np.arange(rings * sectors), sectors)
    inner, outer = ring / rings, (ring + 1) / rings
    distance = 2 / 3 * (outer**3 - inner**3) / (outer**2 - inner**2) * np.sinc(1 / sectors)
    mean_square = (outer**2 + inner**2) / 2
    along = mean_square * (1 + np.sinc(2 / sectors)) / 2 - distance**2
    across = mean_square * (1 - np.sinc(2 / sectors)) / 2
    angle = 2 * np.pi * (sector + 0.5) / sectors
    outward = np.column_stack([np.cos(angle), np.sin(angle)])
    radial = outward[:, :, None] * outward[:, None, :]
    covariances = along[:, None, None] * radial + across[:, None, None] * (np.eye(2) - radial)
    return distance[:, None] * outward, covariances


class Partitions:
    """Pools detections into a histogram over (partition, part)."""

    def __init__(self, rings: int, sectors: int, gate: float, covariance_scale: float) -> None:
        means, covariances = partition_gaussians(rings, sectors)
        precisions = np.linalg.inv(covariances * covariance_scale)
        xx, xy, yy = precisions[:, 0, 0], precisions[:, 0, 1], precisions[:, 1, 1]
        log_heights = np.log(np.linalg.det(precisions)) / 2
        self._gaussians = np.array([*means.T, xx / 2, xy, yy / 2, log_heights], order="C")
        self._gate = float(gate)

    def histogram(self, detections: Detections, box: Region) -> np.ndarray:
        """float32 (M * L,) summing to 1, or zeros, from the cells whose middle is in the box."""
        sums = np.zeros((self._gaussians.shape[1], detections.scores.shape[1]), np.float32)
        _pool(*detections, *map(float, box), self._gaussians, self._gate, sums)
        return sums.reshape(-1) / (sums.sum() or 1)  # The paper's factor alpha.


# A Gaussian this far below the highest, in logs, is lost when added to it in float32.
NEGLIGIBLE = -17.0


@compiled()
def _pool(
    positions: np.ndarray,
    scores: np.ndarray,
    left: float,
    top: float,
    width: float,
    height: float,
    gaussians: np.ndarray,
    gate: float,
    sums: np.ndarray,
) -> None:
    partitions, parts = sums.shape
    weights = np.empty(partitions)
    for cell in range(len(positions)):
        x = 2 * (positions[cell, 0] - left) / width - 1
        y = 2 * (positions[cell, 1] - top) / height - 1
        if not (-1 <= x <= 1 and -1 <= y <= 1):
            continue
        highest = -math.inf  # The logarithms of Eq. 3's Gaussians, and the highest of them.
        for m in range(partitions):
            dx, dy = x - gaussians[0, m], y - gaussians[1, m]
            distance = (gaussians[2, m] * dx + gaussians[3, m] * dy) * dx + gaussians[4, m] * dy**2
            weights[m] = gaussians[5, m] - distance
            highest = max(highest, weights[m])
        # Relative to the highest, which is 1, so that they cannot all underflow.
        total = 0.0
        for m in range(partitions):
            below = np.float32(weights[m] - highest)
            weights[m] = math.exp(below) if below > NEGLIGIBLE else 0.0
            total += weights[m]
        # Eq. 3's weights are these over their total. If even the highest is under Eq. 2's gate,
        # the gate is left open, so that the detection still counts.
        floor = gate * total if gate * total <= 1 else 0.0
        passed = 0.0
        for m in range(partitions):
            weights[m] *= weights[m] >= floor
            passed += weights[m]
        for m in range(partitions):  # Eq. 2's sum, for every part at this cell.
            if weights[m] > 0:
                add_scaled(sums, m * parts, scores, cell * parts, parts, weights[m] / passed)


@compiled(inline="always")
def add_scaled(
    target: np.ndarray, at: int, source: np.ndarray, start: int, count: int, factor: float
) -> None:
    """target.flat[at : at + count] += factor * source.flat[start : start + count]"""
    whole = count - count % simd.LANES
    for k in range(0, whole, simd.LANES):
        summed = simd.fma(simd.load(source, start + k), factor, simd.load(target, at + k))
        simd.store(target, at + k, summed)
    for k in range(whole, count):
        target.flat[at + k] += np.float32(factor) * source.flat[start + k]
