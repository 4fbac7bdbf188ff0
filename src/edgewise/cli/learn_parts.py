"""edgewise learn-parts"""

import logging
from pathlib import Path

import click

from edgewise.cli import options
from edgewise.io.files import check_writable


@click.command("learn-parts")
@click.argument("paths", metavar="PATH...", type=options.FILE_OR_FOLDER, nargs=-1, required=True)
@click.option("-o", "--output", type=options.OUTPUT, required=True, help="The library to write.")
@click.option(
    "--size", type=click.IntRange(min=1), default=77, show_default=True, help="How many parts."
)
@click.option(
    "--max-images",
    type=click.IntRange(min=1),
    default=2000,
    show_default=True,
    help="With more images than this, learn from so many, evenly spread.",
)
@options.skip_unreadable
@options.overwrite
@options.jobs
def command(
    paths: tuple[Path, ...],
    output: Path,
    size: int,
    max_images: int,
    skip_unreadable: bool,
    overwrite: bool,
    threads: int,
) -> None:
    """Learn the most frequent edge parts from image files and folders. They need no labels."""
    from edgewise.estimators.library import PartLibrary
    from edgewise.io.folders import expand_folders

    check_writable(output, overwrite)
    images = sorted(
        options.readable_images(paths, threads, True) if skip_unreadable else expand_folders(paths)
    )
    log = logging.getLogger("edgewise")
    if len(images) > max_images:
        log.info("Using %d of the %d images; --max-images changes that.", max_images, len(images))
        images = [images[i * len(images) // max_images] for i in range(max_images)]
    library = PartLibrary.learn(images, size, threads=threads)
    library.save(output, overwrite)
    log.info("Wrote %s: %d parts from %d images.", output, len(library), len(images))
