"""The detector's half of edgewise evaluate."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from edgewise.cli.evaluate_classifier import warn_of_copies
from edgewise.detection.annotations import read_held_out
from edgewise.estimators.detector import Detector
from edgewise.estimators.detector_assessment import assess
from edgewise.io.files import check_writable

MOST_CONFUSIONS = 10

_log = logging.getLogger("edgewise")


def evaluate_detector(
    model: Path,
    images: Path | None,
    boxes: Path,
    plots: Path | None,
    as_json: bool,
    threads: int,
    overwrite: bool,
    skip_unreadable: bool,
    label: str | Sequence[str] | None = None,
) -> None:
    detector = Detector.load(model)
    outputs = [plots / "precision-recall.png", plots / "detections.png"] if plots else []
    for output in outputs:
        check_writable(output, overwrite)
    truth = read_held_out(boxes, images, label, threads, skip_unreadable)
    assessment = assess(detector, truth, threads, narrowed=bool(label))
    report = assessment.report()
    warn_of_copies(report)
    if outputs:
        from edgewise.figures.detection import class_curves_figure, worst_images_figure
        from edgewise.figures.style import save_figure

        save_figure(class_curves_figure(assessment.curves, detector.threshold), outputs[0])
        save_figure(worst_images_figure(assessment, detector.scale), outputs[1])
        _log.info("Wrote %s and %s.", *outputs)
    else:
        _log.info("Add --plots FOLDER for the precision-recall curve and the worst images.")
    click.echo(json.dumps(report, indent=2) if as_json else as_text(report))


def as_text(report: dict[str, Any]) -> str:
    several = len(report["classes"]) > 1
    lines = []
    if several:
        width = max(map(len, ["class", *report["classes"]]))
        lines.append(f"{'class':<{width}}  objects  AP 0.5  AP 0.5:0.95   found   false")
        row = "{objects:9,} {average_precision:6.1f}% {average_precision_50_95:11.1f}%"
        row += " {found:7,} {false:7,}"
        lines += [f"{name:<{width}}" + row.format(**own) for name, own in report["classes"].items()]
    lines.append(
        ("Mean average" if several else "Average")
        + (
            " precision: {average_precision:.1f}% at IoU 0.5, "
            "{average_precision_50_95:.1f}% over IoU 0.5 to 0.95\n"
            "Recall at equal error: {recall_at_equal_error:.1f}%\n"
            "At the model's threshold of {threshold:.3g}: {found:,} of {objects:,} objects found, "
            "with {false:,} false detection(s) in {images:,} image(s); F1 {f1:.1f}%"
        ).format(**report)
    )
    if confusions := report["confusions"][:MOST_CONFUSIONS]:
        lines.append("Confused:")
        lines += ["  {true} taken for {detected}: {count:,}".format(**each) for each in confusions]
    elif several:
        lines.append("No class is confused with another.")
    return "\n".join(lines)
