"""Put a run's tables and figures on one page that needs no other file."""

import base64
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml
from jinja2 import Environment, FileSystemLoader
from PIL import Image

from edgewise.reproduction.experiments.summaries import summary
from edgewise.reproduction.experiments.verdicts import MARGIN
from edgewise.reproduction.report.conclusions import conclusions
from edgewise.reproduction.report.contents import CONTENTS, CONTROL_TABLES
from edgewise.reproduction.report.questions import headlines, questions

_FIGURE_SCALE = 0.6


class Item(NamedTuple):
    """A table or a figure."""

    name: str
    caption: str
    table: pd.DataFrame | None = None
    png: str = ""
    width: int = 0
    """On the page, at one scale for all figures, so that their text matches."""


class Opening(NamedTuple):
    """The files that the conclusions are computed from. A run may lack any of them."""

    claims: Sequence[str]
    plots: Sequence[str]
    accuracy: Sequence[str]
    answers: Sequence[str]


def render_page(
    opening: Opening,
    contents: Mapping[str, Sequence[tuple[str, str]]],
    results: Path,
    captions: Sequence[Path],
    costs: pd.DataFrame,
    provenance: Mapping[str, str],
    config: Mapping[str, Any],
    stamp: str,
) -> str:
    """`contents` has each section's files within `results`, each with the name of its caption."""
    texts = {file.stem: file.read_text("utf-8").strip() for file in captions}
    sections = {
        title: [_item(results / name, texts[caption]) for name, caption in files]
        for title, files in contents.items()
    }
    claims, accuracy, answers = (
        pd.read_csv(files[0]) if files else None
        for files in (opening.claims, opening.accuracy, opening.answers)
    )
    findings = {} if answers is None else headlines(answers)
    papers = [] if claims is None else list(conclusions(claims, accuracy, findings))
    environment = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    return environment.get_template("page.html").render(
        papers=papers,
        tested=any(paper.tested for paper in papers),
        margin=MARGIN,
        claim_plots=[_item(Path(file), texts["claims"]) for file in opening.plots],
        questions=[] if answers is None else list(questions(answers, claims)),
        evidence=sections.pop(CONTENTS["evidence"].title, []),
        control_tables=CONTROL_TABLES,
        sections=sections.items(),
        costs=costs,
        provenance=provenance,
        config=yaml.safe_dump(dict(config), allow_unicode=True, default_flow_style=None),
        stamp=stamp,
    )


def _item(file: Path, caption: str) -> Item:
    if file.suffix == ".png":
        with Image.open(file) as image:
            width = round(image.width * _FIGURE_SCALE)
        return Item(file.name, caption, None, base64.b64encode(file.read_bytes()).decode(), width)
    # A data set's own notes lie with the rows that its table was made from.
    rows = file.parents[1] / f"work/categorization/{file.stem}.json"
    note = json.loads(rows.read_text())[0]["note"] if rows.exists() else ""
    names = dict.fromkeys(["dataset", "descriptor", "method", "baseline"], str)
    return Item(file.name, f"{caption} {note}", summary(pd.read_csv(file, converters=names)))
