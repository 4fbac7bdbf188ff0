"""One paper's figures beside ours."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from edgewise.figures.style import COLOURS, new_figure, styled
from edgewise.reproduction.experiments.published import NAMES
from edgewise.reproduction.experiments.verdicts import MARGIN

_WIDTH = 3.7  # Inches, so that it reads on a phone and two fit across a page.
_AXES = {
    "HoC": ("Accuracy (%)", "Lead (points of accuracy)"),
    "COF": ("Error rate (%)", "COF's lead over Haar (points)"),
}


@styled
def claims_figure(claims: pd.DataFrame) -> Figure:
    """From one paper's rows of claims_detail.csv: its printed rates, then the leads it claims."""
    paper, kinds = claims["paper"].iloc[0], claims["key"].str.partition(":")[0]
    leads = (claims["rank"] == "main") & (kinds != "better") | claims["key"].str.contains("kernel")
    panels = zip([claims[kinds == "level"], claims[leads]], _AXES[paper], strict=True)
    shown = [(rows, label) for rows, label in panels if len(rows)]
    heights = [len(rows) + 0.5 for rows, _ in shown]
    figure = new_figure(4.3, _WIDTH)
    grid = figure.subplots(len(shown), height_ratios=heights, squeeze=False)[:, 0]
    for axes, (rows, label) in zip(grid, shown, strict=True):
        _draw_rows(axes, rows)
        axes.set_xlabel(label)
    axes.axvline(0, color="grey", linewidth=0.6)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.suptitle(paper, weight="bold")
    return figure


def _draw_rows(axes: Axes, rows: pd.DataFrame) -> None:
    for place, row in enumerate(rows.itertuples()):
        alike = row.key.startswith("alike")
        theirs = [-MARGIN, MARGIN] if alike else list(map(float, row.theirs.split(" to ")))
        label = "The paper" if place == 0 else None
        axes.plot(theirs, [place - 0.18] * len(theirs), "-D", color=COLOURS[1], ms=3.2, label=label)
    reach = [rows["ours"] - rows["low"], rows["high"] - rows["ours"]]
    places = [place + 0.12 for place in range(len(rows))]
    label = "Ours, with 95% interval"
    axes.errorbar(rows["ours"], places, xerr=reach, fmt="o", color=COLOURS[0], ms=3.5, label=label)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_yticks(range(len(rows)), map(_label, rows["key"]))
    verdicts = axes.secondary_yaxis("right")
    verdicts.set_yticks(range(len(rows)), rows["verdict"])
    verdicts.spines["right"].set_visible(False)
    for side in (axes, verdicts):
        side.tick_params(axis="y", length=0)
    axes.grid(axis="y", linewidth=0.4, alpha=0.5)


def _label(key: str) -> str:
    _, measure, methods, size = key.split(":")
    names = " over ".join(NAMES[name] for name in methods.split("-"))
    if measure == "kernel":
        return f"χ² kernel, {names}"
    if measure == "accuracy":
        return names
    return f"{'' if '-' in methods else names} {measure[:2].upper()}, {size} rounds"
