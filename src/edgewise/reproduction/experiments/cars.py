"""A detector's results on the UIUC cars' test scenes."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from edgewise.detection import evaluation, uiuc
from edgewise.estimators.detector import Detector
from edgewise.io.images import read_image


class CarScenes:
    def __init__(self, folder: Path, detector: Detector) -> None:
        self.truths = uiuc.parse_locations((folder / "trueLocations.txt").read_text())
        self.names = [f"test-{number}.pgm" for number in range(len(self.truths))]
        self.images = [read_image(folder / "TestImages" / name) for name in self.names]
        self.found = [detector.detect(image, threshold=-np.inf) for image in self.images]
        self.threshold = detector.threshold
        self.curve = uiuc.evaluate(self.found, self.truths)

    def table(self) -> pd.DataFrame:
        """One row. The data set's rule ignores a box's size, so one column goes by overlap too."""
        right, false = self.curve.counts_at(self.threshold)
        by_overlap = evaluation.evaluate(self.found, self.truths)
        row = {
            "scenes": len(self.truths),
            "objects": self.curve.objects,
            "recall_at_equal_error": 100 * self.curve.recall_at_equal_error,
            "average_precision": 100 * self.curve.average_precision,
            "average_precision_iou50": 100 * by_overlap.average_precision,
            "found": right,
            "false": false,
        }
        return pd.DataFrame([row])

    def samples(self, count: int) -> list[Any]:
        """Evenly spaced scenes, as images, detections, which are right, true boxes and names."""
        rows = []
        for number in np.unique(np.linspace(0, len(self.truths) - 1, count, dtype=int)):
            found, truth = self.found[number], self.truths[number]
            kept = found[found[:, 4] >= self.threshold]
            rows.append(
                (self.images[number], kept, uiuc.matches(kept, truth), truth, self.names[number])
            )
        return list(zip(*rows, strict=True))
