"""From boxed images, or from crops, to all that a detector stores."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from edgewise.detection import geometry, validation
from edgewise.detection.boxes import areas, centres
from edgewise.detection.collages import collage_scenes
from edgewise.detection.labelling import Labelling
from edgewise.detection.loading import Survey, check_object_count, load_scenes, usable_classes
from edgewise.detection.record import UNNAMED, Record
from edgewise.detection.scenes import IGNORED, Scenes
from edgewise.detection.training import Method, train
from edgewise.detection.validation import HELD_OUT_SHARE, Parts
from edgewise.errors import InputError
from edgewise.evaluation.groups import find_groups, group_summary, merge_groups, sketches
from edgewise.evaluation.splits import hold_out
from edgewise.io.images import ImageLike

_WANTED_BACKGROUNDS = 100

_log = logging.getLogger("edgewise")


class _Data(NamedTuple):
    survey: Survey
    groups: np.ndarray
    scenes: Scenes
    shrink: float
    """How many times smaller the scenes are than the images."""
    parts: Parts


def fit_boxes(
    labelling: Labelling, method: Method, rng: np.random.Generator, threads: int
) -> Record:
    images, boxes, classes, names, given = labelling
    check_object_count(sum(map(len, boxes)))
    survey, groups = _surveyed(images, given, method, threads)
    classes = usable_classes(survey, boxes, classes)
    for number in np.setdiff1d(range(len(names)), np.concatenate(classes)):
        _log.warning(f"The class '{names[number]}' was not learnt: it has no usable box.")
    objects = np.concatenate(boxes)[np.concatenate(classes) != IGNORED]
    _report_corners(np.concatenate(boxes))
    _report_shortfall(survey.shapes.prod(1).sum() - areas(objects).sum(), areas(objects))
    scenes, shrink = load_scenes(survey, boxes, classes, groups, rng, threads)
    data = _Data(survey, groups, scenes, shrink, validation.split(scenes, rng))
    return _fit(data, names, False, method, rng, threads)


def fit_crops(
    crops: Sequence[ImageLike],
    negatives: Sequence[ImageLike],
    given: Sequence[Any] | None,
    method: Method,
    rng: np.random.Generator,
    threads: int,
) -> Record:
    if len(negatives) == 0:
        raise InputError("Training on crops needs at least one negative image, without the object.")
    check_object_count(len(crops))
    labelling = Labelling.of(crops, [[]] * len(crops), groups=given).with_backgrounds(negatives)
    survey, groups = _surveyed(labelling.images, labelling.groups, method, threads)
    shapes, others = np.split(survey.shapes, [len(crops)])
    frames = [np.array([[0.0, 0, width, height]]) for height, width in shapes]
    usable = np.concatenate(usable_classes(survey, frames, [np.zeros(1, int)] * len(crops))) == 0
    numbers = np.flatnonzero(usable), np.arange(len(crops), len(groups))
    _report_shortfall(others.prod(1).sum(), shapes[usable].prod(1))
    held = np.zeros(len(groups), bool)
    for own in numbers:
        held[own] = hold_out(np.zeros(len(own)), groups[own], HELD_OUT_SHARE, rng)
    scenes, shrink = collage_scenes(survey, *numbers, held, rng, threads)
    every = scenes.classes != IGNORED
    parts = Parts(scenes.part(scenes.groups == 0, every), scenes.part(scenes.groups == 1, every))
    record = _fit(
        _Data(survey, groups, scenes, shrink, parts), [UNNAMED], True, method, rng, threads
    )
    # The collages show all crops at one size, but the smallest says where to start scanning.
    sides = np.sqrt(shapes[usable].prod(1))
    return replace(
        record, min_size=record.min_size * float(np.quantile(sides, 0.03) / np.median(sides))
    )


def _surveyed(
    images: Sequence[ImageLike], given: Any, method: Method, threads: int
) -> tuple[Survey, np.ndarray]:
    survey = Survey.of(images, threads)
    groups = merge_groups(find_groups(survey.signatures, None, images, threads), given)
    _log.info(group_summary(groups))
    return survey._replace(colour=survey.colour and method.colour), groups


def _fit(
    data: _Data,
    names: list[str],
    from_crops: bool,
    method: Method,
    rng: np.random.Generator,
    threads: int,
) -> Record:
    scenes = data.scenes
    if geometry.objects_are_blank(scenes):
        raise InputError("The objects are blank: each is one flat grey, as is all around it.")
    model, search, curves = train(scenes, data.parts, len(names), from_crops, method, rng, threads)
    validation.report(curves, names)
    assert model.refinement is not None
    calibration = model.refinement.calibration.enlarged(data.shrink)
    return Record(
        replace(model, refinement=model.refinement._replace(calibration=calibration)),
        names,
        data.survey.scale,
        validation.threshold_for(curves),
        search.smallest * data.shrink,
        geometry.width_ratios(scenes, search.window.aspect),
        {names[number]: curve.average_precision for number, curve in curves.items()},
        geometry.mean_objects(scenes, search.window, len(names)),
        sketches(data.survey.signatures, data.groups, threads),
    )


def _report_corners(boxes: np.ndarray) -> None:
    """Such boxes lie in a fixed relation to their objects, and would be learnt without a murmur."""
    if len(boxes) < 8 or (boxes[:, 2:] <= boxes[:, :2]).any():
        return
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = np.corrcoef(centres(boxes).T, boxes[:, 2:].T).diagonal(2)
    if (correlations > 0.6).all():
        _log.warning(
            "The boxes grow wider to the right and taller downwards, as if their widths and "
            "heights were the coordinates of a corner. If so, the detector does not find the "
            "objects: check the convention of the box files."
        )


def _report_shortfall(background: float, object_areas: np.ndarray) -> None:
    """Mining can turn and rescale so many pixels of background, but it cannot invent more."""
    windows = int(max(background, 0) / min(np.quantile(object_areas, 0.03) / 2, 2500))
    if windows < _WANTED_BACKGROUNDS:
        _log.warning(
            f"The backgrounds have room for only {windows} of the {_WANTED_BACKGROUNDS} separate "
            "negatives wanted, so expect false detections. Add images that do not show the object."
        )
