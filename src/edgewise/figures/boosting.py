"""COF's channels, and the features that boosting chose."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from edgewise.boosting.channels import channel_images, gradient_count
from edgewise.boosting.ensemble import Ensemble
from edgewise.boosting.settings import Settings
from edgewise.figures.style import COLOURS, PAGE_WIDTH, new_figure, styled


def channel_names(settings: Settings) -> list[str]:
    count = gradient_count(settings)
    gradients = [f"{180 * b / count:.3g}° gradient" for b in range(count)]
    return ["intensity", *gradients, *["edge energy"] * settings.normalise]


@styled
def channels_figure(patch: np.ndarray, settings: Settings) -> Figure:
    """The extended image set of one patch. The gradient channels share one grey scale."""
    channels = channel_images(patch, settings)
    figure, panels = _panels(len(channels), min(len(channels), 6), patch.shape, 0.3)
    strongest = max((abs(channel).max() for channel in channels[1:]), default=1)
    limits = -strongest if settings.gradient == "printed" else 0, strongest
    for number, name in enumerate(channel_names(settings)):
        _show(panels[number], channels[number], patch.shape, number > 0, settings.cell)
        if number:
            panels[number].images[0].set_clim(*limits)
        panels[number].set_title(f"$I_{{{number}}}$: {name}", fontsize=8)
    return figure


@styled
def features_figure(ensemble: Ensemble, mean_patch: np.ndarray, count: int = 10) -> Figure:
    """The first stumps, or the first trees' roots, over the mean positive patch."""
    count = min(count, len(ensemble))
    columns = 5 if mean_patch.shape[1] < 1.6 * mean_patch.shape[0] else 4
    settings = ensemble.settings
    text = 0.4 if settings.features == "haar" else 0.68
    figure, panels = _panels(count, columns, mean_patch.shape, text)
    names, cell = channel_names(settings), settings.cell
    for number, panel in enumerate(panels):
        _show(panel, mean_patch, mean_patch.shape)
        terms = []
        roots = ensemble.trees.rectangles[number, 0], ensemble.trees.weights[number, 0]
        for (channel, top, left, bottom, right), weight in _tiles(*roots, settings.haar_like):
            if weight:
                corner = left * cell + (channel > 0), top * cell + (channel > 0)
                size, colour = (
                    ((right - left) * cell, (bottom - top) * cell),
                    COLOURS[int(weight < 0)],
                )
                panel.add_patch(
                    Rectangle(corner, *size, fc=(colour, 0.3), ec=colour, clip_on=False)
                )
                terms.append(("+ " if weight > 0 else "\N{MINUS SIGN} ") + names[channel])
        panel.set_title(f"Round {number + 1}", fontsize=8)
        if settings.features != "haar":
            label = names[roots[0][0, 0]] if settings.haar_like else "\n".join(terms)
            panel.set_xlabel(label, fontsize=7, labelpad=2)
    keys = [Patch(color=COLOURS[0], label="added"), Patch(color=COLOURS[1], label="subtracted")]
    figure.legend(handles=keys, loc="outside lower center", ncols=2)
    return figure


def _tiles(
    rectangles: np.ndarray, weights: np.ndarray, haar_like: bool
) -> Iterator[tuple[Sequence[int], float]]:
    """Rectangles to draw, with their signs.

    A Haar feature is stored as overlapping rectangles, and drawn as the parts that they add up to.
    """
    if not haar_like:
        yield from zip(rectangles, weights, strict=True)
        return
    used = rectangles[weights != 0]
    rows, columns = (pairwise(np.unique(used[:, [axis, axis + 2]])) for axis in (1, 2))
    for (top, bottom), (left, right) in product(rows, columns):
        covers = ((rectangles[:, 1:3] <= (top, left)) & (rectangles[:, 3:] > (top, left))).all(1)
        yield (used[0, 0], top, left, bottom, right), weights[covers].sum()


def _panels(
    count: int, columns: int, shape: tuple[int, ...], text: float
) -> tuple[Figure, list[Axes]]:
    """A grid with room for `text` inches of labels in each row."""
    rows, side = (
        max(1, -(-count // columns)),
        min(PAGE_WIDTH / columns, 1.4 * max(1, shape[1] / shape[0])),
    )
    height = rows * (min(0.9 * side * shape[0] / shape[1], 2.5) + text) + 0.2
    figure = new_figure(height, side * columns)
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def _show(
    panel: Axes, image: np.ndarray, frame: tuple[int, ...], inset: int = 0, cell: int = 1
) -> None:
    extent = inset, inset + image.shape[1] * cell, inset + image.shape[0] * cell, inset
    panel.imshow(image, cmap="gray", extent=extent, interpolation="nearest")
    panel.set(xticks=[], yticks=[], xlim=(0, frame[1]), ylim=(frame[0], 0), frame_on=False)
