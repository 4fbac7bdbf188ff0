"""edgewise detect"""

import json
import logging
import math
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

from edgewise.cli import options
from edgewise.errors import InputError
from edgewise.io.files import atomic_path, check_writable
from edgewise.io.tables import write_csv
from edgewise.runtime.progress import progress
from edgewise.runtime.threads import thread_map

_SIZE = click.FloatRange(min=1, max=10**6)


class _Scanned(NamedTuple):
    path: Path
    width: int
    height: int
    detections: list[list[float]]


@click.command("detect")
@click.argument("model", type=options.FILE)
@click.argument("paths", metavar="PATH...", type=options.FILE_OR_FOLDER, nargs=-1, required=True)
@click.option("--threshold", type=float, help="The least score to report.  [default: the model's]")
@click.option("--min-size", type=_SIZE, help="The smallest object's width, in pixels.")
@click.option("--max-size", type=_SIZE, help="The largest object's width, in pixels.")
@click.option("--coco", "--json", "coco", is_flag=True, help="Print COCO JSON in place of CSV.")
@click.option(
    "--draw",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for copies of the images with the boxes drawn in.",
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
    coco: bool,
    draw: Path | None,
    skip_unreadable: bool,
    overwrite: bool,
    threads: int,
) -> None:
    """Find objects in image files, and in all the images in folders.

    Prints CSV with path, x, y, width, height and score: a row for each object, with (x, y) its
    top-left corner in pixels of the upright image.
    """
    if any(math.isnan(value or 0) for value in (threshold, min_size, max_size)):
        raise click.UsageError("--threshold, --min-size and --max-size must be numbers.")
    if min_size and max_size and min_size > max_size:
        raise click.UsageError("--min-size is larger than --max-size.")
    import numpy as np

    from edgewise.estimators.detector import Detector
    from edgewise.io.images import read_image

    detector = Detector.load(model)
    detector.detect(
        np.zeros((1, 1)), threshold, min_size, max_size
    )  # Refuses impossible sizes up front.
    images = list(dict.fromkeys(options.readable_images(paths, threads, skip_unreadable)))
    copies = _copies(images, draw, overwrite) if draw else {}
    detector.n_jobs = max(1, threads // len(images))

    def scan(path: Path) -> _Scanned:
        image = read_image(path)
        found = detector.detect(image, threshold, min_size, max_size)
        if copies:
            from edgewise.detection.drawing import draw_detections

            with atomic_path(copies[path], overwrite) as partial:
                draw_detections(read_image(path, colour=True), found).save(partial, quality=92)
        rows = [[*(round(v, 1) for v in box), round(score, 4)] for *box, score in found.tolist()]
        return _Scanned(path, image.shape[1], image.shape[0], rows)

    scanned = _counted(progress(thread_map(scan, images, threads), "Scanning", len(images)))
    if coco:
        click.echo(json.dumps(_as_coco(scanned), indent=1))
    else:
        rows = ([each.path, *row] for each in scanned for row in each.detections)
        write_csv(sys.stdout, ["path", "x", "y", "width", "height", "score"], rows)


def _counted(scanned: Iterable[_Scanned]) -> Iterator[_Scanned]:
    objects = images = 0
    for each in scanned:
        objects, images = objects + len(each.detections), images + 1
        yield each
    logging.getLogger("edgewise").info("Found %d object(s) in %d image(s).", objects, images)


def _copies(images: list[Path], folder: Path, overwrite: bool) -> dict[Path, Path]:
    """Where to draw each image. Subfolders are kept, so that namesakes stay apart."""
    places = [image.parent.resolve() / image.name for image in images]
    root = os.path.commonpath([place.parent for place in places])
    inputs = set(map(_identity, images))
    copies = {}
    sources: dict[Path, Path] = {}
    for image, place in zip(images, places, strict=True):
        copy = folder / place.relative_to(root)
        if copy.suffix.lower() not in (".jpg", ".jpeg", ".png"):
            copy = copy.with_name(f"{copy.name}.png")
        if copy.exists() and _identity(copy) in inputs:
            raise InputError(f"--draw would replace the input {copy}. Choose another folder.")
        if sources.setdefault(copy, place) != place:
            raise InputError(f"{sources[copy]} and {place} would both be drawn as {copy}.")
        check_writable(copy, overwrite)
        copies[image] = copy
    return copies


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _as_coco(scanned: Iterable[_Scanned]) -> dict[str, Any]:
    images = []
    annotations: list[dict[str, Any]] = []
    for number, (path, width, height, detections) in enumerate(scanned, 1):
        images.append({"id": number, "file_name": str(path), "width": width, "height": height})
        for *box, score in detections:
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": 1,
                    "bbox": box,
                    "area": round(box[2] * box[3], 1),
                    "iscrowd": 0,
                    "score": score,
                }
            )
    categories = [{"id": 1, "name": "object"}]
    return {"info": {}, "images": images, "annotations": annotations, "categories": categories}
