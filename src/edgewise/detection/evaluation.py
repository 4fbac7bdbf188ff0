"""Match detections to true boxes, and sum the matches up as a precision-recall curve.

Detections are (n, 5) arrays of x, y, width, height and score, one for each image.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edgewise.detection.boxes import areas, intersections, iou
from edgewise.errors import InputError

_NO_TRUTH = "There are no true boxes to score the detections against."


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
            raise InputError(_NO_TRUTH)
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


def claim(scores: np.ndarray, closeness: np.ndarray, least: ArrayLike) -> np.ndarray:
    """Which detections are right, if each in turn, best first, takes the closest free object.

    `closeness` is (detections, objects), and must reach `least`. Several give a row for each.
    """
    limits = np.reshape(least, (-1, 1))
    correct = np.zeros((len(limits), len(scores)), bool)
    free = np.ones((len(limits), closeness.shape[1]), bool)
    order = np.argsort(-scores, kind="stable")
    for number in order[np.any(closeness[order] >= limits.min(), axis=1)]:
        within_reach = free & (closeness[number] >= limits)
        closest = np.where(within_reach, closeness[number], -np.inf).argmax(axis=1)
        correct[:, number] = found = within_reach.any(axis=1)
        free[found, closest[found]] = False
    return correct if np.ndim(least) else correct[0]


def labelled_matches(
    detections: np.ndarray,
    labels: ArrayLike,
    truth: np.ndarray,
    true_labels: ArrayLike,
    overlap: ArrayLike = 0.5,
) -> np.ndarray:
    """Which of one image's detections find an object of their class, by intersection over union."""
    closeness = np.where(_same(labels, true_labels), iou(detections, truth), -np.inf)
    return claim(detections[:, 4], closeness, overlap)


def outside_crowds(
    detections: np.ndarray, crowds: np.ndarray, overlap: ArrayLike, own: np.ndarray | bool = True
) -> np.ndarray:
    """Which detections have less than this share of their area in each of their `own` crowds."""
    least = np.multiply.outer(overlap, areas(detections))[..., np.newaxis]
    return ~((intersections(detections, crowds) >= least) & own).any(-1)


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
    if not sum(map(len, truths)):
        raise InputError(_NO_TRUTH)
    labels, true_labels = ([np.zeros(len(some)) for some in each] for each in (detections, truths))
    return evaluate_classes(detections, labels, truths, true_labels, overlap, crowds)[0]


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
    return curves_at([overlap], detections, labels, truths, true_labels, crowds, crowd_labels)[0]


def curves_at(
    overlaps: Sequence[float],
    detections: Sequence[np.ndarray],
    labels: Sequence[np.ndarray],
    truths: Sequence[np.ndarray],
    true_labels: Sequence[np.ndarray],
    crowds: Sequence[np.ndarray] | None,
    crowd_labels: Sequence[np.ndarray] | None,
) -> list[dict[Any, Curve]]:
    """`evaluate_classes` at each of these overlaps, in one pass over the images."""
    objects = Counter(name for some in true_labels for name in np.asarray(some).tolist())
    if not objects:
        return [{} for _ in overlaps]
    images = list(zip(detections, labels, truths, true_labels, strict=True))
    correct = np.hstack([labelled_matches(*image, overlaps) for image in images])
    counted = [np.ones((len(overlaps), len(found)), bool) for found in detections]
    for number, regions in enumerate(crowds or ()):
        if len(regions):
            own = _same(labels[number], crowd_labels[number]) if crowd_labels else True
            counted[number] = outside_crowds(detections[number], regions, overlaps, own)
    found, names = np.vstack(detections), np.hstack([np.asarray(some, object) for some in labels])
    members = {name: np.flatnonzero(names == name) for name in sorted(objects)}

    def curve(name: Any, right: np.ndarray, kept: np.ndarray) -> Curve:
        own = members[name][kept[members[name]]]
        return Curve.of([found[own]], [right[own]], objects[name])

    return [
        {name: curve(name, right, kept) for name in members}
        for right, kept in zip(correct, correct | np.hstack(counted), strict=True)
    ]


def pooled(curves: Iterable[Curve]) -> Curve:
    """One curve of several classes' detections."""
    scores, correct, objects = zip(*((c.scores, c.correct, c.objects) for c in curves), strict=True)
    order = np.argsort(-np.concatenate(scores), kind="stable")
    return Curve(np.concatenate(scores)[order], np.concatenate(correct)[order], sum(objects))


def mean_average_precision(curves: dict[Any, Curve]) -> float:
    return float(np.mean([curve.average_precision for curve in curves.values()]))


def _same(labels: ArrayLike, others: ArrayLike) -> np.ndarray:
    return np.asarray(labels, object)[:, np.newaxis] == np.asarray(others, object)
