"""A detector's precision-recall curve, and a sheet of its detections."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from edgewise.detection.assessment import Assessment
from edgewise.detection.evaluation import Curve, mean_average_precision
from edgewise.figures.style import COLOURS, PAGE_WIDTH, new_figure, plain, styled
from edgewise.io.images import read_image
from edgewise.io.intensity import IntensityScale
from edgewise.io.resampling import resize_long_side

_COLUMNS = 4
_MOST_SHOWN = _MOST_CLASSES = 12
_OUTLINES: dict[str, dict[str, Any]] = {
    "true box": {"color": COLOURS[4], "linestyle": "--", "linewidth": 0.8},
    "right detection": {"color": COLOURS[5], "linewidth": 1.4},
    "false detection": {"color": COLOURS[1], "linewidth": 1.4},
}


@styled
def precision_recall_figure(curve: Curve, threshold: float | None = None) -> Figure:
    """The curve, with its point of equal error and the point that `threshold` gives."""
    figure = new_figure(height=3.1, width=PAGE_WIDTH / 2)
    axes = figure.subplots()
    recall, precision = 100 * curve.recall, 100 * curve.precision
    axes.plot(
        np.append(np.zeros_like(recall[:1]), recall),
        np.append(precision[:1], precision),
        color=COLOURS[0],
        label=f"Average precision {curve.average_precision:.1%}",
    )
    equal = 100 * curve.recall_at_equal_error
    axes.plot(equal, equal, "o", color=COLOURS[1], label=f"Equal error: {equal:.1f}% recall")
    if threshold is not None and (kept := sum(curve.counts_at(threshold))):
        point = recall[kept - 1], precision[kept - 1]
        axes.plot(*point, "+", color="black", markersize=8, label="The model's threshold")
    axes.set(xlabel="Recall (%)", ylabel="Precision (%)", xlim=(0, 102), ylim=(0, 102))
    axes.grid(linewidth=0.3)
    axes.legend(loc="lower left", frameon=True, framealpha=1, edgecolor="white")
    return figure


@styled
def class_curves_figure(curves: dict[str, Curve], threshold: float) -> Figure:
    """A curve for each of the commonest classes, with the point that `threshold` gives."""
    if len(curves) == 1:
        return precision_recall_figure(next(iter(curves.values())), threshold)
    figure = new_figure(height=3.1, width=0.8 * PAGE_WIDTH)
    axes, lines = figure.subplots(), {}
    shown = sorted(sorted(curves, key=lambda name: -curves[name].objects)[:_MOST_CLASSES])
    for number, name in enumerate(shown):
        curve, (style, colour) = curves[name], divmod(number, 6)
        points = 100 * curve.recall, 100 * curve.precision
        (line,) = axes.plot(*points, color=COLOURS[colour], linestyle=("-", "--")[style])
        lines[line] = f"{plain(name[:30])}: {curve.average_precision:.1%}"
        if kept := sum(curve.counts_at(threshold)):
            axes.plot(points[0][kept - 1], points[1][kept - 1], "+", color="black", markersize=8)
    lines[Line2D([], [], marker="+", color="black", linestyle="")] = "The model's threshold"
    axes.set(xlabel="Recall (%)", ylabel="Precision (%)", xlim=(0, 102), ylim=(0, 102))
    axes.grid(linewidth=0.3)
    title = f"Mean average precision {mean_average_precision(curves):.1%}"
    figure.legend(list(lines), list(lines.values()), loc="outside right upper", title=title)
    return figure


def worst_images_figure(assessment: Assessment, scale: IntensityScale | None) -> Figure:
    """The images with the most errors. Of several classes, each false detection is named."""
    truth = assessment.truth
    worst = sorted(range(len(truth.paths)), key=lambda number: -assessment.errors(number))[
        :_MOST_SHOWN
    ]
    found, labels, correct = zip(*map(assessment.reported, worst), strict=True)
    return samples_figure(
        [read_image(truth.paths[number], colour=True, scale=scale) for number in worst],
        found,
        correct,
        [truth.boxes[number] for number in worst],
        [truth.paths[number].name for number in worst],
        labels if len(assessment.curves) > 1 else None,
    )


@styled
def samples_figure(
    images: Sequence[np.ndarray],
    detections: Sequence[np.ndarray],
    correct: Sequence[np.ndarray],
    truths: Sequence[np.ndarray],
    titles: Sequence[object],
    labels: Sequence[np.ndarray] | None = None,
) -> Figure:
    """Each image with its true boxes and its detections, which `correct` marks right or false."""
    rows = -(-len(images) // _COLUMNS)
    aspect = np.clip(np.median([image.shape[0] / image.shape[1] for image in images]), 0.4, 1.4)
    figure = new_figure(height=0.3 + rows * (0.25 + aspect * PAGE_WIDTH / _COLUMNS))
    for number, image in enumerate(images):
        axes = figure.add_subplot(rows, _COLUMNS, number + 1)
        height, width = image.shape[:2]
        shown = resize_long_side(image, min(500, max(height, width)))
        axes.imshow(shown, cmap="gray", vmin=0, vmax=255, extent=(0, width, height, 0))
        found, right = detections[number], correct[number]
        groups = truths[number], found[right], found[~right]
        for boxes, outline in zip(groups, _OUTLINES.values(), strict=True):
            for x, y, box_width, box_height, *_ in boxes:
                axes.add_artist(Rectangle((x, y), box_width, box_height, fill=False, **outline))
        for box, label in zip(found[~right], labels[number][~right], strict=True) if labels else ():
            axes.text(
                box[0],
                box[1],
                plain(label[:20]),
                color=COLOURS[1],
                fontsize=5,
                va="bottom",
                clip_on=True,
            )
        axes.set_title(plain(str(titles[number])[-30:]), fontsize=7)
        axes.set_axis_off()
    handles = [Line2D([], [], label=name, **outline) for name, outline in _OUTLINES.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    return figure
