"""edgewise predict"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from edgewise.cli import options
from edgewise.io.tables import write_csv
from edgewise.runtime.threads import thread_count

_COLUMNS = ["path", "label", "score", "unfamiliar"]
_TRUTH = {True: "true", False: "false", None: ""}


@click.command("predict")
@click.argument("model_file", metavar="MODEL", type=options.FILE)
@click.argument("paths", metavar="PATH...", type=options.FILE_OR_FOLDER, nargs=-1, required=True)
@click.option(
    "-k",
    "--top-k",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="Rows for each image, the likeliest class first.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list in place of CSV.")
@options.skip_unreadable
@options.jobs_if_given
def command(
    model_file: Path,
    paths: tuple[Path, ...],
    top_k: int,
    as_json: bool,
    skip_unreadable: bool,
    threads: int | None,
) -> None:
    """Label image files, and all the images in folders.

    Prints CSV with path, label, score and unfamiliar. The score is the label's estimated
    probability. An unfamiliar image is unlike those that the model was trained on.
    """
    from edgewise.classification.model import Model
    from edgewise.io.folders import expand_folders

    model = Model.load(model_file)
    images = expand_folders(paths)
    # Counting the cores takes a tenth as long as labelling one image does.
    count = thread_count((threads or -1) if len(images) > 1 else 1)

    def rows() -> Iterator[tuple[Path, Any, float, bool | None]]:
        for found in model.predictions(images, count, skip_unreadable):
            path, scores = images[found.number], found.probabilities
            for best in (-scores).argsort(kind="stable")[:top_k]:
                yield path, model.classes[best], float(f"{scores[best]:.4g}"), found.unfamiliar

    if not as_json:
        lines = ((*row, _TRUTH[unfamiliar]) for *row, unfamiliar in rows())
        write_csv(sys.stdout, _COLUMNS, options.started(lines))
        return
    for number, (path, *rest) in enumerate(rows()):
        record = json.dumps(dict(zip(_COLUMNS, [str(path), *rest], strict=True)))
        sys.stdout.write(f"{',' if number else '['}\n  {record}")
    sys.stdout.write("\n]\n")
