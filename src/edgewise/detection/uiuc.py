"""The ground truth and the scoring rule of the UIUC cars' single-scale scenes."""

import re
from collections.abc import Sequence

import numpy as np

from edgewise.detection.boxes import centres
from edgewise.detection.evaluation import Curve, claim

WINDOW = (100, 40)  # width, height


def parse_locations(text: str) -> list[np.ndarray]:
    """From trueLocations.txt, each scene's (cars, 4) boxes. Item n belongs to test-n.pgm.

    Examples
    --------
    >>> parse_locations("0: (48,26)")[0].tolist()
    [[26.0, 48.0, 100.0, 40.0]]
    """
    scenes = {}
    for number, corners in re.findall(r"^\s*(\d+):(.*)", text, re.MULTILINE):
        pairs = re.findall(r"\((-?\d+),\s*(-?\d+)\)", corners)
        boxes = [(int(column), int(row), *WINDOW) for row, column in pairs]
        scenes[int(number)] = np.array(boxes, float).reshape(-1, 4)
    return [scenes[number] for number in range(len(scenes))]


def matches(detections: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Which of one scene's detections are right.

    A detection must lie within an ellipse around the true location whose half-axes are a quarter
    of the car's sides, and only one counts for each car. The rule compares windows of one size,
    so a detection of another size stands for the window with the same centre.
    """
    offsets = (centres(detections)[:, np.newaxis] - centres(truth)) / (truth[:, 2:4] / 4)
    return claim(detections[:, 4], -(offsets**2).sum(axis=2), least=-1)


def evaluate(detections: Sequence[np.ndarray], truths: Sequence[np.ndarray]) -> Curve:
    """Score by the data set's own rule, which `matches` gives.

    Parameters
    ----------
    detections : sequence of (n, 5) arrays
    truths : sequence of (n, 4) arrays
        For each scene, as from `parse_locations`.

    Returns
    -------
    Curve

    Examples
    --------
    >>> found = np.array([[40, 50, 100, 40, 0.9]])
    >>> evaluate([found], parse_locations("0: (48,26)")).recall_at_equal_error
    1.0
    """
    correct = [matches(*scene) for scene in zip(detections, truths, strict=True)]
    return Curve.of(detections, correct, sum(map(len, truths)))
