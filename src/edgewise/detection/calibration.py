"""Turn what the two stages say of a box into a probability, fitted on held-out scenes."""

from typing import NamedTuple

import numpy as np

from edgewise.detection.boxes import areas
from edgewise.io.storage import State, checked_array
from edgewise.runtime.jit import compiled

_PER_OCTAVE = 8
_OCTAVES = np.arange(0, 16, 1 / _PER_OCTAVE)  # of the root of a box's area
_SIZE_SAY = 0.5  # in the choice of a class
_BANDWIDTH = 0.15
_RAREST = 0.01  # No size is less likely than this, beside a class's commonest.
# The weights of the second look's log-odds, the cascade's score and the size's likelihood, before
# any held-out object is seen; how firmly each is believed; and their limits.
_PRIOR = np.array([1.0, 0.2, 0.3])
_FIRMNESS = np.array([10.0, 100.0, 10.0])
_LIMITS = np.array([0.2, 0, 0]), np.array([3, 1, 0.8])


class Calibration(NamedTuple):
    weights: np.ndarray
    offsets: np.ndarray
    """For each class."""
    sizes: np.ndarray
    """(classes, sizes): the logarithm of how common a size was in training."""

    @classmethod
    def before_fitting(
        cls, boxes: np.ndarray, classes: np.ndarray, count: int, sized: bool
    ) -> "Calibration":
        """From the training objects. Unless they are `sized`, every size is as likely."""
        sizes = np.zeros((count, len(_OCTAVES)))
        for number in np.unique(classes) if sized else ():
            own = np.log2(areas(boxes[classes == number])) / 2
            bandwidth = _BANDWIDTH + 0.6 / len(own) ** 0.5
            density = np.exp(-0.5 * np.square((_OCTAVES[:, None] - own) / bandwidth)).sum(1)
            sizes[number] = np.log(density / density.max() + _RAREST)
        return cls(_PRIOR, np.zeros(count), sizes)

    def evidence(
        self, boxes: np.ndarray, logits: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each box's likeliest class, and (n, 3) terms for it, from the two stages' outputs."""
        return _evidence(boxes, logits, scores, self.sizes)

    def log_odds(self, classes: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        return evidence.dot(self.weights) + self.offsets[classes]

    def fitted(
        self, classes: np.ndarray, evidence: np.ndarray, fixed: np.ndarray, correct: np.ndarray
    ) -> "Calibration":
        """Logistic regression, held near the prior where the boxes are too few to say more.

        `fixed` is added to each box's log-odds.
        """
        from scipy.optimize import minimize

        count = len(self.offsets)
        terms = np.column_stack([evidence, np.ones(len(classes)), np.eye(count)[classes]])
        prior = np.append(_PRIOR, np.zeros(1 + count))
        firmness = np.concatenate([_FIRMNESS, [0.5], np.full(count, 2.0)])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            logits, excess = (terms * weights).sum(1) + fixed, weights - prior
            value = (np.logaddexp(0, logits) - correct * logits).sum() + firmness @ excess**2 / 2
            return value, (terms.T * (probabilities(logits) - correct)).sum(1) + firmness * excess

        bounds = [*zip(*_LIMITS, strict=True), *[(None, None)] * (1 + count)]
        best = minimize(loss, prior, jac=True, bounds=bounds).x
        return self._replace(weights=best[:3], offsets=best[3] + best[4:])

    def enlarged(self, factor: float) -> "Calibration":
        """For objects so many times as large."""
        moved = [np.interp(_OCTAVES - np.log2(factor), _OCTAVES, own) for own in self.sizes]
        return self._replace(sizes=np.array(moved))

    @classmethod
    def from_state(cls, state: State, classes: int) -> "Calibration":
        shapes = {"weights": (3,), "offsets": (classes,), "sizes": (classes, len(_OCTAVES))}
        return cls(
            *(
                checked_array(state[name], name, shapes[name], "f", (-1e3, 1e3)).astype(float)
                for name in cls._fields
            )
        )


def probabilities(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(log_odds, -500)))


@compiled()
def _evidence(
    boxes: np.ndarray, logits: np.ndarray, scores: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    classes, terms = np.empty(len(boxes), np.int64), np.empty((len(boxes), 3))
    for i in range(len(boxes)):
        octaves = np.log2(max(boxes[i, 2] * boxes[i, 3], 1)) / 2
        own, best = sizes[:, min(int(octaves * _PER_OCTAVE + 0.5), sizes.shape[1] - 1)], 0
        for k in range(len(own)):
            if logits[i, k] + _SIZE_SAY * own[k] > logits[i, best] + _SIZE_SAY * own[best]:
                best = k
        others = 0.0  # The background's odds are 1.
        for k in range(len(own)):
            others += 1 if k == best else np.exp(min(logits[i, k], 30))
        classes[i] = best
        terms[i, 0], terms[i, 1], terms[i, 2] = (
            logits[i, best] - np.log(others),
            scores[i],
            own[best],
        )
    return classes, terms
