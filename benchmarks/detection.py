"""Training on UIUC cars and scanning all scales, against dlib's HOG detector.

With detect.tar.gz among the archives, also training on its sets, and scanning for many classes.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.commands import PEER
from benchmarks.harness import Row, Timing, measure
from benchmarks.inputs import Inputs
from edgewise.detection import uiuc
from edgewise.detection.annotations import read_splits
from edgewise.estimators.detector import Detector
from edgewise.estimators.detector_assessment import assess
from edgewise.io.images import decode_image
from edgewise.runtime.threads import thread_map

WIDTH, HEIGHT = uiuc.WINDOW
FRAMES = 6
MARGIN = 16
BASELINE = """
import time, numpy, edgewise
cars, others = map(list, numpy.load("crops.npz").values())
edgewise.Detector(rounds=2).fit_crops(cars[:10], others)
start = time.perf_counter()
edgewise.Detector(n_jobs=2).fit_crops(cars, others)
print(time.perf_counter() - start)
"""
Scenes = tuple[list[np.ndarray], list[np.ndarray]]  # images, and their true boxes


def run(inputs: Inputs) -> Iterator[Row]:
    cars = inputs.images("uiuc", prefix="TrainImages/pos")
    others = inputs.images("uiuc", prefix="TrainImages/neg")
    scenes = _scenes(inputs)
    sets = {"scenes": scenes, "frames": _frames(scenes, inputs.images("bsds500", 100))}
    Detector(rounds=2).fit_crops(cars[:10], others).detect(cars[0])  # Compiles the kernels.
    training = measure(lambda: Detector(n_jobs=1).fit_crops(cars, others), repeats=1)
    on_two = measure(lambda: Detector(n_jobs=2).fit_crops(cars, others), repeats=1)
    peer = _dlib(inputs.dlib_python, cars, others, sets) if inputs.dlib_python else {}
    check = f"two threads gain {training.seconds / on_two.seconds:.2f}x"
    check += f"; dlib trains in {peer['training']['seconds']:.0f} s" if peer else ""
    work = "Training on UIUC's crops, two threads"
    if inputs.baseline_python:
        yield Row(
            work, on_two, PEER, _baseline(inputs.baseline_python, cars, others), 3, check=check
        )
    else:
        yield Row(work, on_two, target=60, check=check)
    for kind, title in ("scenes", "a UIUC scene"), ("frames", "a 1080p frame"):
        yield _compare(title, training.result, sets[kind], peer.get(kind))
    if (inputs.archives / "detect.tar.gz").exists():
        yield from _development_sets(inputs.development_sets("detect"))


def _baseline(python: Path, cars: list[np.ndarray], others: list[np.ndarray]) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "crops.npz"), cars=cars, others=others)
        return Timing(float(subprocess.check_output([python, "-I", "-c", BASELINE], cwd=folder)))


def _development_sets(folder: Path) -> Iterator[Row]:
    for name in "bccd", "pennfudan", "deeppcb":
        train, test = read_splits(folder / name)
        fit = partial(Detector(n_jobs=2).fit, train.paths, train.boxes, labels=train.labels)
        training = measure(fit, repeats=1)
        report = assess(training.result, test, 2).report()
        check = f"mAP {report['average_precision']:.1f}%"
        yield Row(f"Training on {name}, two threads", training, target=60, check=check)
    opens, _ = read_splits(folder / "deeppcb", label="open")
    pair = training.result, Detector(n_jobs=2).fit(opens.paths, opens.boxes)
    images = list(map(pair[0].read, test.paths))

    def scan(detector: Detector) -> Timing:
        detector.n_jobs = 1
        return measure(lambda: list(map(detector.detect, images)), len(images))

    yield Row(
        "Scanning a DeepPCB board for six classes", scan(pair[0]), "one class", scan(pair[1]), 0.5
    )


def _compare(title: str, detector: Detector, scenes: Scenes, peer: dict[str, Any] | None) -> Row:
    images, truths = scenes
    detector.n_jobs = 1  # Threads share out the images, as in `edgewise detect`.

    def scan(threads: int, threshold: float | None = None) -> list[np.ndarray]:
        # dlib starts at its window's size and goes on to the whole image, so we do too.
        detect = partial(detector.detect, threshold=threshold, min_size=WIDTH)
        return list(thread_map(detect, images, threads))

    def recall(found: list[np.ndarray]) -> str:
        return f"{uiuc.evaluate(found, truths).recall_at_equal_error:.1%}"

    work = f"Scanning {title} for cars from {WIDTH} px wide"
    ours = measure(lambda: scan(1), len(images))
    two_threads = measure(lambda: scan(2), len(images))
    check = f"recall at equal error {recall(scan(1, -np.inf))}"
    if peer is None:
        return Row(work, ours, two_threads=two_threads, check=check)
    check += f", dlib {recall([np.reshape(found, (-1, 5)) for found in peer['found']])}"
    theirs = Timing(peer["seconds"] / len(images))
    return Row(work, ours, "dlib's HOG detector", theirs, 3, two_threads, check)


def _scenes(inputs: Inputs) -> Scenes:
    files = inputs.files("uiuc")
    truths = uiuc.parse_locations(files["trueLocations.txt"].decode())
    names = [f"TestImages/test-{number}.pgm" for number in range(len(truths))]
    return [decode_image(files[name], name) for name in names], truths


def _frames(scenes: Scenes, photographs: list[np.ndarray]) -> Scenes:
    """1920 x 1080 mosaics of 16 photographs, with a UIUC scene set into each."""
    tiles = (image if image.shape[1] >= 480 else image.T for image in photographs)
    insets = zip(*scenes, strict=True)
    frames, truths = [], []
    for _ in range(FRAMES):
        frame, boxes = np.empty((1080, 1920), np.uint8), []
        for row, column in np.ndindex(4, 4):
            top, left, (scene, cars) = 270 * row, 480 * column, next(insets)
            frame[top : top + 270, left : left + 480] = next(tiles)[:270, :480]
            frame[top : top + scene.shape[0], left : left + scene.shape[1]] = scene
            boxes.append(cars + np.array([left, top, 0, 0]))
        frames.append(frame)
        truths.append(np.concatenate(boxes))
    return frames, truths


def _dlib(
    python: Path, cars: list[np.ndarray], others: list[np.ndarray], sets: dict[str, Scenes]
) -> dict[str, Any]:
    # dlib learns from whole images, and needs some room around each box.
    padded = np.pad(np.stack(cars), [(0, 0), (MARGIN, MARGIN), (MARGIN, MARGIN)], "symmetric")
    grounds = np.stack(others).reshape(-1, 5, 2, HEIGHT, WIDTH).transpose(0, 1, 3, 2, 4)
    images = {f"{kind}{n}": image for kind in sets for n, image in enumerate(sets[kind][0])}
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder, "job.npz")
        mosaics = grounds.reshape(-1, 5 * HEIGHT, 2 * WIDTH)
        np.savez(job, cars=padded, others=mosaics, box=[MARGIN, MARGIN, WIDTH, HEIGHT], **images)
        script = Path(__file__).with_name("dlib_peer.py")
        return json.loads(subprocess.check_output([python, "-I", script, job]))
