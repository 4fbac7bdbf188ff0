"""The classifier's half of edgewise evaluate."""

import json
import logging
from pathlib import Path
from typing import Any
from unicodedata import normalize

import click
import numpy as np

from edgewise.classification.model import Model
from edgewise.cli import options
from edgewise.errors import InputError
from edgewise.evaluation.metrics import confusion_counts, mean_class_accuracy
from edgewise.io.files import check_writable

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
    paths, labels, found = options.labelled_images(folder, threads, skip_unreadable)
    # macOS and Linux spell the same accented name differently.
    classes, found = ([normalize("NFC", str(n)) for n in names] for names in (model.classes, found))
    if unknown := [name for name in found if name not in classes]:
        raise InputError(f"The model was not trained on these classes of {folder}: {unknown}.")
    truth = np.array([classes.index(name) for name in found])[labels]
    seen = model.trained_on(paths, threads)
    repeated = [str(paths[number]) for number in np.flatnonzero(seen)]
    if repeated:
        more = "\n  ... (--json lists them all)" * (len(repeated) > MOST_NAMED)
        names = "\n  ".join(repeated[:MOST_NAMED]) + more
        _log.warning("%d of %d images were also trained on:\n  %s", seen.sum(), len(seen), names)

    best = [(row.argmax(), row.max()) for row in model.probabilities(paths, threads)]
    predicted, confidence = map(np.array, zip(*best, strict=True))
    counts = confusion_counts(truth, predicted, len(classes))
    unseen = confusion_counts(truth[~seen], predicted[~seen], len(classes))
    wrong = [i for i in np.argsort(-confidence, kind="stable") if predicted[i] != truth[i]]
    mistakes = [
        (paths[i], classes[truth[i]], classes[predicted[i]], float(confidence[i])) for i in wrong
    ]
    report = _accuracies(counts, classes) | {
        "also_trained_on": repeated,
        "unseen_mean_class_accuracy": None if seen.all() else 100 * mean_class_accuracy(unseen),
        "mistakes": [
            {"path": str(path), "class": name, "label": label, "score": round(score, 4)}
            for path, name, label, score in mistakes
        ],
    }
    if outputs:
        from edgewise.figures.confusion import confusion_figure
        from edgewise.figures.mistakes import mistakes_figure
        from edgewise.figures.style import save_figure

        save_figure(confusion_figure(counts, classes), outputs[0], overwrite)
        save_figure(mistakes_figure(mistakes[:MOST_MISTAKES]), outputs[1], overwrite)
        _log.info("Wrote %s and %s.", *outputs)
    else:
        _log.info("Add --plots FOLDER for a confusion plot and a sheet of the worst mistakes.")
    click.echo(json.dumps(report, indent=2) if as_json else _as_text(report))


def _accuracies(counts: np.ndarray, classes: list[str]) -> dict[str, Any]:
    rows = zip(classes, counts.sum(axis=1).tolist(), counts.diagonal().tolist(), strict=True)
    return {
        "images": int(counts.sum()),
        "accuracy": 100 * float(counts.trace() / counts.sum()),
        "mean_class_accuracy": 100 * mean_class_accuracy(counts),
        "classes": [
            {
                "class": name,
                "images": images,
                "correct": correct,
                "accuracy": 100 * correct / images,
            }
            for name, images, correct in rows
            if images
        ],
    }


def _as_text(report: dict[str, Any]) -> str:
    lines = ["accuracy  correct  images  class"]
    for row in report["classes"]:
        name = row["class"] if row["class"].isprintable() else repr(row["class"])
        lines.append(f"{row['accuracy']:7.1f}%  {row['correct']:7}  {row['images']:6}  {name}")
    lines += [
        "",
        f"Accuracy: {report['mean_class_accuracy']:.1f}% (mean per class), "
        f"{report['accuracy']:.1f}% of all {report['images']:,} images",
    ]
    if (unseen := report["unseen_mean_class_accuracy"]) is None:
        lines.append("Every image was trained on, so this says nothing about new ones.")
    elif repeated := len(report["also_trained_on"]):
        lines.append(f"Without the {repeated:,} also trained on: {unseen:.1f}% (mean per class)")
    return "\n".join(lines)
