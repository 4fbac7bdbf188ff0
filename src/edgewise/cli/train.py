"""edgewise train"""

import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edgewise.cli import options
from edgewise.errors import InputError
from edgewise.io.files import check_writable

if TYPE_CHECKING:
    from edgewise.classification.model import Model

_SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}


@click.command("train")
@click.argument("folder", type=options.FOLDER)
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

    Prints the accuracy on images that were held out from training.
    """
    from edgewise.classification.recipes import preset
    from edgewise.classification.training import train
    from edgewise.hoc.parts import Parts

    check_writable(output, overwrite)
    recipe = replace(preset(name, Parts.load(library) if library else None), C=cost)
    paths, labels, classes = options.labelled_images(folder, threads, skip_unreadable)
    if len(classes) > 1 and {folder_name.lower() for folder_name in classes} <= _SPLITS:
        raise InputError(f"{folder} holds the splits {classes}, not classes. Name one of them.")
    log = logging.getLogger("edgewise")
    log.info("Found %s images in %d classes.", f"{len(paths):,}", len(classes))
    model = train(recipe, paths, labels, classes, seed, threads)
    model.save(output, overwrite)
    log.info("Wrote %s (%.1f MB).", output, output.stat().st_size / 1e6)
    click.echo(accuracy_line(model))


def accuracy_line(model: "Model") -> str:
    if math.isnan(model.accuracy):
        return "Accuracy: unknown, since no image could be held out"
    return f"Accuracy: {model.accuracy:.1%} (mean per class, {model.validation})"
