"""The default classifier on decoded pictures, beside frozen networks in ONNX Runtime."""

from collections.abc import Iterator

import numpy as np

import edgewise
from benchmarks.harness import Row, Timing, measure
from benchmarks.inputs import Inputs
from edgewise.descriptors.network import NetworkDescriptor

PICTURES = 100  # Of each set.
TARGETS = {"resnet18": 4}


def run(inputs: Inputs) -> Iterator[Row]:
    networks = {file.stem: NetworkDescriptor.load(file) for file in inputs.networks}
    seconds = {name: [] for name in ["ours", *networks]}
    for folder in sorted(
        path.parent for path in inputs.development_sets("classify").glob("*/train")
    ):
        paths, labels, _ = edgewise.list_classes(folder / "train")
        model = edgewise.ImageClassifier().fit(paths, labels).set_params(n_jobs=1)
        files = edgewise.list_images(folder / "val")
        pictures = [edgewise.read_image(file, colour=True) for file in files[:PICTURES]]
        seconds["ours"].append(_each(model.predict, pictures))
        for name, network in networks.items():
            seconds[name].append(
                _each(lambda few, n=network: list(map(n.describe, few)), pictures[:10])
            )
    work = "The default classifier on a decoded picture, mean over the eight sets"
    ours = Timing(np.mean(seconds["ours"]))
    if not networks:
        yield Row(work, ours)
    for name in networks:
        yield Row(
            work, ours, f"{name}, ONNX Runtime", Timing(np.mean(seconds[name])), TARGETS.get(name)
        )


def _each(function, pictures: list[np.ndarray]) -> float:
    return measure(lambda: function(pictures), len(pictures)).seconds
