"""What a detector has learnt."""

import numpy as np
from matplotlib.figure import Figure

from edgewise.detection.cascade import channel_names
from edgewise.detection.record import Record
from edgewise.figures.style import PAGE_WIDTH, new_figure, plain, styled

_MOST_CLASSES = 12


@styled
def detector_figure(record: Record) -> Figure:
    """Each class's mean object, and where on each channel the cascade's rectangles lie."""
    trees, window = record.model.cascade.trees, record.model.cascade.window
    names = channel_names(record.model.colour)
    use = np.zeros((len(names), window.height // window.cell, window.width // window.cell))
    say = np.ptp(trees.leaves, axis=1)[:, None, None] * (trees.weights != 0)
    for rectangle, weight in zip(trees.rectangles.reshape(-1, 5), say.flat, strict=True):
        channel, top, left, bottom, right = rectangle
        use[channel, top:bottom, left:right] += weight / ((bottom - top) * (right - left))
    titles = [plain(f"mean {name or 'object'}"[:24]) for name in record.names[:_MOST_CLASSES]]
    columns = 3 if window.aspect > 1.5 else 6
    rows = -(-(len(titles) + len(names)) // columns)
    height = min(0.85 * PAGE_WIDTH / columns * window.height / window.width, 2) + 0.3
    figure = new_figure(rows * height + 0.2)
    panels = []
    for number, title in enumerate([*titles, *names]):
        panels.append(figure.add_subplot(rows, columns, number + 1))
        if number < len(titles):
            panels[-1].imshow(record.mean_objects[number], cmap="gray")
        else:
            panels[-1].imshow(use[number - len(titles)], cmap="magma", vmin=0, vmax=use.max())
        panels[-1].set_title(title, fontsize=7)
        panels[-1].set_axis_off()
    bar = figure.colorbar(panels[-1].images[0], ax=panels, shrink=0.6, ticks=[])
    bar.set_label(f"use by the {len(trees.leaves)} trees")
    return figure
