"""`python -m benchmarks --archives DIR [TOPIC]...` prints one Markdown table."""

import importlib
import os
from pathlib import Path
from typing import Any

import click

TOPICS = (
    "boosting",
    "hoc",
    "hog",
    "distances",
    "svm",
    "detection",
    "classifier",
    "interfaces",
    "commands",
    "workflow",
)


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
@click.option(
    "--archives",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with the data sets' archives.",
)
@click.option(
    "--dlib-python",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python that can import dlib. Without it, detection runs with no peer.",
)
@click.option(
    "--baseline-python",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python with release 06b251b installed. Without it, commands run with no peer.",
)
@click.option(
    "--network",
    "networks",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="An ONNX encoder to time beside the classifier. The target is for resnet18.onnx.",
)
def main(topics: tuple[str, ...], **given: Any) -> None:
    """Time our kernels and their peers on one thread each, and check that they agree."""
    # The libraries read these as they load.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    from benchmarks.harness import HEADER
    from benchmarks.inputs import Inputs
    from edgewise.errors import InputError

    inputs = Inputs(**given)
    click.echo(HEADER)
    try:
        for topic in topics or TOPICS:
            for row in importlib.import_module(f"benchmarks.{topic}").run(inputs):
                click.echo(row)
    except InputError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
