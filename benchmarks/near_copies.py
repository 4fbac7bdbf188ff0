"""How well near copies are found, how that scales, and how often the accuracy interval is right.

python -m benchmarks.near_copies recall FOLDER...
python -m benchmarks.near_copies chance FOLDER...
python -m benchmarks.near_copies scale IMAGES
python -m benchmarks.near_copies coverage
"""

import time
import tracemalloc
from pathlib import Path

import click
import numpy as np
from PIL import Image

from edgewise import ImageClassifier, read_image
from edgewise.evaluation.cross_validation import held_out_decisions
from edgewise.evaluation.groups import find_groups, near_copies, signature, sketches
from edgewise.evaluation.metrics import accuracy_interval
from edgewise.io.images import is_image
from tests.copies import KINDS, copy_of, mixed, scenery

main = click.Group(help=__doc__)


@main.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--images", default=100, help="How many to draw from each folder.")
def recall(folders: list[Path], images: int) -> None:
    """For each folder, the percentage of copies of each kind that join their original."""
    names = [kind.__name__ for kind in KINDS]
    _row("Set", "Groups", *names, "Named", "Wrongly named")
    _row(*["---"] * (len(KINDS) + 4))
    for folder in folders:
        rng = np.random.default_rng(1)
        pictures, labels = _drawn(folder, images, 240, rng)
        plain = np.stack([signature(picture) for picture in pictures])
        groups, half = find_groups(plain, labels), len(plain) // 2
        stored, joined, named = sketches(plain[:half], groups[:half]), [], []
        for kind in KINDS:
            copies = np.stack([signature(copy_of(picture, kind, rng)) for picture in pictures])
            first, second = find_groups(np.vstack([plain, copies]), labels * 2).reshape(2, -1)
            joined.append(np.mean(first == second))
            named.append(near_copies(copies[:half], stored).mean())
        others = near_copies(plain[half:], stored) & ~np.isin(groups[half:], groups[:half])
        shares = [f"{100 * share:.0f}" for share in (*joined, np.mean(named), others.mean())]
        _row(folder.name, f"{groups.max() + 1} of {len(groups)}", *shares)


@main.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
def chance(folders: list[Path]) -> None:
    """What training reports for 40 images in two random classes, each with one copy."""
    _row("Set", *[kind.__name__ for kind in KINDS], "Intervals that hold 50")
    _row(*["---"] * (len(KINDS) + 2))
    for folder in folders:
        rng, accuracies, covered = np.random.default_rng(1), [], 0
        pictures, _ = _drawn(folder, 40, 96, rng)
        for kind in KINDS:
            copies = [copy_of(picture, kind, rng) for picture in pictures]
            labels = np.tile(rng.permutation(len(pictures)) % 2, 2)
            model = ImageClassifier(n_jobs=1).fit(pictures + copies, labels)
            accuracies.append(f"{100 * model.validation_accuracy_:.0f}")
            covered += model.validation_interval_[0] <= 0.5 <= model.validation_interval_[1]
        _row(folder.name, *accuracies, f"{covered} of {len(KINDS)}")


@main.command()
@click.argument("images", type=int)
def scale(images: int) -> None:
    """CPU time and peak memory on made-up images, a tenth of them mixed copies."""
    rng, copies = np.random.default_rng(0), images // 10
    pictures = (scenery(1, (48, 48), seed)[0] for seed in range(images - copies))
    rows = np.stack([signature(picture) for picture in pictures])
    sources = (scenery(1, (48, 48), seed)[0] for seed in range(copies))
    rows = np.vstack([rows, [signature(copy_of(picture, mixed, rng)) for picture in sources]])
    start = time.process_time()
    groups = find_groups(rows)
    seconds = time.process_time() - start
    tracemalloc.start()  # It slows allocation, so it gets a run of its own.
    find_groups(rows)
    click.echo(
        f"{1000 * seconds / images:.2f} CPU ms an image, "
        f"{tracemalloc.get_traced_memory()[1] / images / 1000:.1f} kB an image, "
        f"{np.mean(groups[:copies] == groups[-copies:]):.0%} of copies found, "
        f"{images - copies - len(set(groups[:-copies]))} wrong merges"
    )


@main.command()
@click.option("--runs", default=400)
def coverage(runs: int) -> None:
    """How often the interval holds chance, for a cross-validated SVM on random labels."""
    _row("Groups in each class", "Images in a group", "Features", "Plain", "Widened")
    _row(*["---"] * 5)
    rng = np.random.default_rng(0)
    for sizes, most, features in [
        ([5, 5], 1, 200), ([20, 20], 1, 200), ([50, 50], 1, 20), ([20, 20], 4, 200),
        ([8, 40], 1, 200), ([5] * 6, 1, 200),
    ]:  # fmt: skip
        covered = np.zeros(2)
        for run in range(runs):
            groups = np.arange(sum(sizes)).repeat(rng.integers(1, most + 1, sum(sizes)))
            labels = np.arange(len(sizes)).repeat(sizes)[groups]
            rows = rng.normal(size=(sum(sizes), features))[groups] / features**0.5
            scores = held_out_decisions(rows @ rows.T, labels, 10, 5, run, 1, True, groups)
            for widened in False, True:
                low, high = accuracy_interval(labels, scores.argmax(axis=1), groups, widened)
                covered[int(widened)] += low <= 1 / len(sizes) <= high
        shares = [f"{share:.1%}" for share in covered / runs]
        _row(", ".join(map(str, sizes)), f"up to {most}", features, *shares)


def _drawn(folder: Path, count: int, side: int, rng: np.random.Generator) -> tuple[list, list]:
    """Some of a folder's images, reduced since making copies is slow, and their folders' names."""
    paths = rng.permutation(sorted(filter(is_image, folder.rglob("*.*"))))[:count]
    images = [Image.fromarray(read_image(path, colour=True)) for path in paths]
    for image in images:
        image.thumbnail((side, side))
    return [np.asarray(image) for image in images], [path.parent.name for path in paths]


def _row(*cells: object) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
