"""Match detections to true boxes, and sum the matches up as a precision-recall curve.

Detections are (n, 5) arrays of x, y, width, height and score, one for each image.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from edgewise.detection.boxes import areas, intersections, iou
from edgewise.errors import InputError


@dataclass(frozen=True, eq=False)
class Curve:
    """All images' detections, best first, and whether each found an object. See `evaluate`."""

    scores: np.ndarray
    correct: np.ndarray
    objects: int

    @classmethod
    def of(
        cls, detections: Sequence[np.ndarray], correct: Sequence[np.ndarray], objects: int
    ) -> "Curve":
        if not objects:
            raise InputError("There are no true boxes to score the detections against.")
        scores = np.concatenate([found[:, 4] for found in detections])
        order = np.argsort(-scores, kind="stable")
        return cls(scores[order], np.concatenate(correct)[order], objects)

    @property
    def recall(self) -> np.ndarray:
        return self.correct.cumsum() / self.objects

    @property
    def precision(self) -> np.ndarray:
        return self.correct.cumsum() / np.arange(1, len(self.correct) + 1)

    @property
    def average_precision(self) -> float:
        """COCO's: the mean, over 101 recalls, of the best precision at that recall or more."""
        best = np.append(np.maximum.accumulate(self.precision[::-1])[::-1], 0)
        return float(best[np.searchsorted(self.recall, np.linspace(0, 1, 101))].mean())

    @property
    def recall_at_equal_error(self) -> float:
        """Recall where it equals precision: with as many detections as objects.

        No threshold can part equal scores, so the curve runs straight across them.
        """
        counts = np.flatnonzero(np.diff(self.scores, append=-np.inf)) + 1
        return float(np.interp(self.objects, [0, *counts], [0, *self.recall[counts - 1]]))

    def counts_at(self, threshold: float) -> tuple[int, int]:
        """How many right and how many false detections reach the threshold."""
        kept = self.correct[self.scores >= threshold]
        return int(kept.sum()), int((~kept).sum())


def claim(scores: np.ndarray, closeness: np.ndarray, least: float) -> np.ndarray:
    """Which detections are right, if each in turn, best first, takes the closest free object.

    `closeness` is (detections, objects), and must reach `least`.
    """
    correct = np.zeros(len(scores), bool)
    free = np.ones(closeness.shape[1], bool)
    order = np.argsort(-scores, kind="stable")
    for number in order[np.any(closeness[order] >= least, axis=1)]:
        within_reach = np.flatnonzero(free & (closeness[number] >= least))
        if len(within_reach):
            free[within_reach[closeness[number, within_reach].argmax()]] = False
            correct[number] = True
    return correct


def matches(detections: np.ndarray, truth: np.ndarray, overlap: float = 0.5) -> np.ndarray:
    """Which of one image's detections are right, by intersection over union."""
    return claim(detections[:, 4], iou(detections, truth), overlap)


def labelled_matches(
    detections: np.ndarray, labels: np.ndarray, truth: np.ndarray, true_labels: np.ndarray
) -> np.ndarray:
    """As `matches` at 0.5, where a detection can only find an object of its own class."""
    same = np.asarray(labels, object)[:, np.newaxis] == np.asarray(true_labels, object)
    return claim(detections[:, 4], iou(detections, truth) * same, 0.5)


def outside_crowds(detections: np.ndarray, crowds: np.ndarray, overlap: float) -> np.ndarray:
    """Which detections have less than this share of their area in every crowd's box."""
    return (intersections(detections, crowds) < overlap * areas(detections)[:, np.newaxis]).all(1)


def evaluate(
    detections: Sequence[np.ndarray],
    truths: Sequence[np.ndarray],
    overlap: float = 0.5,
    crowds: Sequence[np.ndarray] | None = None,
) -> Curve:
    """Score by COCO's rule. A spare detection inside a crowd's box is neither right nor false.

    Parameters
    ----------
    detections : sequence of (n, 5) arrays
        For each image, as `Detector.detect` gives them.
    truths, crowds : sequence of (n, 4) arrays
    overlap : float
        The least intersection over union of a right detection.

    Returns
    -------
    Curve
        With `average_precision`, `recall_at_equal_error`, `precision` and `recall`, from 0 to 1.

    Examples
    --------
    >>> found = np.array([[0, 0, 10, 10, 0.9], [50, 0, 10, 10, 0.2]])
    >>> curve = evaluate([found], [np.array([[1, 0, 10, 10]])])
    >>> curve.average_precision, curve.counts_at(0.1)
    (1.0, (1, 1))
    """
    counted, correct = [], []
    for number, (found, truth) in enumerate(zip(detections, truths, strict=True)):
        right = matches(found, truth, overlap)
        counts = right | outside_crowds(found, crowds[number] if crowds else truth[:0], overlap)
        counted.append(found[counts])
        correct.append(right[counts])
    return Curve.of(counted, correct, sum(map(len, truths)))


def evaluate_classes(
    detections: Sequence[np.ndarray],
    labels: Sequence[np.ndarray],
    truths: Sequence[np.ndarray],
    true_labels: Sequence[np.ndarray],
    overlap: float = 0.5,
    crowds: Sequence[np.ndarray] | None = None,
    crowd_labels: Sequence[np.ndarray] | None = None,
) -> dict[Any, Curve]:
    """Score each class on its own, as `evaluate` does.

    Parameters
    ----------
    detections, truths, overlap, crowds
        As for `evaluate`.
    labels, true_labels, crowd_labels : sequence of arrays
        For each image, the class of each of those boxes. Crowds without labels hold every class.

    Returns
    -------
    dict of Curve
        For each class that has true boxes.

    Examples
    --------
    >>> found = np.array([[0, 0, 10, 10, 0.9]])
    >>> truth = np.array([[1, 0, 10, 10], [40, 0, 10, 10]])
    >>> curves = evaluate_classes([found], [["cat"]], [truth], [["cat", "dog"]])
    >>> {name: curve.average_precision for name, curve in curves.items()}
    {'cat': 1.0, 'dog': 0.0}
    """

    def of_class(boxes: Sequence[np.ndarray], names: Sequence[np.ndarray], name: Any) -> list:
        return [
            some[np.asarray(own, object) == name] for some, own in zip(boxes, names, strict=True)
        ]

    return {
        name: evaluate(
            of_class(detections, labels, name),
            of_class(truths, true_labels, name),
            overlap,
            of_class(crowds, crowd_labels, name) if crowds and crowd_labels else crowds,
        )
        for name in sorted({name for some in true_labels for name in np.asarray(some).tolist()})
    }


def pooled(curves: Iterable[Curve]) -> Curve:
    """One curve of several classes' detections."""
    scores, correct, objects = zip(*((c.scores, c.correct, c.objects) for c in curves), strict=True)
    order = np.argsort(-np.concatenate(scores), kind="stable")
    return Curve(np.concatenate(scores)[order], np.concatenate(correct)[order], sum(objects))


def mean_average_precision(curves: dict[Any, Curve]) -> float:
    return float(np.mean([curve.average_precision for curve in curves.values()]))
