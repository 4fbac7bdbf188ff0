"""edgewise train-detector"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edgewise.cli import options
from edgewise.io.files import check_writable

if TYPE_CHECKING:
    from edgewise.detection.annotations import Annotations
    from edgewise.estimators.detector import Detector

_log = logging.getLogger("edgewise")


@click.command("train-detector")
@click.argument("dataset", type=options.FILE_OR_FOLDER, required=False)
@click.option(
    "--boxes",
    type=options.FILE_OR_FOLDER,
    help="The same as DATASET.",
)
@click.option("--images", type=options.FOLDER, help="The boxed images, if they are elsewhere.")
@click.option(
    "--label", multiple=True, help="A class to learn; repeat it for more.  [default: all]"
)
@click.option("--positives", type=options.FOLDER, help="Crops of the object, in place of boxes.")
@click.option("--negatives", type=options.FOLDER, help="Images without the object, of any size.")
@click.option(
    "--mirror/--no-mirror",
    default=True,
    help="Also learn mirror images (the default), unless they look like another class.",
)
@click.option("-o", "--output", type=options.OUTPUT, required=True, help="The model file to write.")
@options.seed
@options.skip_unreadable
@options.overwrite
@options.jobs
def command(
    dataset: Path | None,
    boxes: Path | None,
    images: Path | None,
    label: tuple[str, ...],
    positives: Path | None,
    negatives: Path | None,
    mirror: bool,
    output: Path,
    seed: int,
    skip_unreadable: bool,
    overwrite: bool,
    threads: int,
) -> None:
    """Train a detector for all the classes of boxes in DATASET.

    DATASET is a file of boxes, or the root of a labelling tool's export. If it has splits, the
    detector learns from `train` and is measured on `test`, or else on `val`. Add --negatives if you
    have any. Or, in place of DATASET, give --positives and --negatives.
    """
    if dataset and boxes:
        raise click.UsageError("Give the boxes once: as DATASET, or with --boxes.")
    boxes = boxes or dataset
    if bool(boxes) == bool(positives) or (positives and not negatives):
        raise click.UsageError(
            "Give either a data set of boxes, or both --positives and --negatives."
        )
    if positives and (images or label):
        raise click.UsageError("--images and --label go with boxes, not with --positives.")
    check_writable(output, overwrite)
    from edgewise.detection.annotations import read_splits
    from edgewise.estimators.detector import Detector

    detector = Detector(mirror, n_jobs=threads, random_state=seed)
    empty = options.readable_images([negatives], threads, skip_unreadable) if negatives else []
    held_out = None
    if boxes:
        found, held_out = read_splits(boxes, images, label, threads, skip_unreadable)
        boxed = [path for path, each in zip(found.paths, found.boxes, strict=True) if len(each)]
        _refuse_shared(boxed, empty)
        _log.info("Found %d boxes in %d images.", sum(map(len, found.boxes)), len(found.paths))
        detector.fit(found.paths, found.boxes, empty, found.labels, ignored=found.crowds)
    elif positives:
        crops = options.readable_images([positives], threads, skip_unreadable)
        _refuse_shared(crops, empty)
        _log.info("Found %d crops and %d images without the object.", len(crops), len(empty))
        detector.fit_crops(crops, empty)
    detector.save(output, overwrite)
    _log.info("Wrote %s.", output)
    if held_out:
        _measure(detector, held_out, threads)


def _measure(detector: "Detector", held_out: "Annotations", threads: int) -> None:
    from edgewise.cli.evaluate_classifier import warn_of_copies
    from edgewise.cli.evaluate_detector import as_text
    from edgewise.estimators.detector_assessment import assess

    if not any(name in detector.record.names for some in held_out.labels for name in some):
        _log.warning("The data set's held-out split has no box of these classes to measure on.")
        return
    report = assess(detector, held_out, threads).report()
    warn_of_copies(report)
    click.echo(f"On the data set's own {report['images']:,} held-out images:\n{as_text(report)}")


def _refuse_shared(with_object: list[Path], without: list[Path]) -> None:
    if shared := {path.resolve() for path in with_object} & {path.resolve() for path in without}:
        raise click.ClickException(
            f"{len(shared)} image(s) of the object are also negatives, such as {min(shared)}."
        )
