"""edgewise train"""

import logging
from dataclasses import replace
from itertools import compress
from pathlib import Path

import click

from edgewise.cli import options
from edgewise.io.files import check_writable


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
@click.option("--network", type=options.FILE, help="An ONNX image encoder to fuse with strong.")
@click.option(
    "-C",
    "cost",
    default=10.0,
    show_default=True,
    help="The cost of a training error. Lower it if many labels are wrong.",
)
@options.seed
@options.skip_unreadable
@options.overwrite
@options.jobs
def command(
    folder: Path,
    output: Path,
    name: str,
    library: Path | None,
    network: Path | None,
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
    from edgewise.classification.account import accuracy_line, with_interval
    from edgewise.classification.assessment import assess
    from edgewise.classification.recipes import preset
    from edgewise.classification.training import train
    from edgewise.cli.evaluate_classifier import warn_of_copies
    from edgewise.descriptors.network import NetworkDescriptor
    from edgewise.io.batches import check_images
    from edgewise.io.folders import read_class_splits

    check_writable(output, overwrite)
    encoder = NetworkDescriptor.load(network) if network else None
    recipe = replace(preset(name, options.load_library(library), encoder), C=cost)
    (paths, labels, classes), held_out = read_class_splits(folder, skip_unreadable)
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
