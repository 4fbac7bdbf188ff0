"""Learning layer 3: principal components and k-means over the neighbourhoods of general images."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from edgewise.errors import InputError
from edgewise.hoc.cells import scales
from edgewise.hoc.elements import check_long_side
from edgewise.hoc.inference import PartFinder
from edgewise.hoc.neighbourhoods import neighbourhoods
from edgewise.hoc.parts import Parts
from edgewise.hoc.vocabulary import Codebook, Vocabulary
from edgewise.runtime.threads import one_blas_thread, thread_map

WHITENING = 0.8  # 0 keeps the components' variances, and 1 makes them equal.
ITERATIONS = 12


class CodebookSettings(NamedTuple):
    """How to learn one kind of evidence. `Codebook` explains the last four fields."""

    channels: int | None  # what each cell is reduced to, if anything
    dimensions: int
    words: int
    side: int
    strides: tuple[int, ...]
    faint: float
    weight: float


CODEBOOK_SETTINGS = {
    "parts": CodebookSettings(16, 32, 16, 2, (2, 1, 1, 1), 2.0, 0.4),
    "energy": CodebookSettings(None, 32, 32, 3, (2, 1, 1, 1), 2.0, 1.0),
    "gradients": CodebookSettings(None, 48, 32, 3, (2, 1, 1, 1), 2.0, 1.0),
    "colour": CodebookSettings(None, 16, 16, 3, (4, 2, 2, 2), 0.0, 0.4),
    "patterns": CodebookSettings(16, 32, 16, 2, (2, 2, 1, 1), 0.0, 0.4),
}


def learn_vocabulary(
    images: Iterable[np.ndarray],
    library: Parts,
    long_side: int = 300,
    samples: int = 50_000,
    threads: int = 1,
    all_settings: Mapping[str, CodebookSettings] = CODEBOOK_SETTINGS,
) -> Vocabulary:
    """A codebook for each settings, from about `samples` neighbourhoods of uint8 RGB images."""
    check_long_side(long_side)
    images, finder = list(images), PartFinder(library)
    if not images:
        raise InputError("There are no images to learn a vocabulary from.")

    def sample(number: int) -> dict[str, np.ndarray]:
        levels = list(scales(images[number], long_side, finder))
        count, random = -(-samples // len(images) // len(levels)), np.random.default_rng(number)
        return {
            kind: np.concatenate(
                [_draw(s.evidence(kind), settings.side, count, random) for s in levels]
            )
            for kind, settings in all_settings.items()
        }

    drawn = list(thread_map(sample, range(len(images)), threads))

    def learn(kind: str) -> Codebook:
        return _learn_codebook(
            np.concatenate([each[kind] for each in drawn]), kind, all_settings[kind]
        )

    with one_blas_thread():
        codebooks = dict(zip(all_settings, thread_map(learn, all_settings, threads), strict=True))
    return Vocabulary(library, codebooks)


def _draw(cells: np.ndarray, side: int, count: int, random: np.random.Generator) -> np.ndarray:
    """Up to `count` neighbourhoods, as (neighbourhood, cell, channel)."""
    found = neighbourhoods(cells, side, 1)
    starts = random.permutation(found.starts)[:count]
    return found.cells[starts[:, None] + found.taps].reshape(len(starts), side * side, -1)


def _learn_codebook(samples: np.ndarray, kind: str, settings: CodebookSettings) -> Codebook:
    reduction = None
    if settings.channels:
        reduction = _components(samples.reshape(-1, samples.shape[2]), settings.channels)[1]
        samples = samples @ reduction
    values = samples.reshape(len(samples), -1)
    contrasts = np.linalg.norm(values, axis=1) / settings.side
    values = values * (1 / np.sqrt(contrasts * contrasts + 1))[:, None]  # as `embed` does
    mean = values.mean(axis=0, dtype=float).astype(np.float32)
    variances, directions = _components(values - mean, settings.dimensions)
    if len(values) < 4 * settings.words or variances[0] < 1e-9:
        raise InputError(f"These images are too few or too plain to learn words for {kind}.")
    # The floor keeps whitening from magnifying directions that these images leave empty.
    projection = directions * (variances + 1e-5 * variances[0]) ** (-WHITENING / 2)
    points = (values - mean) @ projection
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
    layout = settings.side, list(settings.strides), settings.faint, settings.weight
    words, spreads = _k_means(points, settings.words)
    return Codebook(*layout, reduction, projection, mean @ projection, words, spreads)


def _components(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest second moments and their directions, padded with zeros if there are too few."""
    rows = rows.astype(float)
    moments, directions = np.linalg.eigh(rows.T @ rows / len(rows))
    moments, directions = moments[::-1][:count], directions[:, ::-1][:, :count]
    # The sign is arbitrary, and a mirror-symmetric direction has no largest entry to fix it by.
    directions *= np.where(np.random.default_rng(0).random(len(directions)) @ directions < 0, -1, 1)
    missing = (0, count - len(moments))
    directions = np.ascontiguousarray(np.pad(directions, ((0, 0), missing)), np.float32)
    return np.pad(moments, missing).astype(np.float32), directions


def _k_means(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The clusters' means and variances, the latter drawn a little toward their common value."""
    words = points[np.random.default_rng(0).choice(len(points), count, replace=False)]
    for _ in range(ITERATIONS):
        nearest = (points @ words.T - (words * words).sum(axis=1) / 2).argmax(axis=1)
        members = np.eye(count, dtype=np.float32)[nearest].T
        sizes = members.sum(axis=1, keepdims=True).clip(1)
        words = members @ points / sizes
    variances = members @ (points - words[nearest]) ** 2 / sizes
    return words, 0.9 * variances + 0.1 * variances.mean(axis=0) + 1e-5
