"""Results against training size, or against a swept setting, with their spread over splits."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from edgewise.figures.style import COLOURS, new_figure, styled
from edgewise.reproduction.experiments.published import CALTECH_ACCURACY, NAMES

_ACCURACY = "Mean per-class accuracy (%)"


@styled
def accuracy_figure(rows: pd.DataFrame, with_paper: bool) -> Figure:
    """A panel for each kernel. `with_paper` marks the three accuracies that the paper prints."""
    figure = new_figure(3.0)
    kernels = rows.groupby("kernel", sort=False)
    panels = figure.subplots(1, len(kernels), sharey=True, squeeze=False)[0]
    for axes, (kernel, part) in zip(panels, kernels, strict=True):
        _draw_lines(axes, part, "train_per_class", "accuracy", "descriptor")
        axes.set(title=f"{NAMES[kernel]} kernel", xlabel="Training images a class")
    if with_paper:
        for colour, accuracy in zip(COLOURS, CALTECH_ACCURACY.values(), strict=False):
            panels[-1].plot(30.8, accuracy, "<", color=colour, markerfacecolor="white")
        panels[-1].plot([], [], "<", color="grey", markerfacecolor="white", label="Paper, at 30")
    panels[0].set_ylabel(_ACCURACY)
    panels[-1].legend(loc="lower right")
    return figure


@styled
def sweep_figure(rows: pd.DataFrame, setting: str) -> Figure:
    """Results at the largest training size, or the most rounds, for each value of `setting`."""
    figure = new_figure(2.8)
    panels = figure.subplots(1, 2)
    rows = rows.sort_values(setting, kind="stable").astype({setting: str})  # evenly spaced
    if "accuracy" in rows:
        largest = rows[rows["train_per_class"] == rows["train_per_class"].max()]
        for axes, (kernel, part) in zip(panels, largest.groupby("kernel"), strict=True):
            _draw_lines(axes, part, setting, "accuracy", "descriptor")
            axes.set(title=f"{NAMES[kernel]} kernel", ylabel=_ACCURACY)
    else:
        longest = rows[(rows["rounds"] == rows["rounds"].max()) & (rows["protocol"] == "paper")]
        for axes, rate in zip(panels, ("fp_at_tp99", "fn_at_tn99"), strict=True):
            _draw_lines(axes, longest, setting, rate, "features")
            axes.set_ylabel(NAMES[rate])
    for axes in panels:
        axes.set_xlabel(setting)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _draw_lines(axes: Axes, rows: pd.DataFrame, x: str, y: str, method: str) -> None:
    """A line for each method through the means, with bars of one standard deviation."""
    methods = rows.groupby(method, sort=False)
    for colour, marker, (name, part) in zip(COLOURS, "os^", methods, strict=False):
        values = part.groupby(x, sort=False)[y]
        mean, spread = values.mean(), values.std().fillna(0)
        axes.errorbar(
            list(mean.index),
            mean,
            spread,
            fmt=f"-{marker}",
            color=colour,
            ms=3.5,
            lw=1.2,
            capsize=2,
            label=NAMES[name],
        )
        axes.set_xticks(list(mean.index))
    axes.grid(axis="y", linewidth=0.4, alpha=0.5)
