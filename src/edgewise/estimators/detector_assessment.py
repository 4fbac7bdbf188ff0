"""Run a detector over boxed images, and assess what it finds."""

import copy
from itertools import compress

import numpy as np

from edgewise.detection.annotations import Annotations
from edgewise.detection.assessment import Assessment, comparable
from edgewise.estimators.detector import Detector
from edgewise.evaluation.groups import near_copies, signature
from edgewise.io.batches import map_images


def assess(
    detector: Detector, truth: Annotations, threads: int = 1, narrowed: bool = False
) -> Assessment:
    """If the boxes were `narrowed` to some classes, detections of the others do not count."""
    truth = comparable(truth, detector.classes, detector.labelled)
    wanted = (
        list({name for some in truth.labels for name in some}) if narrowed else detector.classes
    )
    scanner = copy.copy(detector)
    scanner.n_jobs = max(1, threads // len(truth.paths))

    def scan(image: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        found, labels = scanner.detect_labelled(image, -np.inf)
        kept = np.isin(labels, wanted)
        return found[kept], labels[kept], signature(image)

    scans = map_images(scan, truth.paths, detector.read, threads, activity="Scanning")
    found, labels, signatures = map(list, zip(*(each for _, each in scans), strict=True))
    copies = near_copies(np.array(signatures), detector.record.sketches, threads)
    return Assessment(
        truth, found, labels, float(detector.threshold), list(compress(truth.paths, copies))
    )
