"""The look that all figures share, and saving them."""

import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import matplotlib
from matplotlib.figure import Figure

from edgewise.io.files import StrPath, atomic_path

# Okabe and Ito's palette, which stays distinct for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
PAGE_WIDTH = 7.0  # inches: both columns of a paper


_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
}
Draw = TypeVar("Draw", bound=Callable[..., Any])


def styled(draw: Draw) -> Draw:
    """Run a drawing function in our style, leaving the caller's matplotlib settings alone."""
    return matplotlib.rc_context(_STYLE)(draw)


def new_figure(height: float, width: float = PAGE_WIDTH) -> Figure:
    """An empty figure, sized in inches. It needs no display and leaves pyplot alone."""
    return Figure(figsize=(width, height), layout="constrained")


def plain(text: object) -> str:
    """Users' text as a label, never parsed as a formula."""
    return str(text).replace("$", r"\$")


@styled
def save_figure(figure: Figure, path: StrPath, overwrite: bool = True) -> None:
    """Write in the format that the suffix names."""
    with atomic_path(path, overwrite) as partial, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(partial, dpi=200)
