"""Tables for people to read: one cell of text for all the splits of a setting."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from edgewise.reproduction.experiments.published import NAMES

_PROTOCOLS = {"paper": "random split"}  # "paper" would read as the paper's own numbers.


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Any table of results, told by its columns. A sweep's setting stays in front."""
    if "verdict" in rows:
        return _claims(rows)
    if "difference" in rows:
        return _differences(rows)
    if "split" not in rows:
        rows = rows.replace({"protocol": _PROTOCOLS})
        return rows.map(lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell)
    keys = list(rows.columns[: list(rows.columns).index("split")])
    cells = _over_splits(rows.drop(columns="split"), keys)
    if "accuracy" in rows:
        wide = cells["accuracy"].unstack(sort=False)
        cells = wide.rename(columns=lambda size: f"{size} a class")
    names = {key: _PROTOCOLS if key == "protocol" else NAMES for key in keys}
    return cells.reset_index().replace(names).rename(columns=NAMES).rename_axis(columns=None)


def write_summary(rows: pd.DataFrame, stamp: str, path: str | Path) -> None:
    notes = [f"**{stamp}**"] if stamp else []
    if "split" in rows:
        notes.append("Mean ± standard deviation over the splits. Percentages, but for AUC.")
    table = summary(rows).to_markdown(index=False, disable_numparse=True)
    Path(path).write_text("\n\n".join([*notes, table]) + "\n", encoding="utf-8")


def mean_and_spread(values: pd.Series) -> str:
    digits = {"accuracy": 1, "auc": 4}.get(str(values.name), 2)
    spread = f" ± {values.std():.{digits}f}" if len(values) > 1 else ""
    return f"{values.mean():.{digits}f}{spread}"


def with_interval(estimate: float, low: float, high: float, unit: str = "") -> str:
    """To one decimal, or more if an end of the interval would otherwise read as zero."""
    nearest = min(abs(low), abs(high))
    digits = 3 if 0 < nearest < 0.005 else 2 if nearest < 0.05 or high - low < 0.2 else 1
    interval = "" if pd.isna(low) else f" ({low:.{digits}f} to {high:.{digits}f})"
    return f"{estimate:.{digits}f}{unit}{interval}".replace("-", "\N{MINUS SIGN}")


def measured(claim: pd.Series) -> str:
    """Our side of a row of claims.csv."""
    if pd.isna(claim["low"]) and claim["ours"] % 1 == 0:
        return f"{claim['ours']:,.0f}"
    return with_interval(claim["ours"], claim["low"], claim["high"])


def _over_splits(rows: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    return rows.groupby(list(keys), sort=False).agg(mean_and_spread)


def _p_value(value: float) -> str:
    return "" if pd.isna(value) else "< 0.001" if value < 0.001 else f"{value:.3f}"


def _differences(rows: pd.DataFrame) -> pd.DataFrame:
    estimates = rows[["difference", "low", "high"]].itertuples(index=False)
    cells = ["+" * (estimate[0] > 0) + with_interval(*estimate) for estimate in estimates]
    columns = {"difference (95% interval)": cells, "p": rows["p_value"].map(_p_value)}
    return rows[["dataset", "method", "baseline"]].assign(**columns)


def _claims(claims: pd.DataFrame) -> pd.DataFrame:
    def readable(row: pd.Series) -> dict[str, str]:
        return {
            "paper": row["paper"],
            "claim": row["claim"],
            "theirs": row["theirs"],
            "ours (95% interval)": measured(row),
            "p": _p_value(row["p_value"]),
            "reproduced?": row["verdict"],
            "general?": row["general"],
        }

    return pd.DataFrame([readable(row) for _, row in claims.iterrows()])
