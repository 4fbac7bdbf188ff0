"""More training patches from those at hand: mirrored, moved, turned, blurred and relit."""

from typing import NamedTuple

import numpy as np

from edgewise.boosting.channels import plain_array
from edgewise.boosting.symmetry import Symmetries, turn
from edgewise.runtime.jit import compiled


class Jitter(NamedTuple):
    """The largest change of each kind. Each is drawn uniformly."""

    shift: float = 0.08
    """A share of the patch's shorter side."""
    scale: float = 0.16
    """A natural logarithm, as are stretch, gamma and lighting."""
    stretch: float = 0.08
    degrees: float = 10.0
    gamma: float = 0.5
    lighting: float = 0.6
    """How much brighter a side gets than the centre."""
    blur: float = 0.8
    """The share of a 3x3 binomial blur."""
    mirror: bool = True


def with_copies(
    patches: np.ndarray,
    positive: np.ndarray,
    copies: int,
    symmetries: Symmetries,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The patches and `copies` times as many more: mirror images if allowed, and jittered ones.

    Half of the jittered ones are negatives, or the traces of resampling would mark the positives.
    """
    views = [patches, patches[:, :, ::-1]] if symmetries.mirror else [patches]
    half = len(patches) * (copies + 1 - len(views)) // 2
    sources = np.concatenate(
        [np.resize(np.flatnonzero(kind), half) for kind in (positive, ~positive)]
    )
    jittered = jitter(patches, sources, patches.shape[1:], Jitter(mirror=symmetries.mirror), rng)
    if symmetries.background:
        turn(jittered[half:], *(rng.random((3, half)) < 0.5))
    labels = np.concatenate([np.tile(positive, len(views)), positive[sources]])
    return np.concatenate([*views, jittered]), labels


def jitter(
    images: np.ndarray,
    sources: np.ndarray,
    shape: tuple[int, ...],
    most: Jitter,
    rng: np.random.Generator,
    zoom: float = 1.0,
) -> np.ndarray:
    """A randomly changed patch from the centre of each of images[sources].

    A pixel of the patch spans about `zoom` pixels of its image.
    """
    count = len(sources)

    def draw(limit: float, columns: int = 1) -> np.ndarray:
        return rng.uniform(-limit, limit, (count, columns))

    angle = np.radians(draw(most.degrees))[:, 0]
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    steps = zoom * np.exp(draw(most.scale) + draw(most.stretch) * [0.5, -0.5])
    steps[:, 1] *= rng.choice([-1 if most.mirror else 1, 1], count)
    maps = np.empty((count, 2, 3))  # From (y, x, 1) about the patch's centre to the image.
    maps[:, :, :2] = rotation.transpose(2, 0, 1) * steps[:, None]
    maps[:, :, 2] = (np.array(images.shape[1:]) - 1) / 2 + zoom * draw(most.shift * min(shape), 2)
    blurs = abs(draw(most.blur))[:, 0]
    gammas = np.exp(draw(most.gamma))[:, 0]
    slopes = draw(most.lighting, 2) * 2 / shape
    patches = np.empty((count, *shape), np.uint8)
    _render(plain_array(images), sources, maps, blurs, gammas, slopes, patches)
    return patches


@compiled()
def _render(
    images: np.ndarray,
    sources: np.ndarray,
    maps: np.ndarray,
    blurs: np.ndarray,
    gammas: np.ndarray,
    slopes: np.ndarray,
    patches: np.ndarray,
) -> None:
    _, height, width = patches.shape
    warped = np.empty((height + 2, width + 2))
    lit = np.empty((height, width))
    curve = np.empty(34)
    for n in range(len(patches)):
        image = images[sources[n]]
        for row in range(height + 2):
            for column in range(width + 2):
                y, x = row - (height + 1) / 2, column - (width + 1) / 2
                warped[row, column] = _bilinear(
                    image,
                    maps[n, 0, 0] * y + maps[n, 0, 1] * x + maps[n, 0, 2],
                    maps[n, 1, 0] * y + maps[n, 1, 1] * x + maps[n, 1, 2],
                )
        for knot in range(len(curve)):
            curve[knot] = 255 * (knot * 8 / 255) ** gammas[n]
        step, brightest = np.exp(slopes[n, 1]), 255.0
        for y in range(height):
            light = np.exp(slopes[n, 0] * (y - height / 2) - slopes[n, 1] * width / 2)
            for x in range(width):
                blurred = 0.0
                for dy in range(3):
                    across = warped[y + dy, x] + 2 * warped[y + dy, x + 1] + warped[y + dy, x + 2]
                    blurred += across / (8 if dy == 1 else 16)
                level = (blurs[n] * blurred + (1 - blurs[n]) * warped[y + 1, x + 1]) / 8
                knot = int(level)
                toned = curve[knot] + (level - knot) * (curve[knot + 1] - curve[knot])
                lit[y, x] = toned * light
                brightest = max(brightest, lit[y, x])
                light *= step
        for y in range(height):
            for x in range(width):
                patches[n, y, x] = lit[y, x] * (255 / brightest) + 0.5


@compiled(inline="always")
def _bilinear(image: np.ndarray, y: float, x: float) -> float:
    """Beyond the border, the image continues with its edge pixels."""
    height, width = image.shape
    y, x = min(max(y, 0.0), height - 1.0), min(max(x, 0.0), width - 1.0)
    top, left = int(y), int(x)
    bottom, right = min(top + 1, height - 1), min(left + 1, width - 1)
    upper = image[top, left] * (1 - (x - left)) + image[top, right] * (x - left)
    lower = image[bottom, left] * (1 - (x - left)) + image[bottom, right] * (x - left)
    return upper + (y - top) * (lower - upper)
