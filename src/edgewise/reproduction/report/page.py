"""Put a run's tables and figures on one page that needs no other file."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml
from jinja2 import Environment, FileSystemLoader

from edgewise.reproduction.experiments.summaries import summary
from edgewise.reproduction.report.contents import CONTENTS


class Item(NamedTuple):
    """A table or a figure."""

    name: str
    caption: str
    table: pd.DataFrame | None = None
    png: str = ""


Section = tuple[str, list[Item]]


def sections(
    experiments: Sequence[str],
    tables: Sequence[Path],
    figures: Sequence[Path],
    captions: Sequence[Path],
) -> Iterator[Section]:
    """The claims first, then each experiment, then the sweeps."""
    texts = {file.stem: file.read_text("utf-8").strip() for file in captions}

    def caption(stem: str, suffix: str = "") -> str:
        # The extended tables and all sweeps share a caption with their kind.
        return texts.get(stem + suffix) or texts[stem.split("_")[0] + suffix]

    items = {
        file.stem: Item(file.name, caption(file.stem, "_table"), summary(pd.read_csv(file)))
        for file in tables
    }
    pictures = {
        file.stem: Item(
            file.name, caption(file.stem), png=base64.b64encode(file.read_bytes()).decode()
        )
        for file in figures
    }
    if "claims" in items:
        yield "Claims and verdicts", [items["claims"]]
    for title, table_names, figure_names in (CONTENTS[name] for name in experiments):
        yield (
            title,
            [*map(pictures.__getitem__, figure_names), *map(items.__getitem__, table_names)],
        )
    if sweeps := [name for name in items if name.startswith("sweep_")]:
        yield "Sweeps", [item for name in sweeps for item in (pictures[name], items[name])]


def render_page(
    parts: Iterator[Section],
    costs: pd.DataFrame,
    provenance: Mapping[str, str],
    config: Mapping[str, Any],
    stamp: str,
) -> str:
    environment = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    return environment.get_template("page.html").render(
        sections=list(parts),
        costs=costs,
        provenance=provenance,
        config=yaml.safe_dump(dict(config), allow_unicode=True, default_flow_style=None),
        stamp=stamp,
    )
