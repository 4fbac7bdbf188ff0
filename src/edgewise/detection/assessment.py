"""Score labelled detections against labelled boxes: overall, by class, and what is confused."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from edgewise.detection.annotations import Annotations
from edgewise.detection.boxes import iou
from edgewise.detection.evaluation import (
    Curve,
    curves_at,
    labelled_matches,
    mean_average_precision,
    outside_crowds,
    pooled,
)
from edgewise.errors import InputError

OVERLAPS = np.linspace(0.5, 0.95, 10).tolist()  # COCO's


def comparable(truth: Annotations, classes: Sequence[str], labelled: bool) -> Annotations:
    """The boxes that a detector of these classes can be scored on, under its names for them.

    A detector of one class is scored on the boxes of any one class.
    """
    present = sorted({str(name) for some in truth.labels for name in some})
    if len(classes) == len(present) == 1:
        renamed = [
            [np.full(len(some), classes[0]) for some in each]
            for each in (truth.boxes, truth.crowds)
        ]
        return truth._replace(labels=renamed[0], crowd_labels=renamed[1])
    listed = ", ".join(f"'{name}'" for name in present[:100]) if any(present) else "no classes"
    if not labelled or not set(present) & set(classes):
        known = (
            ", ".join(f"'{name}'" for name in classes[:100]) if labelled else "one unnamed class"
        )
        raise InputError(
            f"The boxes have {listed}, and the detector finds {known}. "
            + (
                "Choose the class to score with --label."
                if len(classes) == 1
                else "The names must agree."
            )
        )
    if unknown := [name for name in present if name not in classes]:
        logging.getLogger("edgewise").warning(
            "Left out the boxes of classes that the detector did not learn: %s.",
            ", ".join(map(repr, unknown)),
        )
    known_boxes = [np.isin(some, classes) for some in truth.labels]
    return truth._replace(
        boxes=[some[mask] for some, mask in zip(truth.boxes, known_boxes, strict=True)],
        labels=[some[mask] for some, mask in zip(truth.labels, known_boxes, strict=True)],
    )


@dataclass(frozen=True, eq=False)
class Assessment:
    """Every candidate in each of the true boxes' images, with its label."""

    truth: Annotations
    found: list[np.ndarray]
    labels: list[np.ndarray]
    threshold: float
    also_trained_on: list[Path]

    @cached_property
    def by_overlap(self) -> list[dict[str, Curve]]:
        """Each class's curve at each of `OVERLAPS`."""
        truth = self.truth
        true = truth.boxes, truth.labels, truth.crowds, truth.crowd_labels
        return curves_at(OVERLAPS, self.found, self.labels, *true)

    @property
    def curves(self) -> dict[str, Curve]:
        return self.by_overlap[0]

    def reported(self, number: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One image's detections that reach the threshold, their labels, and which are right."""
        kept = self.found[number][:, 4] >= self.threshold
        found, labels = self.found[number][kept], self.labels[number][kept]
        return (
            found,
            labels,
            labelled_matches(found, labels, self.truth.boxes[number], self.truth.labels[number]),
        )

    def errors(self, number: int) -> int:
        """How many of one image's objects are missed, and of its detections false."""
        correct = self.reported(number)[2]
        return len(self.truth.boxes[number]) + len(correct) - 2 * int(correct.sum())

    def report(self) -> dict[str, Any]:
        """In percent. The overall average precisions are means over the classes with true boxes."""
        whole = pooled(self.curves.values())
        right, false = whole.counts_at(self.threshold)
        false += self._of_absent_classes()
        classes = {}
        for name, curve in self.curves.items():
            precisions = [100 * curves[name].average_precision for curves in self.by_overlap]
            classes[name] = {
                "objects": curve.objects,
                "average_precision": precisions[0],
                "average_precision_50_95": float(np.mean(precisions)),
            } | dict(zip(("found", "false"), curve.counts_at(self.threshold), strict=True))
        return {
            "images": len(self.found),
            "objects": whole.objects,
            "average_precision": 100 * mean_average_precision(self.curves),
            "average_precision_50_95": 100
            * float(np.mean(list(map(mean_average_precision, self.by_overlap)))),
            "recall_at_equal_error": 100 * whole.recall_at_equal_error,
            "threshold": self.threshold,
            "found": right,
            "false": false,
            "f1": 200 * right / (right + false + whole.objects),
            "classes": classes,
            "confusions": [
                {"true": true, "detected": detected, "count": count}
                for (true, detected), count in self._confusions().most_common()
            ],
            "also_trained_on": list(map(str, self.also_trained_on)),
        }

    def _of_absent_classes(self) -> int:
        """Detections of classes that have no true box. They are false, but belong to no curve."""
        count = 0
        for number, crowds in enumerate(self.truth.crowds):
            found, labels, _ = self.reported(number)
            count += int(
                (~np.isin(labels, list(self.curves)) & outside_crowds(found, crowds, 0.5)).sum()
            )
        return count

    def _confusions(self) -> Counter[tuple[str, str]]:
        """False detections that frame an object of another class."""
        pairs: Counter[tuple[str, str]] = Counter()
        for number, (boxes, names) in enumerate(
            zip(self.truth.boxes, self.truth.labels, strict=True)
        ):
            found, labels, correct = self.reported(number)
            for overlaps, label in zip(iou(found[~correct], boxes), labels[~correct], strict=True):
                if overlaps.max(initial=0) >= 0.5 and (true := names[overlaps.argmax()]) != label:
                    pairs[str(true), str(label)] += 1
        return pairs
