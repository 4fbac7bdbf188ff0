"""The extended HoC's Fisher vectors as a detector's second look, for the ablation.

They get the detector's own corrected boxes, so only class and score are at stake.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from edgewise.detection.annotations import Annotations
from edgewise.detection.assessment import Assessment
from edgewise.detection.boxes import iou
from edgewise.detection.pyramid import Pyramids
from edgewise.estimators.detector import Detector
from edgewise.hoc.extended import ExtendedDescriptor
from edgewise.runtime.threads import thread_map

SAMPLES = 4000  # to learn from: half are objects, and half the best false detections
LEAST_SCORE = 0.003  # Boxes below this stay at the bottom of the ranking.
CONTEXT = 0.25
RIDGE = 0.1


def rescored(
    detector: Detector, train: Annotations, test: Annotations, threads: int
) -> Iterator[tuple[str, Assessment]]:
    descriptor, classes = (
        ExtendedDescriptor.default(long_side=96, grid=2),
        np.array(detector.classes),
    )

    def describe(data: Annotations, boxes: list[np.ndarray]) -> Iterator[np.ndarray]:
        def rows(number: int) -> np.ndarray:
            image = detector.read(data.paths[number])
            found = [descriptor.describe(_crop(image, box)) for box in boxes[number]]
            return np.array(found, np.float32).reshape(-1, descriptor.size)

        return thread_map(rows, range(len(boxes)), threads)

    boxes, labels = _examples(_merged(detector, train, threads))
    rows = np.concatenate(list(describe(train, boxes)))
    targets, mean = labels[:, None] == classes, rows.mean(0)
    rows -= mean
    gram = rows @ rows.T + RIDGE * np.eye(len(rows))
    weights = rows.T @ np.linalg.solve(gram, targets - targets.mean(0)).astype(np.float32)

    own = _merged(detector, test, threads)
    yield "no suppressed boxes", own
    heads = [found[found[:, 4] >= LEAST_SCORE] for found in own.found]
    scores = [(some - mean) @ weights + targets.mean(0) for some in describe(test, heads)]
    for name, share in (
        ("extended HoC in place of the layers", 1),
        ("extended HoC beside them", 0.5),
    ):
        found, named = (
            [some.copy() for some in own.found],
            [some.astype(object) for some in own.labels],
        )
        for some, names, new in zip(found, named, scores, strict=True):
            count = len(new)
            mixed = share * new + (1 - share) * some[:count, 4:] * (names[:count, None] == classes)
            some[:count, 4], names[:count] = 1 + mixed.max(1), classes[mixed.argmax(1)]
        yield name, replace(own, found=found, labels=named)


def _merged(detector: Detector, data: Annotations, threads: int) -> Assessment:
    """Without the suppressed boxes, which a new score would bring back as duplicates."""
    model, refinement = detector.record.model, detector.record.model.refinement

    def detect(path: Path) -> tuple[np.ndarray, np.ndarray]:
        pyramid = Pyramids.of(detector.read(path), model.colour)
        candidates = refinement.candidates(pyramid, model.proposals(pyramid, detector.min_size), 1)
        found, kept = refinement.merged(candidates)
        return found, np.array(detector.classes)[candidates.classes[kept]]

    found, labels = map(list, zip(*thread_map(detect, data.paths, threads), strict=True))
    return Assessment(data, found, labels, detector.threshold, [])


def _examples(seen: Assessment) -> tuple[list[np.ndarray], np.ndarray]:
    """Each image's boxes to learn from, and all their classes, with "" for the background."""
    boxes, labels, most = [], [], -(-SAMPLES // 2 // len(seen.found))
    for found, truth, names in zip(seen.found, seen.truth.boxes, seen.truth.labels, strict=True):
        overlaps = np.column_stack([np.zeros(len(found)), iou(found, truth)])
        right = np.flatnonzero(overlaps.max(1) >= 0.5)
        nearest = np.append("", names)[overlaps.argmax(1)]
        # The image's rarer classes come first.
        counts = (nearest[right, None] == nearest[right]).sum(1)
        right = right[np.argsort(counts, kind="stable")[:most]]
        false = np.flatnonzero(overlaps.max(1) < 0.4)[:most]
        boxes.append(found[np.append(right, false)])
        labels += [*nearest[right], *[""] * len(false)]
    return boxes, np.array(labels)


def _crop(image: np.ndarray, box: np.ndarray) -> np.ndarray:
    columns, rows = (
        np.arange(start - CONTEXT * side, start + (1 + CONTEXT) * side)
        .clip(0, length - 1)
        .astype(int)
        for start, side, length in zip(box[:2], box[2:4], image.shape[1::-1], strict=True)
    )
    return image[np.ix_(rows, columns)]
