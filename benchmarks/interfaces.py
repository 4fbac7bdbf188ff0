"""The API and the commands as users meet them: one image and thousands, tiny and huge."""

import io
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import edgewise
from benchmarks.harness import Row, Timing, agree, measure
from benchmarks.inputs import Inputs
from edgewise.io.resampling import resize
from edgewise.reproduction.datasets.fetch import write_files


def run(inputs: Inputs) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        caltech, cbcl = inputs.files("caltech101"), inputs.files("cbcl")
        for folder, numbers in ("train", range(1, 3)), ("new", range(3, 13)):
            chosen = {p: content for p, content in caltech.items() if int(p[-8:-4]) in numbers}
            write_files(chosen, root / folder)
        write_files({p: cbcl[p] for p in list(cbcl)[::10]}, root / "patches")
        scenes = inputs.images("bsds500", 4, colour=True)
        write_files({f"{i}.jpg": _photograph(s) for i, s in enumerate(scenes)}, root / "photos")
        yield from _library_calls(root)
        yield from _commands(root)


def _library_calls(root: Path) -> Iterator[Row]:
    patches, photos = edgewise.list_images(root / "patches"), edgewise.list_images(root / "photos")
    for work, paths, ours in [
        ("`read_image` of a 19 x 19 PGM", patches, edgewise.read_image),
        ("Reading a 12-megapixel JPEG for a descriptor", photos, _read_small),
    ]:
        mine = measure(partial(_each, ours, paths), len(paths), repeats=2)
        theirs = measure(partial(_each, _pillow, paths), len(paths), repeats=2)
        small = [resize(image, *mine.result[0].shape) for image in theirs.result]
        check = agree(np.mean(mine.result, axis=(1, 2)), np.mean(small, axis=(1, 2)), 1)
        yield Row(work, mine, "Pillow, whole", theirs, check=f"mean grey {check}")
    images = edgewise.list_images(root / "new")[::5]
    for transformer in edgewise.HoC(n_jobs=1), edgewise.HOG(n_jobs=1):
        name = type(transformer).__name__
        yield Row(
            f"`{name}().transform` of one file", measure(partial(transformer.transform, images[:1]))
        )
        one, two = (
            measure(partial(transformer.set_params(n_jobs=n).transform, images), len(images), 1)
            for n in (1, 2)
        )
        yield Row(f"`{name}().transform`, each of {len(images)} files", one, two_threads=two)


def _commands(root: Path) -> Iterator[Row]:
    def timed(line: str, repeats: int = 1) -> Timing:
        command = [sys.executable, "-m", "edgewise", "-q", *line.split()]
        call = partial(subprocess.run, command, cwd=root, check=True, stdout=subprocess.DEVNULL)
        return Timing(measure(call, repeats=repeats).seconds)

    paths, labels, _ = edgewise.list_classes(root / "train")
    edgewise.ImageClassifier().fit(paths[:4], labels[:4])  # Compiles the kernels.
    one = paths[0].relative_to(root)
    yield Row("`edgewise --help`", timed("--help", 3), target=0.3)
    yield Row(f"`edgewise train`, {len(paths)} images, 102 classes", timed("train train -o strong"))
    yield Row("`edgewise predict`, one image", timed(f"predict strong {one}", 3), target=1.5)
    yield Row("`edgewise predict`, four 12-megapixel JPEGs", timed("predict strong photos"))
    yield Row(
        "`edgewise train --preset fast`, 1,020 images", timed("train new -o fast --preset fast")
    )
    yield Row("`edgewise predict`, fast preset, 3,103 patches", timed("predict fast patches"))
    yield Row("`edgewise describe`, 1,020 images", timed("describe new -o new.npz"))


def _each(read, paths: list[Path]) -> list[np.ndarray]:
    return [read(path) for path in paths]


def _read_small(path: Path) -> np.ndarray:
    return edgewise.read_image(path, long_side=300)


def _pillow(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(image.convert("L"))


def _photograph(scene: np.ndarray) -> bytes:
    """Enlarged to 4,000 x 3,000, with enough grain to fill 3 MB as a camera's JPEG does."""
    grain = np.random.default_rng(0).integers(-6, 7, (3000, 4000, 1), np.int16)
    pixels = (resize(scene, 3000, 4000) + grain).clip(0, 255).astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=92)
    return file.getvalue()
