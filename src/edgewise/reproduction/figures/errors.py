"""The COF paper's table of error rates (its Fig. 7) and its ROC curves (Fig. 8)."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from edgewise.evaluation.rates import ROC_RATES
from edgewise.figures.style import COLOURS, new_figure, styled
from edgewise.reproduction.experiments.published import CBCL_ERRORS, NAMES
from edgewise.reproduction.experiments.summaries import mean_and_spread


@styled
def errors_figure(rows: pd.DataFrame, with_paper: bool) -> Figure:
    """Means and standard deviations over the splits, with the paper's own figures below them."""
    columns = list(
        rows.sort_values("rounds", kind="stable").groupby(["rounds", "features"], sort=False)
    )
    lines = [["", *(f"{rounds} rounds\n{NAMES[name]}" for (rounds, name), _ in columns)]]
    for rate, printed in CBCL_ERRORS.items():
        lines.append([NAMES[rate], *(mean_and_spread(part[rate]) for _, part in columns)])
        if with_paper:
            theirs = (printed[name].get(rounds) for (rounds, name), _ in columns)
            lines.append(["in the paper", *(f"{value:.2f}" if value else "" for value in theirs)])
    figure = new_figure(0.3 + 0.26 * len(lines))
    axes = figure.add_subplot()
    axes.set_axis_off()
    widths = [1.25] + [1] * len(columns)
    table = axes.table(lines, colWidths=widths, cellLoc="center", bbox=axes.viewLim.unit())
    table.auto_set_font_size(False)
    table.set_fontsize(min(8, 48 / len(columns)))
    for (line, _), cell in table.get_celld().items():
        cell.visible_edges = "BT" if line == 0 else "B" if line == len(lines) - 1 else ""
        cell.set(height=1.6 if line == 0 else 1, linewidth=0.7)
        if lines[line][0] == "in the paper":
            cell.set_text_props(color="dimgrey", style="italic")
    return figure


@styled
def roc_figure(rows: pd.DataFrame) -> Figure:
    """Each split's curve at the most rounds, and their mean, in the paper's zones and axes."""
    figure = new_figure(2.9)
    longest = rows[rows["rounds"] == rows["rounds"].max()]
    for axes, (low, high) in zip(figure.subplots(1, 2), [(0.3, 0.9), (0.9, 1.0)], strict=True):
        zone = (low <= ROC_RATES) & (high >= ROC_RATES)
        found, methods = 100 * ROC_RATES[zone], longest.groupby("features", sort=False)
        for colour, dashes, (name, part) in zip(COLOURS, ("--", "-"), methods, strict=False):
            rejected = 100 - np.array(list(part["roc"]))[:, zone]
            faint = min(0.35, 3 / len(part) + 0.04)
            axes.plot(found, rejected.T, color=colour, linewidth=0.5, alpha=faint)
            mean = rejected.mean(axis=0)
            axes.plot(found, mean, dashes, color=colour, lw=1.7, label=NAMES[name], zorder=3)
        axes.set(xlabel="True positive rate (%)", ylabel="True negative rate (%)")
        axes.set_xlim(100 * low, 100 * high)
        axes.ticklabel_format(useOffset=False)
        axes.grid(linewidth=0.4, alpha=0.5)
    axes.axvline(99, color="black", linestyle=":", linewidth=1, label="TP 99%")
    title = f"Mean of {longest['split'].nunique()} splits, {rows['rounds'].max()} rounds"
    axes.legend(loc="lower left", title=title, alignment="left")
    return figure
