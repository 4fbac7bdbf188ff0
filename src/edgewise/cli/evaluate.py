"""edgewise evaluate"""

from pathlib import Path

import click

from edgewise.cli import options


@click.command("evaluate")
@click.argument("model", type=options.FILE)
@click.argument("folder", type=options.FILE_OR_FOLDER, required=False)
@click.option("--boxes", type=options.FILE_OR_FOLDER, help="For a detector: the true boxes.")
@click.option(
    "--label", multiple=True, help="For a detector: a class to score. Repeat it for more."
)
@click.option(
    "--plots",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the confusion plot and the worst mistakes, or the precision-recall plot.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of text.")
@options.skip_unreadable
@options.overwrite
@options.jobs
def command(
    model: Path,
    folder: Path | None,
    boxes: Path | None,
    label: tuple[str, ...],
    plots: Path | None,
    as_json: bool,
    skip_unreadable: bool,
    overwrite: bool,
    threads: int,
) -> None:
    """Score MODEL on labelled images.

    For a classifier, FOLDER has a subfolder for each class, and the result is each class's
    accuracy. For a detector, FOLDER is a boxed data set, or holds the images of --boxes, and the
    result is average precision. Of a data set with splits, the held-out one is scored.
    """
    from edgewise.io import storage

    if storage.kind_of(model) == "detector":
        if boxes is None:
            boxes, folder = folder, None
        if boxes is None:
            raise click.UsageError(f"{model} is a detector: give the true boxes with --boxes.")
        from edgewise.cli.evaluate_detector import evaluate_detector

        evaluate_detector(
            model, folder, boxes, plots, as_json, threads, overwrite, skip_unreadable, label
        )
    elif folder is None or boxes or label:
        raise click.UsageError(
            f"{model} is not a detector: give a FOLDER of classes, and no boxes."
        )
    else:
        from edgewise.cli.evaluate_classifier import evaluate_classifier

        evaluate_classifier(model, folder, plots, as_json, threads, overwrite, skip_unreadable)
