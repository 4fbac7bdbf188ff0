"""Which evidence a classifier weighs, and where in an image it lies."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from edgewise.classification.explanation import Evidence
from edgewise.classification.fitted import Share
from edgewise.figures.confusion import short_label
from edgewise.figures.style import PAGE_WIDTH, new_figure, styled
from edgewise.io.resampling import resize_long_side, to_grey

LEGEND = "Red speaks for the label, and blue against it"
_SIDE = 416


def draw_evidence(axes: Axes, evidence: Evidence, side: int = _SIDE) -> None:
    """Over a grey copy of the image, so that all colour is evidence."""
    grey = to_grey(resize_long_side(evidence.image, side))
    extent = axes.imshow(grey, cmap="gray", vmin=-60, vmax=315).get_extent()
    relative = evidence.map / (np.abs(evidence.map).max() or 1)
    colours = np.where(relative[..., np.newaxis] > 0, (0.9, 0.1, 0.05), (0.05, 0.35, 0.95))
    overlay = np.dstack([colours, 0.75 * np.abs(relative)])
    axes.imshow(overlay, extent=extent, interpolation="bilinear")


@styled
def evidence_figure(evidence: Evidence, name: str, score: float) -> Figure:
    height, width = evidence.image.shape[:2]
    figure = new_figure(0.7 + PAGE_WIDTH / 2 * min(height / width, 1.5))
    plain, marked = figure.subplots(1, 2)
    plain.imshow(resize_long_side(evidence.image, _SIDE), cmap="gray", vmin=0, vmax=255)
    plain.set_title(f"{short_label(name, 36)} ({score:.0%})")
    draw_evidence(marked, evidence)
    marked.set_title(LEGEND)
    for axes in plain, marked:
        axes.set_axis_off()
    return figure


@styled
def shares_figure(shares: Sequence[Share]) -> Figure:
    figure = new_figure(0.9 + 0.25 * len(shares))
    axes, ranked = figure.subplots(), sorted(shares, key=lambda block: block.share)
    names = [
        ", ".join(filter(None, [block.kind, block.pooling, "left from right" * block.handed]))
        for block in ranked
    ]
    axes.bar_label(axes.barh(names, [100 * block.share for block in ranked]), fmt=" %.0f")
    axes.set(title="The evidence that training chose", xlabel="Share of the kernel (%)")
    return figure
