"""Put a run's tables and figures on one page that needs no other file."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml
from jinja2 import Environment, FileSystemLoader

from edgewise.reproduction.experiments.summaries import summary


class Item(NamedTuple):
    """A table or a figure."""

    name: str
    caption: str
    table: pd.DataFrame | None = None
    png: str = ""


Section = tuple[str, list[Item]]


def sections(
    contents: Mapping[str, Sequence[tuple[str, str]]], results: Path, captions: Sequence[Path]
) -> Iterator[Section]:
    """`contents` has each section's files within `results`, each with the name of its caption."""
    texts = {file.stem: file.read_text("utf-8").strip() for file in captions}

    def item(file: Path, caption: str) -> Item:
        if file.suffix == ".png":
            return Item(file.name, caption, png=base64.b64encode(file.read_bytes()).decode())
        names = dict.fromkeys(["dataset", "descriptor", "method", "baseline"], str)
        return Item(file.name, caption, summary(pd.read_csv(file, converters=names)))

    for title, files in contents.items():
        yield title, [item(results / name, texts[caption]) for name, caption in files]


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
