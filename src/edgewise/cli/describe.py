"""edgewise describe"""

import logging
import sys
from pathlib import Path

import click

from edgewise.cli import options
from edgewise.io.files import atomic_path, check_writable

_FORMATS = {".npz": "npz", ".csv": "csv", ".libsvm": "libsvm", ".svm": "libsvm"}


@click.command("describe")
@click.argument("paths", metavar="PATH...", type=options.FILE_OR_FOLDER, nargs=-1, required=True)
@click.option("-o", "--output", type=options.OUTPUT, help="The file to write.  [default: stdout]")
@click.option(
    "-d",
    "--descriptor",
    type=click.Choice(["hoc", "hog", "hoc+hog", "extended"]),
    default="hoc",
    show_default=True,
    help="The paper's descriptors, or that of the strong preset.",
)
@click.option(
    "--format",
    "layout",
    type=click.Choice(["npz", "csv", "libsvm"]),
    help="[default: the output's suffix, or csv on stdout]",
)
@click.option("--library", type=options.FILE, help="Parts from learn-parts, for hoc.")
@options.skip_unreadable
@options.overwrite
@options.jobs
def command(
    paths: tuple[Path, ...],
    output: Path | None,
    descriptor: str,
    layout: str | None,
    library: Path | None,
    skip_unreadable: bool,
    overwrite: bool,
    threads: int,
) -> None:
    """Write a descriptor for each image file, and for all the images in folders.

    An image's label is the name of its subfolder in the folder given, if it has one.
    """
    from edgewise.classification.recipes import preset
    from edgewise.descriptors import export
    from edgewise.descriptors.describing import describe_batches
    from edgewise.hoc.parts import Parts

    layout = layout or (_FORMATS.get(output.suffix.lower()) if output else "csv")
    if layout is None:
        raise click.UsageError(f"Give --format, or end the output's name in {', '.join(_FORMATS)}.")
    if layout == "npz" and output is None:
        raise click.UsageError("npz needs an --output file.")
    if library and not descriptor.startswith("hoc"):
        raise click.UsageError("--library is for the descriptors hoc and hoc+hog.")
    if output:
        check_writable(output, overwrite)
    parts = Parts.load(library) if library else None
    descriptors = preset("strong" if descriptor == "extended" else "paper", parts).descriptors
    descriptors = {"hoc": descriptors[:1], "hog": descriptors[1:]}.get(descriptor, descriptors)
    images = options.readable_images(paths, threads, skip_unreadable)
    folders = [path.parts for path in paths if path.is_dir()]
    table = export.Described(
        images,
        [_label(image.parent.parts, folders) for image in images],
        sum(each.size for each in descriptors),
        (row for batch in describe_batches(descriptors, images, threads) for row in batch),
    )
    write_text = export.write_table if layout == "csv" else export.write_libsvm
    if output is None:
        write_text(table, sys.stdout)
        return
    with atomic_path(output, overwrite) as partial:
        if layout == "npz":
            export.write_npz(table, partial)
        else:
            with partial.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
                write_text(table, file)
    logging.getLogger("edgewise").info("Wrote %s: %d x %d.", output, len(images), table.width)


def _label(place: tuple[str, ...], folders: list[tuple[str, ...]]) -> str:
    above = (folder for folder in folders if place[: len(folder)] == folder and place != folder)
    return next((place[len(folder)] for folder in above), "")
