"""Find the windows that a detector wrongly likes best."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from edgewise.detection.pyramid import SCALE_STEP, Strip, strips
from edgewise.detection.scanning import Cascade, Hits
from edgewise.detection.scenes import Part, Scene
from edgewise.detection.suppression import apart
from edgewise.detection.window import Window
from edgewise.runtime.threads import thread_map

_NEAR = 0.35  # From this intersection over union with an object, a window is no mistake.
_SCENE_WINDOWS = 150_000  # A scene is enlarged until it has about this many, within limits.
_MOST_SCENES = 600
_PER_SCENE = 100

Found = TypeVar("Found")


def visit(
    part: Part,
    look: Callable[[Scene, np.random.Generator], tuple[int, Found]],
    windows: int,
    rng: np.random.Generator,
    threads: int,
) -> Iterator[Found]:
    """What `look` finds in scene after scene, until it reports having seen so many windows."""
    seed = int(rng.integers(2**32))

    def one(number: int) -> tuple[int, Found]:
        own = np.random.default_rng([seed, number])
        return look(part.scene(number, own), own)

    for seen, found in thread_map(one, range(_MOST_SCENES), threads):
        yield found
        if (windows := windows - seen) <= 0:
            return


def some_strips(
    scene: Scene, window: Window, smallest: float, windows: int, rng: np.random.Generator
) -> list[Strip]:
    """All of the scene, or random strips with about so many windows, so that others get a turn."""
    pieces = strips(scene.image, window, smallest, cells=windows // 8)
    order = rng.permutation(len(pieces))
    sizes = np.cumsum([pieces[i].rows * pieces[i].columns for i in order])
    return [pieces[i] for i in order[: np.searchsorted(sizes, windows) + 1]]


def is_clear(boxes: np.ndarray, scene: Scene, window: Window) -> np.ndarray:
    """Which boxes are on none of the scene's objects."""
    objects = np.concatenate([scene.boxes, window.fitted(scene.boxes)])
    top, bottom = boxes[:, 1].min(initial=np.inf), (boxes[:, 1] + boxes[:, 3]).max(initial=-np.inf)
    level = objects[(objects[:, 1] < bottom) & (objects[:, 1] + objects[:, 3] > top)]
    return apart(np.ascontiguousarray(boxes), level, _NEAR)


def mine(
    part: Part,
    window: Window,
    cascade: Cascade | None,
    wanted: int,
    windows: int,
    rng: np.random.Generator,
    threads: int,
) -> np.ndarray:
    """Up to `wanted` patches that pass the cascade, or with none random ones, off the objects."""

    def look(scene: Scene, rng: np.random.Generator) -> tuple[int, tuple[np.ndarray, np.ndarray]]:
        smallest = _mining_width(scene, window) / SCALE_STEP ** rng.random()
        pieces = some_strips(scene, window, smallest, 2 * _SCENE_WINDOWS, rng)
        if not pieces:
            return 0, (np.empty(0), np.empty((0, *window.shape), np.uint8))
        hits = [cascade.scan(strip) if cascade else _random_hits(strip, rng) for strip in pieces]
        boxes = [strip.boxes(window, *found[:2]) for strip, found in zip(pieces, hits, strict=True)]
        owners = np.repeat(np.arange(len(pieces)), [len(some) for some in boxes])
        rows, columns, scores = map(np.concatenate, zip(*hits, strict=True))
        # Noise spreads the choice, which would else be many neighbours of a few windows.
        keys = scores + 2 * rng.gumbel(size=len(scores))
        clear = np.flatnonzero(np.concatenate([is_clear(some, scene, window) for some in boxes]))
        best = clear[np.argsort(-keys[clear])[:_PER_SCENE]]
        patches = np.array(
            [pieces[owners[i]].patch(window, rows[i], columns[i]) for i in best], np.uint8
        )
        seen = sum(strip.rows * strip.columns for strip in pieces) if cascade else len(best)
        return seen, (keys[best], patches.reshape(-1, *window.shape))

    found = visit(part, look, windows if cascade else wanted, rng, threads)
    keys, patches = map(np.concatenate, zip(*found, strict=True))
    return patches[np.argsort(-keys, kind="stable")[:wanted]]


def _mining_width(scene: Scene, window: Window) -> float:
    """Finer than a detector would scan, if that is cheap: few images must give many negatives."""
    cells = scene.image.size / window.cell**2 / (1 - SCALE_STEP**-2)
    step = max(np.sqrt(cells / _SCENE_WINDOWS), 0.5)
    return min(scene.smallest, step * window.object_width)


def _random_hits(strip: Strip, rng: np.random.Generator) -> Hits:
    rows, columns = rng.integers([[strip.rows], [strip.columns]], size=(2, _PER_SCENE // 4))
    return Hits(rows, columns, np.zeros(len(rows)))
