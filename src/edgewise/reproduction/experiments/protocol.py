"""Which images each method trains and is tested on, and the row of results that it leaves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from edgewise.errors import InputError
from edgewise.evaluation.metrics import confusion_counts, mean_class_accuracy
from edgewise.evaluation.splits import per_class_split
from edgewise.io.folders import check_classes
from edgewise.reproduction.datasets.index import ImageIndex

FEW_TESTED = 5


class Trial(NamedTuple):
    split: int
    train_per_class: int
    """For a fixed split, the classes' mean."""
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class Protocol:
    """The HoC paper's random splits or, if the data set has one, its own split."""

    index: ImageIndex
    train_sizes: Sequence[int]
    test_per_class: int
    seed: int

    def trials(self, splits: range) -> Iterator[Trial]:
        labels, classes, fixed = self.index.labels, self.index.classes, self.index.fixed_train
        if fixed is not None:
            check_classes(labels[:fixed], classes, least=1)
            numbers = np.arange(len(labels))
            yield _tested(Trial(0, round(fixed / len(classes)), numbers[:fixed], numbers[fixed:]))
            return
        check_classes(labels, classes, least=max(self.train_sizes) + 1)
        for split in splits:
            for size in self.train_sizes:
                sides = per_class_split(
                    labels, size, self.test_per_class, self.seed, split, self.index.groups
                )
                yield _tested(Trial(split, size, *sides))

    def first(self, largest: bool) -> Trial:
        """The first split, at its smallest or its largest training size."""
        return list(self.trials(range(1)))[-1 if largest else 0]

    def row(self, trial: Trial, name: str, kernel: str, predicted: np.ndarray) -> dict[str, Any]:
        """Its accuracy is the mean of the per-class accuracies, in percent."""
        true, classes = self.index.labels[trial.test], len(self.index.classes)
        return {
            "descriptor": name,
            "kernel": kernel,
            "train_per_class": trial.train_per_class,
            "split": trial.split,
            "accuracy": 100 * mean_class_accuracy(confusion_counts(true, predicted, classes)),
            "classes": classes,
            "test_to_train": len(trial.test) / len(trial.train),
            "test": trial.test.tolist(),
            "true": true.tolist(),
            "predicted": predicted.tolist(),
        }

    def notes(self, splits: range) -> list[str]:
        """What a reader of the accuracies should know about these splits."""
        index, count = self.index, len(self.index.classes)
        trials = list(self.trials(splits))
        tested = np.min([np.bincount(index.labels[t.test], minlength=count) for t in trials], 0)
        few = min(FEW_TESTED, self.test_per_class)
        notes = [self._listed(f"Classes tested on fewer than {few} images", tested, tested < few)]
        if index.fixed_train is not None:
            ((_, _, train, test),) = trials
            notes.append(
                f"The folder's own split: {len(train):,} images train, and {len(test):,} test."
            )
            if (
                index.groups is not None
                and (copies := test[np.isin(index.groups[test], index.groups[train])]).size
            ):
                notes.append(
                    "Test images that are near copies of training images, and so flatter the "
                    f"accuracy: {len(copies):,}, such as {index.paths[copies[0]]}."
                )
        elif index.groups is not None and (groups := len(set(index.groups))) < len(index.groups):
            most = max(self.train_sizes)
            largest = (t.train for t in trials if t.train_per_class == most)
            trained = np.min([np.bincount(index.labels[t], minlength=count) for t in largest], 0)
            notes += [
                f"The {len(index.groups):,} images form {groups:,} groups of near copies or "
                "related images. No group is on both sides of a split.",
                self._listed(f"Classes trained on fewer than {most}", trained, trained < most),
            ]
        return list(filter(None, notes))

    def _listed(self, title: str, counts: np.ndarray, chosen: np.ndarray) -> str:
        names = [f"'{self.index.classes[k]}' ({counts[k]})" for k in np.flatnonzero(chosen)]
        return f"{title}: {', '.join(names)}." if names else ""


def _tested(trial: Trial) -> Trial:
    if not len(trial.test):
        raise InputError(
            "No image is left to test on: each is unreadable, or a near copy of a training image."
        )
    return trial
