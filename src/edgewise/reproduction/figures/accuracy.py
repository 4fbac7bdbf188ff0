"""Results against training size, or against a swept setting, with their spread over splits."""

from itertools import cycle

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from edgewise.figures.style import COLOURS, new_figure, plain, styled
from edgewise.reproduction.experiments.published import CALTECH_ACCURACY, NAMES

Styles = dict[str, tuple[str, str]]

_ACCURACY = "Mean per-class accuracy (%)"


@styled
def accuracy_figure(rows: pd.DataFrame, with_paper: bool) -> Figure:
    """A panel for each kernel. `with_paper` marks the three accuracies that the paper prints."""
    figure = new_figure(3.0)
    kernels = rows.groupby("kernel", sort=False)
    panels = figure.subplots(1, len(kernels), sharey=True, squeeze=False)[0]
    styles = _styles(rows["descriptor"])
    for axes, (kernel, part) in zip(panels, kernels, strict=True):
        _draw_lines(axes, part, "train_per_class", "accuracy", "descriptor", styles)
        axes.set(title=f"{NAMES.get(kernel, kernel)} kernel", xlabel="Training images a class")
        if with_paper and kernel == "rbf-chi2":
            for name in styles.keys() & CALTECH_ACCURACY.keys():
                axes.plot(30.8, CALTECH_ACCURACY[name], "<", color=styles[name][0], mfc="white")
            axes.plot([], [], "<", color="grey", mfc="white", label="Paper, at 30")
    panels[0].set_ylabel(_ACCURACY)
    _add_legend(figure)
    return figure


@styled
def sweep_figure(rows: pd.DataFrame, setting: str) -> Figure:
    """Results at the largest training size, or the most rounds, for each value of `setting`."""
    figure = new_figure(2.8)
    count = rows["kernel"].nunique() if "accuracy" in rows else 2
    panels = figure.subplots(1, count, squeeze=False)[0]
    rows = rows.sort_values(setting, kind="stable").astype({setting: str})  # evenly spaced
    if "accuracy" in rows:
        largest = rows[rows["train_per_class"] == rows["train_per_class"].max()]
        for axes, (kernel, part) in zip(panels, largest.groupby("kernel"), strict=True):
            _draw_lines(axes, part, setting, "accuracy", "descriptor", _styles(rows["descriptor"]))
            axes.set(title=f"{NAMES.get(kernel, kernel)} kernel", ylabel=_ACCURACY)
    else:
        longest = rows[(rows["rounds"] == rows["rounds"].max()) & (rows["protocol"] == "paper")]
        for axes, rate in zip(panels, ("fp_at_tp99", "fn_at_tn99"), strict=True):
            _draw_lines(axes, longest, setting, rate, "features", _styles(rows["features"]))
            axes.set_ylabel(NAMES[rate])
    for axes in panels:
        axes.set_xlabel(setting)
    _add_legend(figure)
    return figure


def _styles(methods: pd.Series) -> Styles:
    """Each method's colour and marker, the same in every panel."""
    return dict(zip(methods.unique(), zip(cycle(COLOURS), cycle("os^Dv")), strict=False))


def _add_legend(figure: Figure) -> None:
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=6)


def _draw_lines(
    axes: Axes, rows: pd.DataFrame, x: str, y: str, method: str, styles: Styles
) -> None:
    """A line for each method through the means, with bars of one standard deviation."""
    alone = rows[x].nunique() == 1  # With no line to follow, the methods stand side by side.
    for place, (name, part) in enumerate(rows.groupby(method, sort=False)):
        colour, marker = styles[name]
        values = part.groupby(x, sort=False)[y]
        mean, spread = values.mean(), values.std().fillna(0)
        axes.errorbar(
            [place] if alone else list(mean.index),
            mean,
            spread,
            fmt=f"-{marker}",
            color=colour,
            ms=3.5,
            lw=1.2,
            capsize=2,
            label=plain(NAMES.get(name, name)),
        )
    if alone:
        axes.set(xticks=[place / 2], xticklabels=mean.index, xlim=(-1, place + 1))
    else:
        axes.set_xticks(list(rows[x].unique()))
    axes.grid(axis="y", linewidth=0.4, alpha=0.5)
