"""edgewise detect"""

import json
import logging
import math
import sys
from pathlib import Path

import click

from edgewise.cli import options

_SIZE = click.FloatRange(min=1, max=10**6)
_NEW_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command("detect")
@click.argument("model", type=options.FILE)
@click.argument("paths", metavar="PATH...", type=options.FILE_OR_FOLDER, nargs=-1, required=True)
@click.option("--threshold", type=float, help="The least score to report.  [default: the model's]")
@click.option("--min-size", type=_SIZE, help="The smallest object's width, in pixels.")
@click.option("--max-size", type=_SIZE, help="The largest object's width, in pixels.")
@click.option("--counts", is_flag=True, help="Print a row for each image, with each class's count.")
@click.option("--coco", "--json", "coco", is_flag=True, help="Print COCO JSON in place of CSV.")
@click.option(
    "--draw", type=_NEW_FOLDER, help="A folder for copies of the inputs with the boxes drawn in."
)
@click.option(
    "-o",
    "--output",
    type=_NEW_FOLDER,
    help="A folder for pre-labels: the boxes as files that labelling tools import.",
)
@click.option(
    "--format",
    "label_format",
    type=click.Choice(["yolo", "voc", "coco"], case_sensitive=False),
    help="The format of the pre-labels.",
)
@options.skip_unreadable
@options.overwrite
@options.jobs
def command(
    model: Path,
    paths: tuple[Path, ...],
    threshold: float | None,
    min_size: float | None,
    max_size: float | None,
    counts: bool,
    coco: bool,
    draw: Path | None,
    output: Path | None,
    label_format: str | None,
    skip_unreadable: bool,
    overwrite: bool,
    threads: int,
) -> None:
    """Find objects in images, in all the images in folders, and in video files.

    Prints CSV with path, x, y, width, height, score and label: a row for each object, with (x, y)
    its top-left corner in pixels of the upright image. With a video, frame follows path.
    """
    limits = threshold, min_size, max_size
    if any(math.isnan(value or 0) for value in limits):
        raise click.UsageError("--threshold, --min-size and --max-size must be numbers.")
    if min_size and max_size and min_size > max_size:
        raise click.UsageError("--min-size is larger than --max-size.")
    if counts and coco:
        raise click.UsageError("Give --counts or --coco, not both.")
    if bool(output) != bool(label_format):
        raise click.UsageError(
            "For pre-labels, give both -o FOLDER and --format yolo, voc or coco."
        )
    if output and draw and output.resolve() == draw.resolve():
        raise click.UsageError(
            "Give --draw and -o two folders, or the labels pair with the drawings."
        )
    from edgewise.estimators.detector import Detector
    from edgewise.estimators.file_scanner import FileScanner
    from edgewise.io.boxes import writing
    from edgewise.io.folders import expand_folders

    detector = Detector.load(model)
    scanner = FileScanner(detector, expand_folders(paths), limits, draw, overwrite)
    classes, frames = detector.classes, bool(scanner.videos)
    if output and frames:
        raise click.UsageError(
            "Pre-labels are for images. Save the video's frames as images first."
        )
    scanned = scanner.scan(threads, skip_unreadable)
    if output and label_format:
        labels = writing.PreLabels(output, label_format, scanner.pictures, classes, overwrite)
        labels.write(everything := list(scanned))
        logging.getLogger("edgewise").info("Wrote the labels to %s.", output)
        scanned = iter(everything)
    if coco:
        click.echo(json.dumps(writing.as_coco(scanned, classes), indent=1))
    elif counts:
        writing.write_counts(sys.stdout, options.started(scanned), frames, classes)
    else:
        writing.write_boxes(sys.stdout, options.started(scanned), frames)
