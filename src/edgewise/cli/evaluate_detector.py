"""The detector's half of edgewise evaluate."""

import json
import logging
from pathlib import Path
from typing import Any

import click
import numpy as np

from edgewise.detection.annotations import Annotations, read_annotations
from edgewise.detection.evaluation import Curve, evaluate, matches
from edgewise.estimators.detector import Detector
from edgewise.io.files import check_writable
from edgewise.io.images import read_image
from edgewise.runtime.progress import progress
from edgewise.runtime.threads import thread_map

OVERLAPS = np.linspace(0.5, 0.95, 10)  # COCO's
MOST_SHOWN = 12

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
    label: str | None = None,
) -> None:
    detector = Detector.load(model)
    outputs = [plots / "precision-recall.png", plots / "detections.png"] if plots else []
    for output in outputs:
        check_writable(output, overwrite)
    truth = read_annotations(boxes, images, label, threads, skip_unreadable)
    detector.n_jobs = max(1, threads // len(truth.paths))
    scans = thread_map(lambda path: detector.detect(path, -np.inf), truth.paths, threads)
    found = list(progress(scans, "Scanning", len(truth.paths)))
    curves = [evaluate(found, truth.boxes, overlap, truth.crowds) for overlap in OVERLAPS]
    right, false = curves[0].counts_at(detector.threshold)
    report = {
        "images": len(truth.paths),
        "objects": curves[0].objects,
        "average_precision": 100 * curves[0].average_precision,
        "average_precision_50_95": 100 * float(np.mean([c.average_precision for c in curves])),
        "recall_at_equal_error": 100 * curves[0].recall_at_equal_error,
        "threshold": float(detector.threshold),
        "found": right,
        "false": false,
    }
    if outputs:
        _plot(curves[0], detector.threshold, found, truth, outputs)
        _log.info("Wrote %s and %s.", *outputs)
    else:
        _log.info("Add --plots FOLDER for the precision-recall curve and the worst images.")
    click.echo(json.dumps(report, indent=2) if as_json else _as_text(report))


def _as_text(report: dict[str, Any]) -> str:
    return (
        "Average precision: {average_precision:.1f}% at IoU 0.5, "
        "{average_precision_50_95:.1f}% over IoU 0.5 to 0.95\n"
        "Recall at equal error: {recall_at_equal_error:.1f}%\n"
        "At the model's threshold of {threshold:.3g}: {found:,} of {objects:,} objects found, "
        "with {false:,} false detection(s) in {images:,} image(s)"
    ).format(**report)


def _plot(
    curve: Curve, threshold: float, found: list[np.ndarray], truth: Annotations, outputs: list[Path]
) -> None:
    from edgewise.figures.detection import precision_recall_figure, samples_figure
    from edgewise.figures.style import save_figure

    kept = [each[each[:, 4] >= threshold] for each in found]
    correct = [matches(*pair) for pair in zip(kept, truth.boxes, strict=True)]
    errors = [
        len(boxes) + len(right) - 2 * right.sum()
        for boxes, right in zip(truth.boxes, correct, strict=True)
    ]
    worst = np.argsort(np.negative(errors), kind="stable")[:MOST_SHOWN]
    sheet = samples_figure(
        [read_image(truth.paths[i], colour=True) for i in worst],
        [kept[i] for i in worst],
        [correct[i] for i in worst],
        [truth.boxes[i] for i in worst],
        [truth.paths[i].name for i in worst],
    )
    save_figure(precision_recall_figure(curve, threshold), outputs[0])
    save_figure(sheet, outputs[1])
