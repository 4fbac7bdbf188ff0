"""Tables for people to read: one cell of text for all the splits of a setting."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from edgewise.reproduction.experiments.published import NAMES


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Any table of results, told by its columns. A sweep's setting stays in front."""
    if "verdict" in rows:
        return _claims(rows)
    if "split" not in rows:
        return rows.map(lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell)
    keys = list(rows.columns[: list(rows.columns).index("split")])
    cells = _over_splits(rows.drop(columns="split"), keys)
    if "accuracy" in rows:
        wide = cells["accuracy"].unstack(sort=False)
        cells = wide.rename(columns=lambda size: f"{size} a class")
    return cells.reset_index().replace(NAMES).rename(columns=NAMES).rename_axis(columns=None)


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


def _over_splits(rows: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    return rows.groupby(list(keys), sort=False).agg(mean_and_spread)


def _claims(claims: pd.DataFrame) -> pd.DataFrame:
    def readable(row: pd.Series) -> dict[str, str]:
        sampled = pd.notna(row["low"])
        whole = not sampled and row["ours"] % 1 == 0
        p_value = row["p_value"]
        return {
            "paper": row["paper"],
            "claim": row["claim"],
            "theirs": row["theirs"],
            "ours": f"{row['ours']:,.{0 if whole else 2}f}",
            "95% interval": f"{row['low']:.2f} to {row['high']:.2f}" if sampled else "",
            "p": "" if pd.isna(p_value) else "< 0.001" if p_value < 0.001 else f"{p_value:.3f}",
            "verdict": row["verdict"],
        }

    return pd.DataFrame([readable(row) for _, row in claims.iterrows()])
