"""Train a detector: first without some scenes, to measure and calibrate it, and then on all."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edgewise.detection import geometry
from edgewise.detection.calibration import Calibration
from edgewise.detection.cascade_training import CascadeTrainer
from edgewise.detection.cells import Grid
from edgewise.detection.evaluation import Curve
from edgewise.detection.mining import LENIENT, STRICT, Quota, Search, plan_visits, scan_visits
from edgewise.detection.model import Model
from edgewise.detection.refinement import Refinement
from edgewise.detection.scenes import Scenes
from edgewise.detection.second_look import SecondLook
from edgewise.detection.second_look_training import SecondLookTrainer
from edgewise.detection.suppression import NEVER, Suppression
from edgewise.detection.symmetries import learn_symmetries
from edgewise.detection.validation import Parts, Validation, is_mastered
from edgewise.detection.window import SCALE_STEP
from edgewise.runtime.progress import progress

ROUNDS = 256
_STAGES = (0.06, 0.17, 0.4, 0.7)  # The shares of the trees that are grown after each.
_PROPOSING = Suppression(overlap=0.5, cover=NEVER, voting=0.65, temperature=1.0)
_PROPOSED_WINDOWS = 16_000_000
_MOST_PROPOSED = 2000  # in one visit to a scene
_TRIAL_STEPS, _STEPS = 600, 4800  # of the second look
# Steps are in proportion to the rounds, but fall more slowly where the layers would learn nothing.
_LENGTHS = (0, 0.06, 0.3, 4), (0, 0.3, 0.3, 4)
_MANY_VIEWS = 3000  # Fewer objects, times their turns, are learnt in fewer steps.
_LAST_SHARE = 0.55  # as many steps again follow, on all the scenes
_RATES = (4e-3, 2e-3)  # of learning: before the held-out scenes join, and after
_CERTAIN, _NEVER_CERTAIN = 3.0, 1e9  # logits at which one look is enough
_OBJECT_CELLS, _CONTEXT_CELLS = 10, 3.5


class Method(NamedTuple):
    """What to train. Each part can be left out, to measure its worth."""

    rounds: int = ROUNDS
    mirror: bool = True
    pairs: bool = True
    turns: bool = True
    colour: bool = True


class _Attempt(NamedTuple):
    quota: Quota
    windows: float
    """To scan for proposals that the second look learns from."""
    steps: float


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
    search = geometry.search_for(scenes, turns if method.turns else turns[:1], from_crops)
    effort = float(np.clip(method.rounds / ROUNDS, 0.1, 1))

    cascades = CascadeTrainer(training, search, method.pairs, effort, rng, threads)
    rounds = [int(np.ceil(share * method.rounds)) for share in _STAGES]
    for count in progress(rounds[:-1], "Training the cascade"):
        cascades.mine(training, cascades.train(training, count, STRICT))
    refinement = _untrained_refinement(scenes, search, classes, from_crops, rng)
    looks = SecondLookTrainer(refinement.second_look, search, handed, rng, threads)

    # A short trial is all that plain objects need. Others get more proposals, and far more steps.
    length = float(np.interp(method.rounds / ROUNDS, *_LENGTHS))
    variety = min(len(scenes.objects) * len(search.turns) / _MANY_VIEWS, 1) ** 0.4
    trial = _Attempt(STRICT, _PROPOSED_WINDOWS / 4, length * _TRIAL_STEPS)
    steps = max(trial.steps, length * effort * variety * _STEPS)
    full = _Attempt(LENIENT, _PROPOSED_WINDOWS, steps)
    for attempt in trial, full:
        cascade = cascades.train(training, rounds[-1], attempt.quota)
        model = Model(scenes.pyramids.colour, cascade, SCALE_STEP, _PROPOSING, refinement)
        visits = plan_visits(training, search, effort * attempt.windows, rng)
        mined = scan_visits(training, cascade, visits, _best_proposals, threads)
        looks.add_proposals(training, *mined)
        looks.train(training, int(attempt.steps), _RATES[0])
        validation = Validation(held_out, model, search.smallest, threads)
        refinement, curves = validation.calibrated(refinement, threads)
        if attempt is trial and is_mastered(curves, classes):
            refinement = refinement._replace(certain=_CERTAIN)
            break

    unseen = validation.proposals()
    looks.add_proposals(scenes, *unseen)
    looks.train(scenes, int(_LAST_SHARE * attempt.steps), _RATES[1])
    cascades.add_mistakes(scenes, *map(np.concatenate, zip(mined, unseen, strict=True)))
    if len(held_out.objects):
        cascades.add_objects(held_out, len(held_out.objects) / len(training.objects))
    cascade = cascades.train(scenes, method.rounds, attempt.quota)
    return Trained(replace(model, cascade=cascade, refinement=refinement), search, curves)


def _best_proposals(windows: np.ndarray) -> np.ndarray:
    return _PROPOSING.apply(windows)[0][:_MOST_PROPOSED]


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
        _NEVER_CERTAIN,
        Calibration.before_fitting(boxes, labels, classes, sized=not from_crops),
        *geometry.suppressions(scenes),
        geometry.boxes_end_at_the_edge(scenes) and not from_crops,
    )
