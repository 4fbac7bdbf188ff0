"""A sheet of wrongly labelled images."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from edgewise.classification.explanation import can_explain, explain
from edgewise.classification.model import Model
from edgewise.figures.confusion import short_label
from edgewise.figures.evidence import LEGEND, draw_evidence
from edgewise.figures.style import PAGE_WIDTH, new_figure, styled
from edgewise.io.images import read_image
from edgewise.io.resampling import resize_long_side

_COLUMNS = 6
_SIDE = 220


@styled
def mistakes_figure(mistakes: Sequence[tuple[Path, str, str, float]], model: Model) -> Figure:
    """Each mistake is an image's path, its class, the label it was given and that label's score.

    If the model can show its evidence for that label, each image has it alongside.
    """
    views = 1 + can_explain(model)
    rows = -(-len(mistakes) * views // _COLUMNS)
    height = 1.5 * rows + 0.35
    figure = new_figure(height)
    figure.set_layout_engine("none")
    title = ". ".join(["Mistakes, the most confident first", LEGEND][:views])
    figure.suptitle(title if mistakes else "No mistakes", y=1 - 0.08 / height)

    def place(number: int, shift: float) -> Axes:
        row, column = divmod(number, _COLUMNS)
        left, bottom = (column + shift) / _COLUMNS, (1.5 * (rows - 1 - row) + 0.42) / height
        axes = figure.add_axes((left, bottom, 0.9 / _COLUMNS, 0.9 * PAGE_WIDTH / _COLUMNS / height))
        axes.set_anchor("S")
        axes.set_axis_off()
        return axes

    for number, (path, name, label, score) in enumerate(mistakes):
        axes = place(views * number, 0.05 if views == 1 else 0.09)
        image = resize_long_side(read_image(path, True, _SIDE, model.scale), _SIDE)
        axes.imshow(image, cmap="gray", vmin=0, vmax=255)
        if views == 2:
            draw_evidence(place(2 * number + 1, 0.01), explain(model, path), _SIDE)
        caption = [
            short_label(path.name),
            f"is {short_label(name, 18)}",
            f"not {short_label(label, 14)} ({score:.0%})",
        ]
        axes.text(
            0.5,
            -0.04,
            "\n".join(caption),
            transform=axes.transAxes,
            ha="center",
            va="top",
            fontsize=6,
        )
    return figure
