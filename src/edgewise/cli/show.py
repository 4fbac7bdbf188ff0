"""edgewise show"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edgewise.cli import options
from edgewise.errors import InputError
from edgewise.io.files import check_writable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")


@click.command("show")
@click.argument("file", type=options.FILE, required=False)
@click.argument("image", type=options.FILE, required=False)
@click.option(
    "-o",
    "--output",
    type=options.OUTPUT,
    help="A PNG, PDF, SVG or JPEG file.  [default: NAME-shown.png, in the current folder]",
)
@click.option("--library", type=options.FILE, help="For an image: look for these parts.")
@click.option(
    "--parts", is_flag=True, help="For a classifier: draw its library, or its kinds of evidence."
)
@options.overwrite
def command(
    file: Path | None,
    image: Path | None,
    output: Path | None,
    library: Path | None,
    parts: bool,
    overwrite: bool,
) -> None:
    """Draw FILE, or without one the shipped part library.

    \b
    library     its parts
    image       its edges, the parts found in it, and its histogram
    classifier  which classes it confused in validation; also prints what training chose
    detector    what it learnt

    With a classifier and an IMAGE, draw where the evidence for the predicted class lies.
    """
    from edgewise.hoc.parts import SHIPPED_LIBRARY

    file = file or SHIPPED_LIBRARY
    output = output or Path(f"{(image or file).stem}-shown.png")
    if output.suffix.lower() not in _SUFFIXES:
        raise click.UsageError(f"The output's name must end in one of {', '.join(_SUFFIXES)}.")
    check_writable(output, overwrite)
    from edgewise.figures.style import save_figure

    with file.open("rb") as opened:
        is_stored = opened.read(2) == b"PK"  # How a zip starts, even one that is cut off.
    if is_stored and library:
        raise click.UsageError("--library is for showing an image.")
    if image and (parts or not is_stored):
        raise click.UsageError("To see the evidence, give a classifier and then an image, alone.")
    if image:
        figure = _evidence(file, image)
    else:
        figure = _stored(file, parts) if is_stored else _image(file, library)
    save_figure(figure, output, overwrite)
    logging.getLogger("edgewise").info("Wrote %s.", output)


def _image(file: Path, library: Path | None) -> "Figure":
    from edgewise.figures.parts import pipeline_figure
    from edgewise.hoc.descriptor import HoCDescriptor
    from edgewise.hoc.parts import Parts
    from edgewise.io.images import read_image

    descriptor = HoCDescriptor(Parts.load(library) if library else Parts.default())
    return pipeline_figure(read_image(file, long_side=descriptor.decode_side), descriptor)


def _stored(file: Path, parts: bool) -> "Figure":
    import edgewise
    from edgewise.io import storage

    kind = storage.kind_of(file)
    if kind == "classifier":
        return _classifier(file, parts)
    owners = {
        "library": "PartLibrary",
        "detector": "Detector",
        "patch classifier": "BoostedClassifier",
    }
    if kind not in owners:
        raise InputError(f"{file} holds a {kind}, which cannot be drawn.")
    return getattr(edgewise, owners[kind]).load(file).draw()


def _classifier(file: Path, parts: bool) -> "Figure":
    from edgewise.classification.account import account
    from edgewise.classification.model import Model
    from edgewise.figures.confusion import confusion_figure
    from edgewise.figures.evidence import shares_figure
    from edgewise.figures.parts import library_figure

    model = Model.load(file)
    click.echo(account(model))
    if not parts:
        return confusion_figure(model.confusion, model.classes)
    library = model.recipe.library
    return shares_figure(model.shares) if library is None else library_figure(library)


def _evidence(file: Path, image: Path) -> "Figure":
    from edgewise.classification.explanation import explain
    from edgewise.classification.model import Model
    from edgewise.figures.evidence import evidence_figure

    model = Model.load(file)
    evidence = explain(model, image)
    (found,) = model.predictions([evidence.image])
    name, score = model.classes[evidence.label], found.probabilities[evidence.label]
    network = f"{evidence.network:+.2f} from the network, " if model.recipe.network else ""
    click.echo(
        f"Label: {name!r} (score {score:.4g}{', unfamiliar' if found.unfamiliar else ''})\n"
        f"Its log-odds: {evidence.map.sum():+.2f} from the map, {network}"
        f"{evidence.constant:+.2f} for any image"
    )
    return evidence_figure(evidence, str(name), score)
