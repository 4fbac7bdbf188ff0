"""Save a workflow figure in each of its formats."""

from collections.abc import Iterable

from matplotlib.figure import Figure

from edgewise.figures.style import save_figure


def publish(figure: Figure, paths: Iterable[str], stamp: str) -> None:
    """A `stamp` goes right across the figure, so that no crop can lose it."""
    if stamp:
        size = 2.3 * figure.get_figwidth()
        centred = {"ha": "center", "va": "center", "rotation": 8, "in_layout": False}
        figure.text(0.5, 0.5, stamp, centred, color="red", alpha=0.45, size=size, weight="bold")
    for path in paths:
        save_figure(figure, path)
        figure.set_layout_engine("none")  # Laying out is the slow part, and once is enough.
