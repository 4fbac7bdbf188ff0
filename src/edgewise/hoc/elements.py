"""Layer 1: the sparse oriented edge elements that parts are composed of."""

from typing import NamedTuple

import numpy as np

from edgewise.errors import InputError
from edgewise.hoc.gabor import ORIENTATIONS, edge_energy
from edgewise.io.resampling import resize_long_side, to_grey
from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

MIN_ENERGY = 0.1  # of the image's strongest
MAX_STRONGER_NEIGHBOURS = 2
MIN_SHARE = 0.6  # of the pixel's strongest orientation
RESPONSE_POWER = 0.7
# One pixel that is one grey level off has energy 1. Far below that lies only rounding error.
BLANK_ENERGY = 0.05
MIN_LONG_SIDE, MAX_LONG_SIDE = 16, 4096


class Elements(NamedTuple):
    """The edge pixels of an image, in reading order."""

    shape: tuple[int, int]  # the image's height and width
    positions: np.ndarray  # int32 (n, 2): x, y
    responses: np.ndarray  # float32 (n, 6): in 0..1, and 0 where that orientation has no element


def check_long_side(long_side: int) -> None:
    if long_side not in range(MIN_LONG_SIDE, MAX_LONG_SIDE + 1):
        raise InputError(
            f"long_side must be from {MIN_LONG_SIDE} to {MAX_LONG_SIDE} pixels, not {long_side}."
        )


def image_elements(image: np.ndarray, long_side: int) -> Elements:
    """The elements of a uint8 grey or RGB image, once scaled to this long side."""
    grey = resize_long_side(to_grey(image), long_side)
    return find_elements(edge_energy(grey), grey.shape[1])


def find_elements(energy: np.ndarray, width: int) -> Elements:
    """Thin the `edge_energy` of an image that is `width` pixels wide."""
    strongest = _strongest_with_border(energy)
    peak = strongest.max()
    positions = _ridge_pixels(strongest, np.float32(max(MIN_ENERGY * peak, BLANK_ENERGY)))
    return Elements((len(energy), width), positions, _responses(energy, strongest, positions, peak))


@compiled()
def _strongest_with_border(energy: np.ndarray) -> np.ndarray:
    height, _, width = energy.shape
    strongest = np.zeros((height + 2, width + 2), np.float32)
    for y in range(height):
        for x in range(0, width, simd.LANES):
            best = simd.splat(0)
            for orientation in range(ORIENTATIONS):
                at = (y * ORIENTATIONS + orientation) * width + x
                best = simd.maximum(best, simd.load(energy, at))
            simd.store(strongest, (y + 1) * (width + 2) + x + 1, best)
    return strongest


@compiled()
def _ridge_pixels(strongest: np.ndarray, floor: np.float32) -> np.ndarray:
    """Pixels that reach the floor and are among the top three of their 3x3 neighbourhood."""
    span = strongest.shape[1]
    height, width = strongest.shape[0] - 2, span - 2
    positions = np.empty((height * width + 1, 2), np.int32)
    one, count = simd.splat(1), np.uint64(0)
    for y in range(height):
        for x in range(0, width, simd.LANES):
            centre = simd.load(strongest, (y + 1) * span + x + 1)
            stronger = simd.splat(0)
            for dy in range(3):
                for dx in range(3):
                    neighbour = simd.load(strongest, (y + dy) * span + x + dx)
                    stronger += simd.select(neighbour > centre, one, 0)
            kept = simd.bits(centre >= floor) & simd.bits(stronger <= MAX_STRONGER_NEIGHBOURS)
            if kept:
                for lane in range(simd.LANES):
                    positions[count, 0], positions[count, 1] = x + lane, y
                    count += np.uint64(kept >> lane & 1)
    return positions[: np.int64(count)]


@compiled()
def _responses(
    energy: np.ndarray, strongest: np.ndarray, positions: np.ndarray, peak: np.float32
) -> np.ndarray:
    responses = np.empty((len(positions), ORIENTATIONS), np.float32)
    present, count = np.empty(responses.size + 1, np.uint32), np.uint64(0)
    for pixel in range(len(positions)):
        x, y = np.uint32(positions[pixel, 0]), np.uint32(positions[pixel, 1])
        floor = np.float32(MIN_SHARE) * strongest[y + 1, x + 1]
        for orientation in range(ORIENTATIONS):
            value = energy[y, orientation, x]
            responses[pixel, orientation] = value * np.float32(value >= floor)
            present[count] = pixel * ORIENTATIONS + orientation
            count += np.uint64(value >= floor)
    for at in present[:count]:
        responses.flat[at] = (responses.flat[at] / peak) ** np.float32(RESPONSE_POWER)
    return responses
