"""HoC against OpenCV's Gabor filtering alone; learning; and the extended descriptor."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from benchmarks.harness import Row, Timing, agree, measure
from benchmarks.inputs import Inputs
from edgewise.hoc.clustering import learn_vocabulary
from edgewise.hoc.descriptor import HoCDescriptor
from edgewise.hoc.extended import ExtendedDescriptor
from edgewise.hoc.gabor import edge_energy, gabor_filters
from edgewise.hoc.learning import learn_parts
from edgewise.hoc.parts import Parts
from edgewise.hoc.vocabulary import Vocabulary
from edgewise.io.resampling import resize, resize_long_side, to_grey
from edgewise.runtime.threads import thread_map

FILTERS = np.concatenate([gabor_filters().real, gabor_filters().imag], dtype=np.float32)


def run(inputs: Inputs) -> Iterator[Row]:
    photographs = inputs.images("caltech101", 100, colour=True)
    large = resize(photographs[1], 3000, 4000)
    for long_side, images in (300, photographs), (1000, photographs[::12]):
        yield _hoc([resize_long_side(to_grey(image), long_side) for image in images], long_side)

    extended = ExtendedDescriptor.default().describe
    squares = [resize(image, 300, 300) for image in photographs[::4]]
    for name, images in ("Caltech-101 image", photographs), ("300 x 300 image", squares):
        yield Row(
            f"Extended HoC of a decoded {name}",
            _each(extended, images),
            target=0.030,
            two_threads=_each(extended, images, threads=2),
        )
    yield Row("Extended HoC of a decoded 12-megapixel photograph", _each(extended, [large]))
    yield from _learning(inputs)


def _hoc(images: list[np.ndarray], long_side: int) -> Row:
    describe = HoCDescriptor(Parts.default(), long_side).describe
    responses = np.array(_opencv(images[0]))
    energy = edge_energy(images[0]).transpose(1, 0, 2)[:, :, : images[0].shape[1]]
    return Row(
        f"HoC of a decoded image, long side {long_side:,} px",
        _each(describe, images),
        "OpenCV `filter2D`, the 12 Gabor filters alone",
        _each(_opencv, images, repeats=2),
        target=3 if long_side == 300 else None,  # The larger size only checks the scaling.
        two_threads=_each(describe, images, threads=2),
        check=f"energies {agree(energy, np.hypot(responses[:6], responses[6:]), 0.02)}",
    )


def _learning(inputs: Inputs) -> Iterator[Row]:
    def general(colour: bool) -> list[np.ndarray]:
        folders = (
            inputs.images("bsds500", prefix=name, colour=colour) for name in ("train", "val")
        )
        return [image for folder in folders for image in folder][:250]

    grey, coloured = general(False), general(True)
    learn_parts(grey[:2])
    parts = measure(lambda: learn_parts(grey), repeats=1)
    assert parts.result.agrees_with(Parts.default())
    yield Row(
        "Learning 77 parts from 250 decoded images",
        parts,
        target=5,
        two_threads=measure(lambda: learn_parts(grey, threads=2), repeats=1),
        check="agrees with the shipped library",
    )
    words = measure(lambda: learn_vocabulary(coloured, parts.result), repeats=1)
    assert words.result.agrees_with(Vocabulary.default())
    yield Row(
        "Learning the third layer from them", words, check="agrees with the shipped vocabulary"
    )


def _opencv(grey: np.ndarray) -> list[np.ndarray]:
    return [cv2.filter2D(grey, cv2.CV_32F, taps, borderType=cv2.BORDER_REFLECT) for taps in FILTERS]


def _each(
    function: Callable[[np.ndarray], object],
    images: list[np.ndarray],
    threads: int = 1,
    repeats: int = 3,
) -> Timing:
    """Seconds an image, keeping no results."""
    return measure(
        lambda: sum(1 for _ in thread_map(function, images, threads)), len(images), repeats
    )
