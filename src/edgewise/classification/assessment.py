"""Score a trained classifier on labelled images that it may or may not have seen."""

from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from edgewise.classification.model import Model
from edgewise.errors import InputError
from edgewise.evaluation.groups import find_groups
from edgewise.evaluation.metrics import accuracy_interval, confusion_counts, mean_class_accuracy
from edgewise.io.folders import LabelledImages


class Assessment(NamedTuple):
    """Each array has a value for each image that could be read."""

    classes: list[str]
    paths: list[Path]
    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray
    groups: np.ndarray
    trained_on: np.ndarray
    """Whether the image is a near copy of a training image."""

    def confusion(self, chosen: np.ndarray | slice = np.s_[:]) -> np.ndarray:
        return confusion_counts(self.truth[chosen], self.predicted[chosen], len(self.classes))

    def mistakes(self) -> list[tuple[Path, str, str, float]]:
        """Each one's path, class, label and score, the most confident first."""
        names, order = self.classes, np.argsort(-self.scores, kind="stable")
        return [
            (self.paths[i], names[self.truth[i]], names[self.predicted[i]], float(self.scores[i]))
            for i in order[(self.predicted != self.truth)[order]]
        ]

    def summary(self) -> dict[str, Any]:
        """As JSON values, with accuracies in percent."""
        counts, new = self.confusion(), ~self.trained_on
        rows = zip(
            self.classes, counts.sum(axis=1).tolist(), counts.diagonal().tolist(), strict=True
        )
        unseen = 100 * mean_class_accuracy(self.confusion(new)) if new.any() else None
        return {
            "images": len(self.paths),
            "groups": len(np.unique(self.groups)),
            "accuracy": 100 * float(counts.trace() / counts.sum()),
            "mean_class_accuracy": 100 * mean_class_accuracy(counts),
            "interval": self._interval(np.s_[:]),
            "classes": [
                {"class": name, "images": total, "correct": right, "accuracy": 100 * right / total}
                for name, total, right in rows
                if total
            ],
            "also_trained_on": [str(self.paths[i]) for i in np.flatnonzero(self.trained_on)],
            "unseen_mean_class_accuracy": unseen,
            "unseen_interval": self._interval(new) if new.any() else None,
            "mistakes": [
                {"path": str(path), "class": name, "label": label, "score": round(score, 4)}
                for path, name, label, score in self.mistakes()
            ],
        }

    def _interval(self, chosen: np.ndarray | slice) -> list[float]:
        ends = accuracy_interval(self.truth[chosen], self.predicted[chosen], self.groups[chosen])
        return [100 * float(end) for end in ends]


def assess(
    model: Model, images: LabelledImages, threads: int = 1, skip: bool = False
) -> Assessment:
    """Classes are matched by name, and may be only some of the model's."""
    # macOS and Linux spell the same accented name differently.
    classes = [normalize("NFC", str(name)) for name in model.classes]
    present, labels = np.unique(images.labels, return_inverse=True)
    found = [normalize("NFC", images.classes[label]) for label in present]
    if unknown := [name for name in found if name not in classes]:
        raise InputError(f"The model was not trained on these classes: {unknown}.")
    rows = [
        (each.number, each.probabilities.argmax(), each.probabilities.max(), each.signature)
        for each in model.predictions(images.paths, threads, skip, signatures=True)
    ]
    numbers, predicted, scores, signatures = map(np.array, zip(*rows, strict=True))
    paths = [images.paths[number] for number in numbers]
    truth = np.array([classes.index(name) for name in found])[labels[numbers]]
    groups = find_groups(signatures, truth, paths, threads)
    return Assessment(
        classes, paths, truth, predicted, scores, groups, model.trained_on(signatures, threads)
    )
