"""Each command's time and memory on one picture, on a usual set and on ten times that.

The pictures are cut from Caltech-101 and BSDS500, at 28 px, at 300 px and at 12 megapixels.
Linux only.
"""

import subprocess
import sys
from pathlib import Path

import click
import numpy as np
from PIL import Image

from benchmarks.inputs import Inputs

SIZES = {"28 px": ((28, 28), 400), "300 px": ((300, 225), 400), "12 MP": ((4000, 3000), 20)}
CLASSES = 10
OBJECTS = ("stop_sign", "soccer_ball", "watch")
# A child starts with its parent's peak memory, so a small process stands between.
_MEASURED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""
_API = """
import edgewise, sys
paths, labels, _ = edgewise.list_classes(sys.argv[1])
edgewise.ImageClassifier().fit(paths, labels).predict_proba(paths)
"""
# Each is given a set, or with one picture that picture. The models are the usual set's.
CLASSIFYING = {
    "`train`": "train {set} -o {set}.model --overwrite",
    "`predict`": "predict {usual}.model {pictures}",
    "`evaluate --plots`": "evaluate {usual}.model {set} --plots plots --overwrite",
    "`describe -d hoc+hog`": "describe -d hoc+hog {pictures} -o rows.npz --overwrite",
    "`show`, a picture's evidence": "show {usual}.model {one} -o shown.png --overwrite",
    "`ImageClassifier`, `fit` and `predict_proba`": "API {set}",
}
DETECTING = {
    "`train-detector`": "train-detector {set}/boxes.csv -o {set}.model --overwrite",
    "`detect`": "detect {usual}.model {pictures}",
    "`detect --draw`": "detect {usual}.model {pictures} --draw drawn --overwrite",
    "`detect -o`, pre-labels": "detect {usual}.model {pictures} -o boxes --format coco --overwrite",
    "`evaluate`, a detector": "evaluate {usual}.model {set} --boxes {set}/boxes.csv",
}


@click.command(help=__doc__)
@click.argument("archives", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(archives: Path, folder: Path) -> None:
    inputs = Inputs(archives)
    click.echo("| Work | Pictures | One | Usual set | Ten times |\n|---|---|--:|--:|--:|")
    for works, write in (CLASSIFYING, _write_classes), (DETECTING, _write_scenes):
        for name, (size, count) in SIZES.items():
            if works is DETECTING and name == "28 px":
                continue
            sets = [folder.absolute() / f"{write.__name__[7:]}-{size[0]}-{n}" for n in (1, 10)]
            for own, number in zip(sets, (count, 10 * count), strict=True):
                if not own.exists():
                    write(inputs, own, size, number)
            one = min(sets[0].rglob("*.jpg"))
            for work, line in works.items():
                cases = [{"one": one, "pictures": one}]
                cases += [{"set": own, "pictures": own} for own in sets]
                cells = [_measured(line, case | {"usual": sets[0]}, folder) for case in cases]
                click.echo(f"| {work} | {count} of {name} | {' | '.join(cells)} |")


def _measured(line: str, names: dict[str, Path], folder: Path) -> str:
    """Empty if the command does not take such input."""
    try:
        words = [word.format(**names) for word in line.split()]
    except KeyError:
        return ""
    words = ["-c", _API, *words[1:]] if words[0] == "API" else ["-m", "edgewise", "-q", *words]
    command = [sys.executable, "-c", _MEASURED, sys.executable, *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stderr)
    seconds, megabytes = map(float, done.stdout.split())
    return f"{seconds:.1f} s, {megabytes:,.0f} MB"


def _write_classes(inputs: Inputs, folder: Path, size: tuple[int, int], count: int) -> None:
    pictures = inputs.images("caltech101", count, colour=True)
    for number, picture in enumerate(pictures):
        _save(
            Image.fromarray(picture).resize(size),
            folder / f"{number * CLASSES // count}/{number}.jpg",
        )


def _write_scenes(inputs: Inputs, folder: Path, size: tuple[int, int], count: int) -> None:
    """Two objects on a photograph, each a fifth to a third as high as it."""
    random, rows = np.random.default_rng(0), ["path,x,y,width,height,label"]
    grounds = inputs.images("bsds500", colour=True)
    objects = {name: inputs.images("caltech101", prefix=name, colour=True) for name in OBJECTS}
    for number in range(count):
        scene = Image.fromarray(grounds[number % len(grounds)]).resize(size).convert("RGB")
        for half, name in enumerate(random.choice(OBJECTS, 2)):
            side = int(size[1] * random.uniform(0.2, 0.33))
            x, y = random.integers((size[0] // 2 - side, size[1] - side))
            x += half * size[0] // 2
            picture = objects[name][random.integers(len(objects[name]))]
            scene.paste(Image.fromarray(picture).resize((side, side)), (x, y))
            rows.append(f"{number}.jpg,{x},{y},{side},{side},{name}")
        _save(scene, folder / f"{number}.jpg")
    (folder / "boxes.csv").write_text("\n".join(rows))


def _save(picture: Image.Image, file: Path) -> None:
    """With a sensor's noise, without which an enlarged picture would decode too quickly."""
    noise = Image.effect_noise(picture.size, 40).convert(picture.mode)
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.blend(picture, noise, 0.06).save(file, quality=90)


if __name__ == "__main__":
    main()
