"""Train the second look on jittered objects, and on the cascade's proposals."""

import numpy as np

from edgewise.detection.boxes import centres, reshaped
from edgewise.detection.cells import describe_boxes, leave_edges
from edgewise.detection.layers import adam_step
from edgewise.detection.mining import Search, is_background
from edgewise.detection.scenes import Scenes, jittered
from edgewise.detection.second_look import CORRECTION_UNIT, SecondLook
from edgewise.detection.warping import Distortion, distorted_warps, matrices, samples_of
from edgewise.runtime.progress import progress
from edgewise.runtime.workers import Workers

_HALF_BATCH = 24  # A batch is always two halves, so that threads change nothing.
_STEPS_DRAWN = 50  # Samples are drawn for so many steps at once.
_OBJECT_SHARE = 0.5
_PLAIN_OBJECTS = 40  # Of n objects, a share of this over n is seen as bare edges.
_WARM_UP = 60
_DECAY = 0.1
_BOX_WEIGHT = 0.7
_OVERLAPS = (0.35, 0.65)  # Between these, a box's target rises from background to object.
_LOSS_LIMITS = (0.01, 0.5)
_DISTORTION = Distortion(degrees=12, contrast=0.6, hidden=0.1)


class SecondLookTrainer:
    """Changes the weights in place. Proposals that it gets wrong are drawn more often."""

    def __init__(
        self,
        model: SecondLook,
        search: Search,
        handed: np.ndarray,
        rng: np.random.Generator,
        threads: int,
    ) -> None:
        self._model, self._search, self._handed, self._rng = model, search, handed, rng
        self._workers = Workers(min(threads, 2))
        self._gradients, self._moments = np.zeros((2, 2, len(model.weights)), np.float32)
        self._buffers = [[model.layers.buffer(_HALF_BATCH) for _ in range(2)] for _ in range(2)]
        self._proposals, self._losses = samples_of(0, np.empty((0, 4)), 0), np.empty(0)

    def add_proposals(self, scenes: Scenes, samples: np.ndarray, scores: np.ndarray) -> None:
        suited = np.isin(samples["turn"], self._search.turns)
        known = scenes.matches(samples, self._model.aspect).known
        kept = known & (suited | is_background(samples, scenes, self._search))
        # Until it has been seen, a proposal is taken to be as hard as the cascade found it.
        ranks = np.argsort(np.argsort(scores[kept])) / max(kept.sum(), 1)
        self._proposals = np.concatenate([self._proposals, samples[kept]])
        self._losses = np.append(self._losses, 0.02 + 0.3 * ranks**4)

    def train(self, scenes: Scenes, steps: int, rate: float) -> None:
        """The rate of learning rises to `rate`, and falls to nothing."""
        rounds = -(-steps // _STEPS_DRAWN)
        done = np.arange(rounds * _STEPS_DRAWN)
        rates = rate * np.minimum((done + 1) / _WARM_UP, 1) * (1 - done / len(done))
        for some in progress(rates.reshape(rounds, -1), "Training the second look"):
            samples, sources = self._draw(scenes, len(some) * 2 * _HALF_BATCH)
            warps, targets = self._lessons(scenes, samples)
            losses = np.empty(len(warps))
            # A few objects can be told by their light and colour, which new ones will not share.
            plain = self._rng.random(len(warps)) < min(_PLAIN_OBJECTS / len(scenes.objects), 0.5)
            for step, own_rate in enumerate(some):
                batch = slice(step * 2 * _HALF_BATCH, (step + 1) * 2 * _HALF_BATCH)
                losses[batch] = self._step(
                    scenes, warps[batch], targets[batch], plain[batch], own_rate
                )
            # The limit keeps unboxed objects, which stay wrong, from crowding out the rest.
            self._losses[sources[sources >= 0]] = losses[sources >= 0].clip(*_LOSS_LIMITS)

    def _draw(self, scenes: Scenes, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Shuffled samples, and the proposal that each came from, or -1."""
        rng, aspect = self._rng, self._model.aspect
        drawn = int(count * (1 - _OBJECT_SHARE)) if len(self._proposals) else 0
        sources = np.searchsorted(
            self._losses.cumsum()[:-1], rng.random(drawn) * self._losses.sum()
        )
        proposals = self._proposals[sources]
        proposals["box"] = jittered(proposals["box"], 0.06, 0.12, 0.15, rng)
        objects = scenes.balanced_objects(count - drawn, rng)
        # As the cascade proposes them, or as a first correction leaves them; a few far off.
        boxes = reshaped(scenes.boxes[objects], aspect, rng.integers(2, size=(len(objects), 1)))
        spread = rng.choice([0.5, 1, 1, 2.5], (len(objects), 1))
        mirrored = np.isin(scenes.classes[objects], self._handed) & (rng.random(len(objects)) < 0.2)
        spread[mirrored] *= 2
        boxes = jittered(boxes, 0.15 * spread, 0.3 * spread, 0.12 * spread, rng)
        samples = np.concatenate([proposals, samples_of(scenes.owners[objects], boxes, 0)])
        suited = np.isin(samples["turn"], self._search.turns)
        samples["turn"][suited] = rng.choice(self._search.turns, suited.sum())
        samples["turn"][drawn:] ^= mirrored
        order = rng.permutation(count)
        return samples[order], np.append(sources, np.full(len(objects), -1))[order]

    def _lessons(self, scenes: Scenes, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Warps, and for each: the corrections, the classes' shares, and two weights of loss."""
        model, matches = self._model, scenes.matches(samples, self._model.aspect)
        truth, views = scenes.boxes[matches.objects], model.views(samples["box"])
        warps = distorted_warps(
            samples_of(samples["scene"], views, samples["turn"]), _DISTORTION, self._rng
        )
        moves = np.linalg.solve(matrices(warps), (centres(truth) - centres(views))[..., None])
        growth = np.log(truth[:, 2:] / views[:, 2:])
        growth = np.where(samples["turn"][:, None] & 4, growth[:, ::-1], growth)
        targets = np.zeros((len(samples), 6 + model.classes), np.float32)
        targets[:, :4] = np.hstack([moves[..., 0], growth]) / CORRECTION_UNIT
        columns = 4 + scenes.classes[matches.objects]
        targets[np.arange(len(samples)), columns] = np.interp(matches.overlaps, _OVERLAPS, (0, 1))
        targets[:, -2] = _BOX_WEIGHT * np.interp(matches.overlaps, (0.25, 0.45), (0, 1))
        targets[:, -1] = 1
        targets[~np.isin(samples["turn"], self._search.turns), 4:-1] = 0
        targets[~matches.known, -2:] = 0
        return warps, targets

    def _step(
        self, scenes: Scenes, warps: np.ndarray, targets: np.ndarray, plain: np.ndarray, rate: float
    ) -> np.ndarray:
        model, losses = self._model, np.empty(len(warps))

        def differentiate(halves: slice) -> None:
            for half in range(2)[halves]:
                own = slice(half * _HALF_BATCH, (half + 1) * _HALF_BATCH)
                (values, cells, outputs), (errors, _, slopes) = self._buffers[half]
                describe_boxes(*scenes.pyramids, warps[own], tuple(model.grid), cells)
                leave_edges(cells, plain[own])
                model.layers.forward(model.weights, values)
                losses[own] = _loss_slopes(outputs, targets[own], slopes)
                model.layers.backward(model.weights, values, errors, self._gradients[half])

        self._workers.share(differentiate, 2)
        adam_step(model.weights, self._gradients, self._moments, rate, _DECAY)
        return losses


def _loss_slopes(outputs: np.ndarray, targets: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Fill `slopes` with the derivatives of cross-entropy and of Huber's loss on the corrections.

    Gives how wrong each sample's probabilities are.
    """
    used = targets.shape[1] - 2
    odds = np.exp(outputs[:, 4:used].clip(-20, 20))
    wrong = (odds / (1 + odds.sum(1, keepdims=True)) - targets[:, 4:used]) * targets[:, -1:]
    slopes[:, :4] = (3 * (outputs[:, :4] - targets[:, :4])).clip(-1, 1) * targets[:, -2:-1]
    slopes[:, 4:used], slopes[:, used:] = wrong, 0
    return abs(wrong).sum(1)
