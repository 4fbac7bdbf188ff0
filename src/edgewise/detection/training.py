"""Train a detector: first without some scenes, to measure and calibrate it, and then on all."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edgewise.detection import geometry
from edgewise.detection.calibration import Calibration
from edgewise.detection.cascade_training import CascadeTrainer
from edgewise.detection.cells import Grid
from edgewise.detection.evaluation import Curve
from edgewise.detection.mining import Search, plan_visits, scan_visits
from edgewise.detection.model import Model
from edgewise.detection.refinement import Refinement
from edgewise.detection.scenes import Scenes
from edgewise.detection.second_look import SecondLook
from edgewise.detection.second_look_training import SecondLookTrainer
from edgewise.detection.suppression import NEVER, Suppression
from edgewise.detection.symmetries import learn_symmetries
from edgewise.detection.validation import Parts, Validation, is_mastered
from edgewise.detection.warping import samples_of
from edgewise.detection.window import SCALE_STEP
from edgewise.runtime.progress import progress
from edgewise.runtime.threads import thread_map

ROUNDS = 256
_STAGES = (0.06, 0.17, 0.4, 0.7)  # The shares of the trees that are grown after each.
_PROPOSING = Suppression(overlap=0.5, cover=NEVER, voting=0.65, temperature=1.0)
_PROPOSED_WINDOWS = 16_000_000
# The second look is measured after a few steps, and takes many more only if it still errs.
_TRIAL_STEPS, _STEPS = 600, 4500
_MANY_VIEWS = 3000  # Fewer objects, times their turns, are learnt in fewer steps.
_LAST_SHARE = 0.55  # as many steps again follow, on all the scenes
_RATES = (4e-3, 2e-3)
_OBJECT_CELLS, _CONTEXT_CELLS = 10, 3.5


class Method(NamedTuple):
    """What to train. Each part can be left out, to measure its worth."""

    rounds: int = ROUNDS
    mirror: bool = True
    pairs: bool = True
    turns: bool = True
    colour: bool = True


class Trained(NamedTuple):
    model: Model
    search: Search
    curves: dict[int, Curve]
    """Of each class that had objects to hold out."""


def train(
    scenes: Scenes,
    parts: Parts,
    classes: int,
    from_crops: bool,
    method: Method,
    rng: np.random.Generator,
    threads: int,
) -> Trained:
    """Crops bring their own context and no more, and say nothing of the sizes in real scenes."""
    training, held_out = parts
    turns, handed = learn_symmetries(scenes, geometry.usual_aspect(scenes), method.mirror, rng)
    search = geometry.search_for(scenes, turns if method.turns else turns[:1], not from_crops)
    effort = float(np.clip(method.rounds / ROUNDS, 0.1, 1))

    cascades, cascade = CascadeTrainer(training, search, method.pairs, effort, rng, threads), None
    for share in progress(_STAGES, "Training the cascade"):
        if cascade:
            cascades.mine(training, cascade)
        cascade = cascades.train(training, int(np.ceil(share * method.rounds)))
    assert cascade is not None
    refinement = _untrained_refinement(scenes, search, classes, from_crops, rng)
    model = Model(scenes.pyramids.colour, cascade, SCALE_STEP, _PROPOSING, refinement)

    def propose(number: int) -> np.ndarray:
        return model.proposals(scenes.pyramids.turned(number, 0), search.smallest)

    proposals = list(thread_map(propose, held_out.numbers, threads))
    validation = Validation(held_out, proposals)
    visits = plan_visits(training, search, effort * _PROPOSED_WINDOWS, rng)
    mined = scan_visits(training, cascade, visits, lambda some: _PROPOSING.apply(some)[0], threads)
    looks = SecondLookTrainer(refinement.second_look, search, handed, rng, threads)
    looks.add_proposals(training, *mined)
    length = float(np.clip(method.rounds / ROUNDS, 0.3, 4))
    steps = int(length * _TRIAL_STEPS)
    looks.train(training, steps, _RATES[0])
    refinement, curves = validation.calibrated(refinement, threads)
    if not is_mastered(curves, classes):
        variety = min(len(scenes.objects) * len(search.turns) / _MANY_VIEWS, 1) ** 0.3
        steps = max(steps, int(length * effort * variety * _STEPS))
        looks.train(training, steps, _RATES[0])
        refinement, curves = validation.calibrated(refinement, threads)

    found = np.concatenate([np.empty((0, 5)), *proposals])
    unseen = (
        samples_of(np.repeat(held_out.numbers, list(map(len, proposals))), found, 0),
        found[:, 4],
    )
    looks.add_proposals(scenes, *unseen)
    looks.train(scenes, int(_LAST_SHARE * steps), _RATES[1])
    cascades.add_mistakes(scenes, *map(np.concatenate, zip(mined, unseen, strict=True)))
    if len(held_out.objects):
        cascades.add_objects(held_out, len(held_out.objects) / len(training.objects))
    cascade = cascades.train(scenes, method.rounds)
    return Trained(replace(model, cascade=cascade, refinement=refinement), search, curves)


def _untrained_refinement(
    scenes: Scenes, search: Search, classes: int, from_crops: bool, rng: np.random.Generator
) -> Refinement:
    grid = Grid.for_objects(
        search.window.aspect, _OBJECT_CELLS, 0.5 if from_crops else _CONTEXT_CELLS
    )
    boxes, labels = scenes.boxes[scenes.objects], scenes.classes[scenes.objects]
    # Each later look is at the box in another turn, so that their errors differ.
    turns = [turn for turn in (1, 6, 3, 2) if turn in search.turns][:2] or [0]
    return Refinement(
        SecondLook.untrained(grid, scenes.pyramids.colour, classes, rng),
        tuple(turns),
        Calibration.before_fitting(boxes, labels, classes, sized=not from_crops),
        *geometry.suppressions(scenes),
        geometry.boxes_end_at_the_edge(scenes) and not from_crops,
    )
