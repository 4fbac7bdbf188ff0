"""edgewise train"""

import logging
import math
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edgewise.cli import options
from edgewise.io.files import check_writable

if TYPE_CHECKING:
    from edgewise.classification.model import Model


@click.command("train")
@click.argument("folder", type=options.FILE_OR_FOLDER)
@click.option("-o", "--output", type=options.OUTPUT, required=True, help="The model file to write.")
@click.option(
    "--preset",
    "name",
    type=click.Choice(["strong", "paper", "fast"]),
    default="strong",
    show_default=True,
    help="The most accurate recipe, the paper's, or a quick one.",
)
@click.option("--library", type=options.FILE, help="Parts from learn-parts, for paper or fast.")
@click.option("-C", "cost", default=10.0, show_default=True, help="The cost of a margin error.")
@options.seed
@options.skip_unreadable
@options.overwrite
@options.jobs
def command(
    folder: Path,
    output: Path,
    name: str,
    library: Path | None,
    cost: float,
    seed: int,
    skip_unreadable: bool,
    overwrite: bool,
    threads: int,
) -> None:
    """Train a classifier on FOLDER, which has a subfolder of images for each class.

    Prints the accuracy on images that were held out from training. FOLDER may also be an export
    with splits: it then trains on train, and measures on test, or else on val or valid.
    """
    from edgewise.classification.assessment import assess
    from edgewise.classification.recipes import preset
    from edgewise.classification.training import train
    from edgewise.cli.evaluate_classifier import warn_of_copies, with_interval
    from edgewise.io.batches import check_images
    from edgewise.io.folders import read_class_splits

    check_writable(output, overwrite)
    recipe = replace(preset(name, options.load_library(library)), C=cost)
    (paths, labels, classes), held_out = read_class_splits(folder)
    if skip_unreadable:
        good = check_images(paths, threads, skip=True)
        paths, labels = list(compress(paths, good)), labels[good]
    log = logging.getLogger("edgewise")
    log.info("Found %s images in %d classes.", f"{len(paths):,}", len(classes))
    model = train(recipe, paths, labels, classes, seed, threads)
    model.save(output, overwrite)
    log.info("Wrote %s (%.1f MB).", output, output.stat().st_size / 1e6)
    if held_out:
        report = assess(model, held_out, threads, skip_unreadable).summary()
        warn_of_copies(report)
        if (unseen := report["unseen_mean_class_accuracy"]) is not None:
            count = report["images"] - len(report["also_trained_on"])
            how = f", on {count:,} images of the held-out split"
            click.echo(f"Accuracy: {with_interval(unseen, report['unseen_interval'], how)}")
            return
    click.echo(accuracy_line(model))


def accuracy_line(model: "Model") -> str:
    if math.isnan(model.accuracy):
        return "Accuracy: unknown, since no image could be held out"
    return f"Accuracy: {model.accuracy:.1%} (mean per class, {model.validation})"
