"""A round of boosting on 2,000 faces and 5,000 other patches, against NumPy."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.harness import Row, agree, measure
from benchmarks.inputs import Inputs
from edgewise.boosting.adaboost import train
from edgewise.boosting.candidates import FeaturePool, Features
from edgewise.boosting.channels import corner_offsets, integral_images
from edgewise.boosting.settings import EXTENDED, Settings
from edgewise.boosting.stumps import best_stump
from edgewise.boosting.table import SampleTable, gather
from edgewise.evaluation.splits import two_class_split
from edgewise.reproduction.datasets.patches import cbcl_patches
from edgewise.runtime.threads import blocks


def run(inputs: Inputs) -> Iterator[Row]:
    cbcl = cbcl_patches(inputs.files("cbcl"))
    chosen = two_class_split(cbcl.positive, 2000, 5000, seed=0, split=0).train
    patches, positive = cbcl.pixels[chosen], cbcl.positive[chosen]
    for name, settings in ("COF", Settings("cof")), ("Haar", Settings("haar")):
        train(patches, positive, replace(settings, rounds=1), seed=0)
        ours, two = (
            measure(partial(train, patches, positive, settings, 0, threads), settings.rounds, 1)
            for threads in (1, 2)
        )
        agree(ours.result.trees.thresholds, two.result.trees.thresholds, 0)

        # NumPy's time does not depend on the round. Both search one from the middle.
        margins = np.where(positive, 1, -1) * ours.result.score(patches, rounds=100)
        weights = np.exp(-margins) / np.bincount(positive)[positive.astype(int)]
        order = np.argsort(-weights)
        weights = weights[order] / weights.sum()
        table = gather(integral_images(patches, settings), None, positive, order)
        pool = FeaturePool((19, 19), settings)
        features = pool.draw(settings.candidates, np.random.default_rng(0))
        theirs = measure(partial(numpy_round, table, features, pool.variants, weights), repeats=1)
        error = best_stump(table, features, pool.variants, weights, pool.narrow)[1].error
        check = f"least error {agree(error, theirs.result, 1e-12)}"
        work = f"A {name} round: 10,000 candidates, 7,000 patches, mean of 200 rounds"
        yield Row(work, ours, "NumPy: gather, argsort, cumsum", theirs, 100, two, check)

    short = replace(EXTENDED, rounds=200)
    train(patches[::50], positive[::50], replace(short, rounds=1), seed=0)
    ours, two = (measure(partial(train, patches, positive, short, 0, n), 200, 1) for n in (1, 2))
    check = f"threads {agree(ours.result.trees.leaves, two.result.trees.leaves, 0)}"
    yield Row("An extended COF round, mean of 200 with set-up", ours, two_threads=two, check=check)


def numpy_round(
    table: SampleTable, features: Features, variants: int, weights: np.ndarray
) -> float:
    """The least error of any stump, by sorting every feature's values."""
    corners = corner_offsets(features.rectangles, table.shape)
    entries = table.entries[:, : len(weights)]
    signed, negatives = np.where(table.positive, weights, -weights), weights[~table.positive].sum()
    least = np.inf
    for part in blocks(len(corners), 16):
        a, b, c, d = (entries[corners[part, :, corner]] for corner in range(4))
        terms = (a - b - c + d) * features.weights[part, :, None]
        head, tail = terms[:, :-1].sum(1), terms[:, -1]
        for values in (head + sign * tail for sign in (1, -1)[:variants]):
            order = values.argsort()
            ordered = np.take_along_axis(values, order, 1)
            errors = negatives + signed[order].cumsum(1)[:, :-1][ordered[:, :-1] < ordered[:, 1:]]
            least = min(least, errors.min(initial=1), 1 - errors.max(initial=0))
    return least
