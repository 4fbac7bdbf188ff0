"""edgewise describe"""

import logging
import sys
from pathlib import Path
from typing import TextIO

import click

from edgewise.cli import options
from edgewise.descriptors import registry
from edgewise.io.files import atomic_path, check_writable

_FORMATS = {".npz": "npz", ".csv": "csv", ".libsvm": "libsvm", ".svm": "libsvm"}


@click.command("describe")
@click.argument("paths", metavar="PATH...", type=options.FILE_OR_FOLDER, nargs=-1, required=True)
@click.option("-o", "--output", type=options.OUTPUT, help="The file to write.  [default: stdout]")
@click.option(
    "-d",
    "--descriptor",
    metavar="NAME[+NAME...]",
    default="hoc",
    show_default=True,
    help=f"One of {', '.join(registry.names())}, or several side by side, as in hoc+hog.",
)
@click.option(
    "--format",
    "layout",
    type=click.Choice(["npz", "csv", "libsvm"]),
    help="[default: the output's suffix, or csv on stdout]",
)
@click.option("--library", type=options.FILE, help="Parts from learn-parts, for hoc.")
@click.option(
    "--classes",
    "training",
    type=options.FOLDER,
    help="For libsvm: number the labels as for this folder.  [default: a training folder beside]",
)
@options.skip_unreadable
@options.overwrite
@options.jobs
def command(
    paths: tuple[Path, ...],
    output: Path | None,
    descriptor: str,
    layout: str | None,
    library: Path | None,
    training: Path | None,
    skip_unreadable: bool,
    overwrite: bool,
    threads: int,
) -> None:
    """Write a descriptor for each image file, and for all the images in folders.

    An image's label is the name of its subfolder in the folder given, if it has one.
    """
    from edgewise.descriptors import export
    from edgewise.descriptors.describing import describe
    from edgewise.io.folders import expand_folders
    from edgewise.io.numbering import classes_in_order

    layout = layout or (_FORMATS.get(output.suffix.lower()) if output else "csv")
    if layout is None:
        raise click.UsageError(f"Give --format, or end the output's name in {', '.join(_FORMATS)}.")
    if layout == "npz" and output is None:
        raise click.UsageError("npz needs an --output file.")
    names = descriptor.split("+")
    if not set(names) <= set(registry.names()):
        raise click.UsageError(f"--descriptor takes {', '.join(registry.names())}, joined by +.")
    if library and "hoc" not in names:
        raise click.UsageError("--library is for the descriptor hoc.")
    if output:
        check_writable(output, overwrite)
    settings = {"hoc": {"library": options.load_library(library)}}
    descriptors = [registry.make(name, **settings.get(name, {})) for name in names]
    width = sum(each.size for each in descriptors)
    images, folders = expand_folders(paths), [path for path in paths if path.is_dir()]
    labels = [_label(image.parent.parts, [each.parts for each in folders]) for image in images]
    described = options.started(
        export.Described(images[number], labels[number], values)
        for batch in describe(descriptors, images, threads, skip=skip_unreadable)
        for number, values in zip(batch.numbers, batch.rows, strict=True)
    )

    def write_text(file: TextIO) -> None:
        if layout == "csv":
            export.write_table(described, width, file)
        else:
            export.write_libsvm(described, width, file, classes_in_order(labels, folders, training))

    if output is None:
        write_text(sys.stdout)
        return
    with atomic_path(output, overwrite) as partial:
        if layout == "npz":
            export.write_npz(described, width, partial)
        else:
            with partial.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
                write_text(file)
    logging.getLogger("edgewise").info("Wrote %s: %d values an image.", output, width)


def _label(place: tuple[str, ...], folders: list[tuple[str, ...]]) -> str:
    above = (folder for folder in folders if place[: len(folder)] == folder and place != folder)
    return next((place[len(folder)] for folder in above), "")
