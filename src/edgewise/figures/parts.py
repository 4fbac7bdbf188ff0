"""The part library, the parts found in an image, and an image's way to its histogram."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from edgewise.figures.style import COLOURS, PAGE_WIDTH, new_figure, styled
from edgewise.hoc.descriptor import HoCDescriptor
from edgewise.hoc.elements import Elements, image_elements
from edgewise.hoc.gabor import ORIENTATIONS
from edgewise.hoc.inference import PartFinder
from edgewise.hoc.partitions import partition_gaussians
from edgewise.hoc.parts import REACH, Parts
from edgewise.io.resampling import resize_long_side, to_grey

_HUES = colormaps["hsv"](np.arange(ORIENTATIONS) / ORIENTATIONS)[:, :3] * 0.8
_STROKE = 4.0  # pixels


@styled
def library_figure(library: Parts) -> Figure:
    """Each part as three strokes: its centre element in black and its subparts in blue."""
    columns = min(len(library), max(11, round(len(library) ** 0.5 * 1.25)))
    rows = -(-len(library) // columns)
    pitch, inches = 2 * REACH + 4, PAGE_WIDTH / max(columns, 11)
    figure = new_figure(rows * inches + 0.1, max(columns * inches, 1.0))
    axes = figure.subplots()
    middles = (np.column_stack(np.divmod(np.arange(len(library)), columns)[::-1]) + 0.5) * pitch
    strokes = _strokes(library) + middles[:, None, None]
    colours = ["black", COLOURS[0], COLOURS[0]]
    axes.add_collection(_lines(strokes.reshape(-1, 2, 2), colours, 3.2 * inches))
    for part, (x, y) in enumerate(middles - pitch / 2 + 1):
        axes.text(x, y, str(part), va="top", size=9 * inches, color="0.4")
    axes.hlines(np.arange(rows + 1) * pitch, 0, columns * pitch, color="0.85", linewidth=0.5)
    axes.vlines(np.arange(columns + 1) * pitch, 0, rows * pitch, color="0.85", linewidth=0.5)
    axes.set(xlim=(-1, columns * pitch + 1), ylim=(rows * pitch + 1, -1), aspect="equal")
    axes.set_axis_off()
    return figure


@styled
def pipeline_figure(image: np.ndarray, descriptor: HoCDescriptor) -> Figure:
    """A uint8 image, its edge elements, its parts, the partitions and the histogram."""
    elements = image_elements(image, descriptor.long_side)
    top = PAGE_WIDTH / 4 * _aspect(elements)
    figure = new_figure(top + 1.9)
    axes = figure.subplot_mosaic("abcd;eeee", height_ratios=[top, 1.2])
    _draw_image(axes["a"], image, elements)
    _draw_elements(axes["b"], elements)
    _draw_parts(axes["c"], elements, descriptor.library)
    _draw_image(axes["d"], to_grey(image), elements, alpha=0.35)
    _draw_partitions(axes["d"], elements, descriptor)
    _draw_histogram(axes["e"], descriptor.describe(image), len(descriptor.library))
    titles = ["Image", "Edge elements", "Parts", "Partitions", "Histogram of compositions"]
    for letter, title in zip("abcde", titles, strict=True):
        axes[letter].set_title(f"({letter}) {title}")
    return figure


def _strokes(library: Parts) -> np.ndarray:
    """(part, element, end, xy) relative to the part's centre, along each element's edge."""
    angles = np.column_stack([library.centres, library.orientations]) * np.pi / ORIENTATIONS
    half = np.stack([-np.sin(angles), np.cos(angles)], axis=-1) * _STROKE / 2
    middles = np.pad(library.offsets, ((0, 0), (1, 0), (0, 0)))
    return np.stack([middles - half, middles + half], axis=2)


def _lines(segments: np.ndarray, colours: list[str] | np.ndarray, width: float) -> LineCollection:
    return LineCollection(list(segments), colors=list(colours), linewidths=width, capstyle="round")


def _aspect(elements: Elements) -> float:
    return float(np.clip(elements.shape[0] / elements.shape[1], 0.25, 1.5))


def _frame(axes: Axes, elements: Elements) -> None:
    height, width = elements.shape
    axes.set(xlim=(0, width), ylim=(height, 0), xticks=[], yticks=[], aspect="equal")
    axes.spines[:].set(visible=True, color="0.7", linewidth=0.5)


def _draw_image(axes: Axes, image: np.ndarray, elements: Elements, alpha: float = 1.0) -> None:
    height, width = elements.shape
    shown = resize_long_side(image, min(max(image.shape[:2]), 1000))
    axes.imshow(shown, "gray", vmin=0, vmax=255, extent=(0, width, height, 0), alpha=alpha)
    _frame(axes, elements)


def _draw_elements(axes: Axes, elements: Elements) -> None:
    canvas = np.zeros((*elements.shape, 4))
    x, y = elements.positions.T
    canvas[y, x, :3] = _HUES[elements.responses.argmax(axis=1)]
    canvas[y, x, 3] = np.minimum(1, 1.5 * elements.responses.max(axis=1))
    axes.imshow(canvas, extent=(0, canvas.shape[1], len(canvas), 0))
    _frame(axes, elements)


def _draw_parts(axes: Axes, elements: Elements, library: Parts) -> None:
    positions, scores = PartFinder(library).detect(elements)
    best, score = scores.argmax(axis=1), scores.max(axis=1)
    cells = np.argsort(score)[np.count_nonzero(score == 0) :]
    strokes = _strokes(library)[best[cells]] + positions[cells, None, None]
    opacity = (score[cells] / score.max(initial=1e-9)) ** 1.5
    colours = np.column_stack([_HUES[library.centres[best[cells]]], opacity]).repeat(3, axis=0)
    lines = _lines(strokes.reshape(-1, 2, 2), colours, 0.4)
    lines.set_rasterized(True)
    axes.add_collection(lines)
    _frame(axes, elements)


def _draw_partitions(axes: Axes, elements: Elements, descriptor: HoCDescriptor) -> None:
    """Each Gaussian at three standard deviations."""
    half = np.array(elements.shape[::-1]) / 2
    gaussians = zip(*partition_gaussians(descriptor.rings, descriptor.sectors), strict=True)
    for number, (mean, covariance) in enumerate(gaussians):
        stretched = covariance * descriptor.covariance_scale * np.outer(half, half)
        variances, directions = np.linalg.eigh(stretched)
        width, height = 6 * np.sqrt(variances)
        angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
        x, y = (mean + 1) * half
        axes.add_patch(Ellipse((x, y), width, height, angle=angle, color=COLOURS[number % 2], lw=0))
        axes.text(x, y, str(number), ha="center", va="center_baseline", size=6, color="white")


def _draw_histogram(axes: Axes, histogram: np.ndarray, parts: int) -> None:
    partitions = histogram.reshape(-1, parts)
    for number, values in enumerate(partitions):
        edges = number - 0.5 + np.arange(parts + 1) / parts
        axes.stairs(100 * values, edges, fill=True, color=COLOURS[number % 2], linewidth=0)
    axes.set_xticks(range(0, len(partitions), -(-len(partitions) // 24)))
    axes.set(xlim=(-0.5, len(partitions) - 0.5), ylabel="Share (%)")
    axes.set_xlabel(f"Partition, with a bin for each of {parts} parts")
