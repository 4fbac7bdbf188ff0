"""Guess a binary machine's support vectors, so that LIBSVM can solve a much smaller problem.

The guess decides only the time taken: the caller checks LIBSVM's answer on every sample.
"""

import numpy as np

from edgewise.runtime import simd
from edgewise.runtime.jit import compiled

_TOLERANCE = 0.005  # Five times LIBSVM's.
_BAND = 0.005  # Samples this close to the rough margin may yet come to lie on it.
_STEPS_PER_SAMPLE = 20
_LANE_NUMBERS = np.arange(simd.LANES, dtype=np.float32)


@compiled()
def likely_support(gram: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """A mask over the samples, from a rough run of minimal optimisation on the worst pair.

    The coefficient of sample i lies between 0 and signs[i] * costs[i], and all sum to 0.
    At the optimum, none that can rise has a larger residual than one that can fall.
    """
    count = len(signs)
    coefficients = np.zeros(count)
    residuals = np.empty(count, np.float32)
    # Added to a residual, these take a sample that is at its bound out of the search.
    rise_bar, fall_bar = np.empty(count, np.float32), np.empty(count, np.float32)
    for k in range(count):
        residuals[k] = signs[k]
        rise_bar[k], fall_bar[k] = (0.0, np.inf) if signs[k] > 0 else (-np.inf, 0.0)
    i = j = np.intp(0)
    step = 0.0
    for _ in range(_STEPS_PER_SAMPLE * count):
        i, j = _update(residuals, gram[i], gram[j], np.float32(step), rise_bar, fall_bar)
        gap = residuals[i] - residuals[j]
        if not gap > _TOLERANCE:
            break
        curvature = max(gram[i, i] + gram[j, j] - 2 * gram[i, j], 1e-12)
        room_up = max(signs[i] * costs[i], 0.0) - coefficients[i]
        room_down = coefficients[j] - min(signs[j] * costs[j], 0.0)
        step = min(gap / curvature, min(room_up, room_down))
        coefficients[i] += step
        coefficients[j] -= step
        rise_bar[i], fall_bar[i] = (-np.inf if step == room_up else 0.0), 0.0
        rise_bar[j], fall_bar[j] = 0.0, (np.inf if step == room_down else 0.0)
    intercept = (residuals[i] + residuals[j]) / 2
    likely = np.empty(count, np.bool_)
    for k in range(count):
        likely[k] = coefficients[k] != 0 or signs[k] * (residuals[k] - intercept) > -_BAND
    return likely


@compiled()
def _update(
    residuals: np.ndarray,
    risen: np.ndarray,
    fallen: np.ndarray,
    step: np.float32,
    rise_bar: np.ndarray,
    fall_bar: np.ndarray,
) -> tuple[int, int]:
    """Apply a step between two kernel rows, and in the same pass find the next worst pair."""
    whole = len(residuals) // simd.LANES * simd.LANES
    tops, bottoms = simd.splat(-np.inf), simd.splat(np.inf)
    top_places = bottom_places = places = simd.load(_LANE_NUMBERS, 0)
    for k in range(0, whole, simd.LANES):
        change = simd.load(fallen, k) - simd.load(risen, k)
        values = simd.fma(change, step, simd.load(residuals, k))
        simd.store(residuals, k, values)
        up, down = values + simd.load(rise_bar, k), values + simd.load(fall_bar, k)
        top_places = simd.select(up >= tops, places, top_places)
        bottom_places = simd.select(down <= bottoms, places, bottom_places)
        tops, bottoms = simd.maximum(up, tops), simd.minimum(down, bottoms)
        places += simd.LANES
    top, bottom, i, j = -np.inf, np.inf, 0, 0
    for lane in range(simd.LANES if whole else 0):
        if simd.lane(tops, lane) > top:
            top, i = simd.lane(tops, lane), int(simd.lane(top_places, lane))
        if simd.lane(bottoms, lane) < bottom:
            bottom, j = simd.lane(bottoms, lane), int(simd.lane(bottom_places, lane))
    for k in range(whole, len(residuals)):
        residuals[k] += (fallen[k] - risen[k]) * step
        if residuals[k] + rise_bar[k] > top:
            top, i = residuals[k], k
        if residuals[k] + fall_bar[k] < bottom:
            bottom, j = residuals[k], k
    return i, j


@compiled()
def decision_values(gram: np.ndarray, coefficients: np.ndarray, intercept: float) -> np.ndarray:
    """One machine's values on its training samples, reading only its support vectors' rows."""
    values = np.full(len(gram), intercept)
    for i in range(len(gram)):
        if coefficients[i] != 0:
            coefficient, row = coefficients[i], gram[i]
            for k in range(len(gram)):
                values[k] += coefficient * row[k]
    return values
