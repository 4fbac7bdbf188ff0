"""Hold scenes out of training, and measure and calibrate a detector on them."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgewise.detection.evaluation import (
    Curve,
    evaluate_classes,
    labelled_matches,
    outside_crowds,
    pooled,
)
from edgewise.detection.model import Model
from edgewise.detection.refinement import Candidates, Refinement
from edgewise.detection.scenes import IGNORED, Scenes
from edgewise.detection.warping import samples_of
from edgewise.evaluation.splits import hold_out
from edgewise.runtime.threads import thread_map

HELD_OUT_SHARE = 0.2
_LEARNT, _MASTERED = 0.3, 0.98  # average precisions
_CONVINCING = 20  # held-out objects
_THRESHOLDS = (0.3, 0.5)

_log = logging.getLogger("edgewise")


class Parts(NamedTuple):
    training: Scenes
    held_out: Scenes


def split(scenes: Scenes, rng: np.random.Generator) -> Parts:
    """By groups of scenes. If those are too few, by scenes, or else by objects."""
    objects, every = scenes.classes != IGNORED, np.ones(len(scenes.groups), bool)
    counts = np.zeros((len(every), scenes.classes.max() + 1), int)
    np.add.at(counts, (scenes.owners[objects], scenes.classes[objects]), 1)
    alike = "No unrelated images can be spared from training, so the held-out figures flatter."
    for groups in scenes.groups, None:
        held = hold_out(counts, groups, HELD_OUT_SHARE, rng)
        if HELD_OUT_SHARE / 4 <= counts[held].sum() / counts.sum() <= 0.5:
            if groups is None:
                _log.warning(alike)
            return Parts(scenes.part(~held, objects), scenes.part(held, objects))
    _log.warning(alike)
    held = np.zeros(len(objects), bool)
    held[objects] = hold_out(scenes.classes[objects], None, HELD_OUT_SHARE, rng)
    return Parts(scenes.part(every, objects & ~held), scenes.part(every, held))


class Validation:
    """The held-out scenes, and a model's proposals in each."""

    def __init__(self, scenes: Scenes, model: Model, smallest: float, threads: int) -> None:
        def propose(number: int) -> np.ndarray:
            return model.proposals(scenes.pyramids.turned(number, 0), smallest)

        self._scenes, self._proposals = scenes, list(thread_map(propose, scenes.numbers, threads))
        own = [scenes.owners == number for number in scenes.numbers]
        wanted = [mask & (scenes.classes != IGNORED) for mask in own]
        self._truths = [scenes.boxes[mask] for mask in wanted]
        self._classes = [scenes.classes[mask] for mask in wanted]
        self._ignored = [scenes.boxes[mask & (scenes.classes == IGNORED)] for mask in own]

    def proposals(self) -> tuple[np.ndarray, np.ndarray]:
        """All of them as samples, and the cascade's scores."""
        found = np.concatenate([np.empty((0, 5)), *self._proposals])
        owners = np.repeat(self._scenes.numbers, [len(some) for some in self._proposals])
        return samples_of(owners, found, 0), found[:, 4]

    def calibrated(
        self, refinement: Refinement, threads: int
    ) -> tuple[Refinement, dict[int, Curve]]:
        """The refinement with its probabilities fitted, and each class's curve under it."""

        def look_at(k: int) -> Candidates:
            pyramid = self._scenes.pyramids.turned(self._scenes.numbers[k], 0)
            return refinement.candidates(pyramid, self._proposals[k], 1)

        seen = [k for k, some in enumerate(self._proposals) if len(some)]
        candidates = dict(zip(seen, thread_map(look_at, seen, threads), strict=True))
        if examples := [self._examples(refinement, k, candidates[k]) for k in seen]:
            fitted = refinement.calibration.fitted(
                *map(np.concatenate, zip(*examples, strict=True))
            )
            refinement = refinement._replace(calibration=fitted)
        found, classes = list(self._proposals), [np.empty(0, int)] * len(self._proposals)
        for k in seen:
            found[k], classes[k] = refinement.detections(candidates[k], 0)
        curves = evaluate_classes(found, classes, self._truths, self._classes, 0.5, self._ignored)
        return refinement, curves

    def _examples(
        self, refinement: Refinement, k: int, candidates: Candidates
    ) -> tuple[np.ndarray, ...]:
        """The classes and evidence of one scene's detections, and which of them are right."""
        found, kept = refinement.merged(candidates)
        classes, evidence = candidates.classes[kept], candidates.evidence[kept]
        correct = labelled_matches(found, classes, self._truths[k], self._classes[k])
        known = correct | outside_crowds(found, self._ignored[k], 0.5)
        # What its voters added to a box's score is no part of the fit.
        support = found[:, 4].clip(1e-9, 1 - 1e-9)
        support = np.log(support / (1 - support)) - refinement.calibration.log_odds(
            classes, evidence
        )
        return classes[known], evidence[known], support[known].clip(0, 5), correct[known]


def is_mastered(curves: dict[int, Curve], classes: int) -> bool:
    """Whether every class is found almost without fault, among enough objects to show it."""
    return len(curves) == classes and all(
        curve.objects >= _CONVINCING and curve.average_precision >= _MASTERED
        for curve in curves.values()
    )


def threshold_for(curves: dict[int, Curve]) -> float:
    """For true probabilities, F1 is best at half its own value (Lipton, Elkan and Naryanaswamy)."""
    curve = pooled(curves.values()) if curves else None
    if curve is None or not len(curve.scores):
        return _THRESHOLDS[1]
    scores = 2 * curve.correct.cumsum() / (curve.objects + np.arange(1, len(curve.scores) + 1))
    return round(float(np.clip(scores.max() / 2, *_THRESHOLDS)), 2)


def report(curves: dict[int, Curve], names: Sequence[str]) -> None:
    """Log each class's held-out average precision, and warn of those that were not learnt."""
    names = [name or "object" for name in names]
    lines = ["Average precision on objects held out of training, at IoU 0.5:"]
    for number, name in enumerate(names):
        curve = curves.get(number)
        figure = (
            f"{curve.average_precision:6.1%} of {curve.objects:,}"
            if curve
            else "too few to hold any out"
        )
        lines.append(f"  {name:<{max(map(len, names))}}  {figure}")
    _log.info("\n".join(lines))
    for number, curve in curves.items():
        if curve.average_precision < _LEARNT:
            _log.warning(
                f"The class '{names[number]}' was not learnt: the detector does not find its "
                f"{curve.objects:,} held-out object(s) (average precision "
                f"{curve.average_precision:.0%}). Check that the boxes frame the objects, in the "
                "convention that their format expects, and that all are boxed. Or add images."
            )
