"""edgewise train-detector"""

import logging
from pathlib import Path

import click

from edgewise.cli import options
from edgewise.io.files import check_writable

_log = logging.getLogger("edgewise")


@click.command("train-detector")
@click.option(
    "--boxes",
    type=options.FILE_OR_FOLDER,
    help="Boxes on whole images: CSV, Pascal VOC, COCO, YOLO or OpenCV's info.dat.",
)
@click.option("--images", type=options.FOLDER, help="The boxed images, if they are elsewhere.")
@click.option("--label", help="The class to learn, if the boxes have several.")
@click.option("--positives", type=options.FOLDER, help="Crops of the object, in place of --boxes.")
@click.option("--negatives", type=options.FOLDER, help="Images without the object, of any size.")
@click.option(
    "--mirror/--no-mirror",
    default=True,
    help="Also learn the object's mirror image (the default). Turn it off for letters or arrows.",
)
@click.option("-o", "--output", type=options.OUTPUT, required=True, help="The model file to write.")
@options.seed
@options.skip_unreadable
@options.overwrite
@options.jobs
def command(
    boxes: Path | None,
    images: Path | None,
    label: str | None,
    positives: Path | None,
    negatives: Path | None,
    mirror: bool,
    output: Path,
    seed: int,
    skip_unreadable: bool,
    overwrite: bool,
    threads: int,
) -> None:
    """Train a detector for one kind of object.

    Give --boxes, with every such object in those images boxed, and --negatives if you have any.
    Or give --positives and --negatives.
    """
    if bool(boxes) == bool(positives) or (positives and not negatives):
        raise click.UsageError("Give either --boxes, or both --positives and --negatives.")
    if positives and (images or label):
        raise click.UsageError("--images and --label go with --boxes.")
    check_writable(output, overwrite)
    from edgewise.detection.annotations import read_annotations
    from edgewise.estimators.detector import Detector

    detector = Detector(mirror, n_jobs=threads, random_state=seed)
    empty = options.readable_images([negatives], threads, skip_unreadable) if negatives else []
    if boxes:
        found = read_annotations(boxes, images, label, threads, skip_unreadable)
        # A crowd's objects have no boxes, and would be learnt as background.
        used = [number for number, crowds in enumerate(found.crowds) if not len(crowds)]
        if crowded := len(found.paths) - len(used):
            _log.warning("Left out %d image(s) with a region marked as a crowd.", crowded)
        paths, objects = [found.paths[i] for i in used], [found.boxes[i] for i in used]
        _refuse_shared(
            [path for path, each in zip(paths, objects, strict=True) if len(each)], empty
        )
        _log.info("Found %d boxes in %d images.", sum(map(len, objects)), len(paths))
        detector.fit(paths, objects, backgrounds=empty)
    elif positives:
        crops = options.readable_images([positives], threads, skip_unreadable)
        _refuse_shared(crops, empty)
        _log.info("Found %d crops and %d images without the object.", len(crops), len(empty))
        detector.fit_crops(crops, empty)
    detector.save(output, overwrite)
    _log.info("Wrote %s.", output)


def _refuse_shared(with_object: list[Path], without: list[Path]) -> None:
    if shared := {path.resolve() for path in with_object} & {path.resolve() for path in without}:
        raise click.ClickException(
            f"{len(shared)} image(s) of the object are also negatives, such as {min(shared)}."
        )
