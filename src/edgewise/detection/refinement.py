"""All that follows the cascade: look at its proposals, score them, and keep one for each object."""

from typing import NamedTuple

import numpy as np

from edgewise.detection.boxes import clipped
from edgewise.detection.calibration import Calibration, probabilities
from edgewise.detection.pyramid import Pyramids
from edgewise.detection.second_look import SecondLook
from edgewise.detection.suppression import NEVER, Suppression
from edgewise.io.storage import State, checked_array

_RUNNER_UP = 0.2  # A box keeps this share of its probability if a better one overlaps it.
_HOPELESS = -3.0  # A box whose logits are all lower is not looked at again.
_LATER_SHARE = 0.6  # of the logits comes from the latest look
_SUPPORT = 0.5  # The share that a box gets of what its voters would add to its score.


class Candidates(NamedTuple):
    boxes: np.ndarray
    classes: np.ndarray
    evidence: np.ndarray
    """As `Calibration.evidence` gives it."""


class Refinement(NamedTuple):
    second_look: SecondLook
    turns: tuple[int, ...]
    """Each corrected box is looked at again, in each of these turns,"""
    certain: float
    """unless its logit has reached this."""
    calibration: Calibration
    within_class: Suppression
    across_classes: Suppression
    clips: bool
    """Whether boxes end at the image's edge, as those in training did."""

    def candidates(self, pyramid: Pyramids, proposals: np.ndarray, threads: int) -> Candidates:
        boxes, logits = self.second_look.judge(pyramid, proposals[:, :4], 0, threads)
        for turn in self.turns:
            best = logits.max(1)
            hopeful = ((best > _HOPELESS) & (best < self.certain)).nonzero()[0]
            if len(hopeful):
                boxes[hopeful], later = self.second_look.judge(
                    pyramid, boxes[hopeful], turn, threads
                )
                logits[hopeful] += _LATER_SHARE * (later - logits[hopeful])
        if self.clips:
            boxes = clipped(boxes, pyramid.shape(0))
            kept = boxes[:, 2:].min(1) >= 1
            boxes, logits, proposals = boxes[kept], logits[kept], proposals[kept]
        return Candidates(boxes, *self.calibration.evidence(boxes, logits, proposals[:, 4].copy()))

    def merged(self, candidates: Candidates) -> tuple[np.ndarray, np.ndarray]:
        """A box and a probability for each object, best first, and its best candidate's number."""
        scores = self.calibration.log_odds(candidates.classes, candidates.evidence)
        found = np.concatenate([candidates.boxes, scores[:, None]], axis=1)
        if len(present := set(candidates.classes.tolist())) <= 1:
            kept = self._merge_class(found)
        else:
            parts = [(candidates.classes == number).nonzero()[0] for number in sorted(present)]
            for number, own in enumerate(parts):
                parts[number] = own[self._merge_class(some := found[own])]
                found[own] = some
            kept = np.concatenate(parts)
            kept = kept[self.across_classes.apply(found[kept])[1]]
        kept = kept[(-found[kept, 4]).argsort(kind="stable")] if len(kept) > 1 else kept
        found[:, 4] = probabilities(found[:, 4])
        return found[kept], kept

    def _runners_up(
        self, candidates: Candidates, kept: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `merged`, for boxes that lost to a kept one but differ from it. Few are right."""
        rule = self.within_class._replace(overlap=self.within_class.voting, cover=NEVER)
        loose = self._replace(within_class=rule, across_classes=rule._replace(overlap=NEVER))
        found, others = loose.merged(candidates)
        found[:, 4] *= _RUNNER_UP
        lost = ~np.isin(others, kept)
        return found[lost], others[lost]

    def _merge_class(self, found: np.ndarray) -> np.ndarray:
        """The numbers of the rows that are kept, which become the merged boxes."""
        merged, kept = self.within_class.apply(found)
        merged[:, 4] = _SUPPORT * merged[:, 4] + (1 - _SUPPORT) * found[:, 4][kept]
        found[kept] = merged
        return kept

    def detections(self, candidates: Candidates, threshold: float) -> tuple[np.ndarray, np.ndarray]:
        """(n, 5) boxes, best first, and their classes. Some may be under the threshold."""
        found, kept = self.merged(candidates)
        if threshold <= _RUNNER_UP and len(kept) < len(candidates.boxes):
            more, others = self._runners_up(candidates, kept)
            order = (-np.append(found[:, 4], more[:, 4])).argsort(kind="stable")
            found, kept = np.concatenate([found, more])[order], np.append(kept, others)[order]
        return found, candidates.classes[kept]

    def to_state(self) -> State:
        return self._asdict() | {
            "second_look": self.second_look.to_state(),
            "calibration": self.calibration._asdict(),
            "within_class": self.within_class._asdict(),
            "across_classes": self.across_classes._asdict(),
        }

    @classmethod
    def from_state(cls, state: State, colour: bool, classes: int) -> "Refinement":
        turns = checked_array(np.array([0, *state["turns"]]), "turns", (None,), "i", (0, 7))
        return cls(
            SecondLook.from_state(state["second_look"], colour, classes),
            tuple(turns[1:].tolist()),
            float(state["certain"]),
            Calibration.from_state(state["calibration"], classes),
            Suppression.from_state(state["within_class"]),
            Suppression.from_state(state["across_classes"]),
            bool(state["clips"]),
        )
