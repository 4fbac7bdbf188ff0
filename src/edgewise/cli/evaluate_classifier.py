"""The classifier's half of edgewise evaluate."""

import json
import logging
from pathlib import Path
from typing import Any

import click

from edgewise.classification.account import with_interval
from edgewise.classification.assessment import assess
from edgewise.classification.model import Model
from edgewise.io.files import check_writable
from edgewise.io.folders import read_held_out_classes

MOST_MISTAKES = 24
MOST_NAMED = 10

_log = logging.getLogger("edgewise")


def evaluate_classifier(
    model_file: Path,
    folder: Path,
    plots: Path | None,
    as_json: bool,
    threads: int,
    overwrite: bool,
    skip_unreadable: bool,
) -> None:
    model = Model.load(model_file)
    outputs = [plots / "confusion.png", plots / "mistakes.png"] if plots else []
    for output in outputs:
        check_writable(output, overwrite)
    found = assess(model, read_held_out_classes(folder, skip_unreadable), threads, skip_unreadable)
    report = found.summary()
    warn_of_copies(report)
    if outputs:
        from edgewise.figures.confusion import confusion_figure
        from edgewise.figures.mistakes import mistakes_figure
        from edgewise.figures.style import save_figure

        save_figure(confusion_figure(found.confusion(), found.classes), outputs[0], overwrite)
        save_figure(mistakes_figure(found.mistakes()[:MOST_MISTAKES], model), outputs[1], overwrite)
        _log.info("Wrote %s and %s.", *outputs)
    else:
        _log.info("Add --plots FOLDER for a confusion plot and a sheet of the worst mistakes.")
    click.echo(json.dumps(report, indent=2) if as_json else _as_text(report))


def warn_of_copies(report: dict[str, Any]) -> None:
    if copies := report["also_trained_on"]:
        more = ["... (evaluate --json lists them all)"] * (len(copies) > MOST_NAMED)
        _log.warning(
            "%d of %d images were also trained on, themselves or as near copies:\n  %s",
            len(copies), report["images"], "\n  ".join(copies[:MOST_NAMED] + more),
        )  # fmt: skip


def _as_text(report: dict[str, Any]) -> str:
    lines = ["accuracy  correct  images  class"]
    for row in report["classes"]:
        name = row["class"] if row["class"].isprintable() else repr(row["class"])
        lines.append(f"{row['accuracy']:7.1f}%  {row['correct']:7}  {row['images']:6}  {name}")
    lines += [
        "",
        f"Accuracy: {with_interval(report['mean_class_accuracy'], report['interval'])}, "
        f"{report['accuracy']:.1f}% of all {report['images']:,} images",
    ]
    if (unseen := report["unseen_mean_class_accuracy"]) is None:
        lines.append("Every image was trained on, so this says nothing about new ones.")
    elif copies := len(report["also_trained_on"]):
        accuracy = with_interval(unseen, report["unseen_interval"])
        lines.append(f"Without the {copies:,} also trained on: {accuracy}")
    return "\n".join(lines)
