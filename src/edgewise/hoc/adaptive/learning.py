"""Learn a kind's words from sampled neighbourhoods: principal components, and then k-means."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from edgewise.hoc.adaptive import encoding
from edgewise.hoc.adaptive.codebook import Codebook
from edgewise.hoc.adaptive.descriptor import AdaptiveDescriptor
from edgewise.hoc.adaptive.kinds import Kind
from edgewise.hoc.adaptive.points import WEIGHT, points_of
from edgewise.hoc.adaptive.pyramid import Pyramid, build_pyramid
from edgewise.runtime.threads import one_blas_thread, thread_map

SAMPLES = 12_000
WHITENING = 0.7  # 0 keeps the components' variances, and 1 makes them equal.
ITERATIONS = 8
# How much the ring's differences count, and the point's lightness and hue. Light changes most.
_COLOUR_WEIGHTS = [0.7] * 24 + [0.25, 2, 2]


def learn_descriptor(
    kinds: Sequence[Kind],
    images: Sequence[Any],
    read: Callable[[Any], np.ndarray],
    side: int,
    seed: int = 0,
    threads: int = 1,
) -> AdaptiveDescriptor:
    """Learn each kind's words from the uint8 images that `read` gives. No labels are used."""

    def draw(number: int) -> list[np.ndarray]:
        pyramid, random = (
            build_pyramid(read(images[number]), side),
            np.random.default_rng([seed, number]),
        )
        return [sample(kind, pyramid, SAMPLES // len(images), random) for kind in kinds]

    def learn(number: int) -> Codebook:
        samples = np.concatenate([each[number] for each in drawn])
        return learn_codebook(kinds[number], samples, np.random.default_rng(seed))

    drawn = list(thread_map(draw, range(len(images)), threads))
    with one_blas_thread():
        return AdaptiveDescriptor(list(thread_map(learn, range(len(kinds)), threads)), side)


def sample(kind: Kind, pyramid: Pyramid, count: int, random: np.random.Generator) -> np.ndarray:
    """`count` neighbourhoods, drawn in proportion to their weights from twice as many."""
    points = points_of(kind, pyramid)
    drawn = np.resize(random.permutation(len(points.starts)), 2 * count)
    starts, fields = points.starts[drawn], points.fields[drawn]
    values = np.empty((len(starts), kind.width + 1), np.float32)
    orders = kind.taps.orders
    encoding.gather(pyramid.cells, starts, points.offsets, orders, kind.steered, values, fields)
    waits = random.exponential(size=len(starts)) / (fields[:, WEIGHT] + 1e-3)
    return values[np.argsort(waits)[:count], :-1]


def learn_codebook(kind: Kind, samples: np.ndarray, random: np.random.Generator) -> Codebook:
    weights = np.ones(kind.width, np.float32)
    if kind.colour:
        weights[-len(_COLOUR_WEIGHTS) :] = _COLOUR_WEIGHTS
    mirror = np.arange(kind.width) if kind.steered else kind.mirror
    mean = samples.mean(axis=0)
    mean = (mean + mean[mirror]) / 2
    centred = (samples - mean) * weights
    axes, parity = _whitening(centred, mirror, kind.dimensions)
    points = centred @ axes
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
    signs = np.array([np.ones_like(parity), parity], np.float32)[: kind.hands, np.newaxis]
    words, variances = _k_means(points, kind.words // kind.hands, signs, random)
    axes *= weights[:, np.newaxis]
    paired = [(each * signs).reshape(kind.words, -1) for each in (words, variances**-0.5)]
    return Codebook(kind, np.ascontiguousarray(np.vstack([axes, -mean @ axes])), *paired)


def _whitening(rows: np.ndarray, mirror: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Scaled principal axes of the rows and their mirror images, and their signs in a mirror."""
    moments = (rows.T @ rows).astype(float) / len(rows)
    moments = (moments + moments[np.ix_(mirror, mirror)]) / 2
    # Adding the mirror itself parts the even axes from the odd ones, even if their variances tie.
    shift = np.trace(moments) + 1e-6
    shifted, axes = np.linalg.eigh(moments + shift * np.eye(len(mirror))[mirror])
    parity = np.sign(shifted)
    variances = np.maximum(shifted - shift * parity, 0)
    kept = np.argsort(-variances, kind="stable")[:count]
    # The floor keeps whitening from magnifying directions that these images leave empty.
    axes = axes[:, kept] * (variances[kept] + 1e-3 * variances.max() + 1e-8) ** (-WHITENING / 2)
    return axes.astype(np.float32), parity[kept]


def _k_means(
    points: np.ndarray, count: int, signs: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Means and variances of clusters that each stand for themselves times each of `signs`."""
    words = points[random.choice(len(points), count, replace=False)]
    for _ in range(ITERATIONS):
        every = (words * signs).reshape(-1, words.shape[1])
        closeness = points @ every.T
        closeness -= np.square(every).sum(axis=1) / 2
        hand, nearest = np.divmod(closeness.argmax(axis=1), count)
        turned = points * signs[hand, 0] if len(signs) > 1 else points
        sizes = np.bincount(nearest, minlength=count).clip(1).astype(np.float32)
        means = csc_array(
            (1 / sizes[nearest], nearest, np.arange(len(points) + 1)), (count, len(points))
        )
        words = means @ turned
    variances = means @ np.square(turned - words[nearest])
    return words, 0.9 * variances + 0.1 * variances.mean(axis=0) + 1e-4
