"""The detector's accuracy on boxed data sets, and what each part of the method is worth.

python -m benchmarks.detection_accuracy [--ablation] ROOT...

Each ROOT is a data set with a training split, and a test or validation split.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from tabulate import tabulate

from benchmarks.hoc_second_look import rescored
from edgewise.detection.annotations import Annotations, read_splits
from edgewise.detection.boxes import iou
from edgewise.detection.evaluation import mean_average_precision
from edgewise.detection.fitting import fit_boxes
from edgewise.detection.labelling import Labelling
from edgewise.detection.pyramid import Pyramids
from edgewise.detection.training import ROUNDS, Method
from edgewise.estimators.detector import Detector
from edgewise.estimators.detector_assessment import assess
from edgewise.runtime.threads import thread_count

LEFT_OUT = {
    "pairs": "single rectangles, no pairs",
    "colour": "no colour",
    "turns": "no flips or turns",
}
FEW = 20  # proposals an image, among which the cascade's recall is measured


@click.command(help=__doc__)
@click.argument("roots", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--ablation", is_flag=True, help="Also leave out each part of the method.")
@click.option("--rounds", default=ROUNDS, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("-j", "--jobs", default=-1)
def main(roots: tuple[Path, ...], ablation: bool, rounds: int, seed: int, jobs: int) -> None:
    threads, rows = thread_count(jobs), []
    for root in roots:
        train, test = read_splits(root, threads=threads)
        if test is None:
            raise click.UsageError(f"{root} has no test or validation split.")
        for variant, figures in _variants(train, test, Method(rounds), ablation, seed, threads):
            rows.append({"data set": root.name, "variant": variant} | figures)
            click.echo(rows[-1], err=True)
    click.echo(tabulate(rows, "keys", "github", floatfmt=".1f"))


def _variants(
    train: Annotations, test: Annotations, whole: Method, ablation: bool, seed: int, threads: int
) -> Iterator[tuple[str, dict[str, float]]]:
    def trained(method: Method) -> Detector:
        data = Labelling.of(train.paths, train.boxes, train.labels, ignored=train.crowds)
        return Detector.of(fit_boxes(data, method, np.random.default_rng(seed), threads))

    def figures(detector: Detector) -> dict[str, float]:
        report = assess(detector, test, threads).report()
        return {
            "mAP 0.5": report["average_precision"],
            "mAP 0.5:0.95": report["average_precision_50_95"],
            "F1": report["f1"],
            f"recall of {FEW} proposals": _proposal_recall(detector, test),
        }

    detector = trained(whole)
    yield "whole", figures(detector)
    if not ablation:
        return
    record, refinement = detector.record, detector.record.model.refinement
    unsized = refinement.calibration._replace(sizes=0 * refinement.calibration.sizes)
    changes = {
        "one look at each box": refinement._replace(turns=()),
        "no sizes of classes": refinement._replace(calibration=unsized),
    } | ({"the cascade alone": None} if len(detector.classes) == 1 else {})
    for name, changed in changes.items():
        model = replace(record.model, refinement=changed)
        yield name, figures(Detector.of(replace(record, model=model)))
    for name, assessment in rescored(detector, train, test, threads):
        yield name, {"mAP 0.5": 100 * mean_average_precision(assessment.curves)}
    for part, name in LEFT_OUT.items():
        if part != "colour" or record.model.colour:
            yield name, figures(trained(whole._replace(**{part: False})))


def _proposal_recall(detector: Detector, test: Annotations) -> float:
    model, found = detector.record.model, []
    for path, boxes in zip(test.paths, test.boxes, strict=True):
        best = model.proposals(Pyramids.of(detector.read(path), model.colour), detector.min_size)
        found.extend(iou(boxes, best[:FEW]).max(1, initial=0) >= 0.5)
    return 100 * float(np.mean(found))


if __name__ == "__main__":
    main()
