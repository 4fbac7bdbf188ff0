"""Whole commands, start-up included, beside those of an earlier release."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, Timing, measure
from benchmarks.inputs import Inputs
from edgewise.reproduction.datasets.fetch import write_files
from edgewise.runtime.threads import thread_map

PEER = "06b251b"
_BLAS_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")  # Users do not set these.


class Release:
    """An installed edgewise, with a folder and a kernel cache of its own."""

    def __init__(self, python: Path | str, folder: Path) -> None:
        self.python, self.folder = python, folder
        folder.mkdir()
        self.environment = {k: v for k, v in os.environ.items() if k not in _BLAS_LIMITS}
        self.environment["NUMBA_CACHE_DIR"] = str(folder / "kernels")

    def timed(self, *arguments: object, repeats: int = 1) -> Timing:
        command = [self.python, "-m", "edgewise", *map(str, arguments)]
        options = {"cwd": self.folder, "env": self.environment, "capture_output": True}
        timing = measure(lambda: subprocess.run(command, check=True, **options), repeats=repeats)
        return Timing(timing.seconds)


def releases(inputs: Inputs, root: Path) -> tuple[Release, Release | None]:
    earlier = inputs.baseline_python and Release(inputs.baseline_python, root / "theirs")
    return Release(sys.executable, root / "ours"), earlier


def run(inputs: Inputs) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        ours, theirs = releases(inputs, root)

        def row(work, *arguments, target=None, repeats=2, threads=False, beside=theirs) -> Row:
            mine = ours.timed(*arguments, "-j", 2, repeats=repeats)
            peer = beside and beside.timed(*arguments, "-j", 2, repeats=repeats)
            gain = _gain(ours, arguments, mine, repeats) if threads else ""
            return Row(work, mine, PEER if peer else "", peer, peer and target, check=gain)

        aerial = inputs.development_sets("classify") / "ucmerced"
        train = ("train", aerial / "train", "-o", "model", "--overwrite")
        yield row("`train`, 420 pictures, first run after installing", *train, target=1, repeats=1)
        yield row("`train`, 420 pictures", *train, target=1, threads=True)
        yield row("`predict`, 840 files", "predict", "model", aerial, target=2, threads=True)
        one = next((aerial / "val").glob("*/*"))
        yield row("`predict`, one file", "predict", "model", one, target=1.5, repeats=7)
        alone = {"threads": True, "beside": None, "repeats": 1}
        yield row("`evaluate`, 420 pictures", "evaluate", "model", aerial / "val", **alone)
        small = inputs.development_sets("classify") / "fashion_mnist"
        yield row(
            "`train`, 200 pictures of 28 px", "train", small / "train", "-o", "small", "--overwrite"
        )
        yield row("`predict`, 600 files of 28 px", "predict", "small", small)

        cars = inputs.files("uiuc")
        for kind in ("pos", "neg", "test"):
            chosen = {Path(p).name: data for p, data in cars.items() if f"/{kind}-" in p}
            write_files(chosen, root / kind)
        crops = ("--positives", root / "pos", "--negatives", root / "neg")
        train = ("train-detector", *crops, "-o", "cars", "--overwrite")
        yield row("`train-detector`, UIUC, first run after installing", *train, repeats=1)
        yield row("`train-detector`, UIUC", *train, target=3, threads=True)
        yield row("`detect`, 170 UIUC scenes", "detect", "cars", root / "test")
        if (inputs.archives / "detect.tar.gz").exists():
            boards = inputs.development_sets("detect") / "deeppcb"
            train = ("train-detector", boards, "-o", "boards", "--overwrite")
            yield row("`train-detector`, DeepPCB", *train, **alone)
            yield row("`detect`, 300 DeepPCB boards", "detect", "boards", boards, **alone)


def _gain(release: Release, arguments: tuple, on_two: Timing, repeats: int) -> str:
    """What a second thread gains, beside what the machine gains by running the command twice."""
    once = partial(release.timed, *arguments, "-j", 1)
    one = once(repeats=repeats).seconds
    both = measure(lambda: list(thread_map(lambda _: once(), range(2), 2)), repeats=repeats).seconds
    return f"two threads gain {one / on_two.seconds:.2f}x, two processes {2 * one / both:.2f}x"
