"""What the linear-time solver costs in accuracy, and what training takes in memory.

python -m benchmarks.large_sets accuracy FOLDER PRESET TRAIN_PER_CLASS TEST_PER_CLASS
python -m benchmarks.large_sets memory PRESET IMAGES CLASSES
"""

import resource
from dataclasses import dataclass, replace

import click
import numpy as np
from sklearn.metrics import balanced_accuracy_score

from edgewise import OneVsRestSVM, list_classes
from edgewise.classification import dealing, large
from edgewise.classification.recipes import preset
from edgewise.classification.training import train
from edgewise.descriptors.describing import describe_all
from edgewise.evaluation.splits import per_class_split
from edgewise.runtime.threads import thread_count

main = click.Group(help=__doc__)


@main.command()
@click.argument("folder")
@click.argument("name", metavar="PRESET")
@click.argument("train_per_class", type=int)
@click.argument("test_per_class", type=int)
def accuracy(folder: str, name: str, train_per_class: int, test_per_class: int) -> None:
    """Both solvers on the same descriptors and the same split of a folder of classes."""
    paths, labels, classes = list_classes(folder)
    tested, trained = per_class_split(labels, test_per_class, train_per_class, seed=1, split=0)
    recipe = preset(name)
    if recipe.kinds:
        rows = len(trained) + 3 * dealing.VIEWED_IMAGES
        for batches in 1, 4:
            dealing.BATCH_ROWS = rows if batches == 1 else rows // batches + 50
            images, cores = [paths[i] for i in trained], thread_count(-1)
            model = train(recipe, images, labels[trained], classes, threads=cores)
            odds = np.vstack(list(model.log_odds([paths[i] for i in tested], cores)))
            score = balanced_accuracy_score(labels[tested], odds.argmax(axis=1))
            click.echo(f"{batches} batch(es): {score:.1%}, and {model.accuracy:.1%} printed")
        return
    X, new = (
        describe_all(recipe.descriptors, [paths[i] for i in chosen], thread_count(-1))
        for chosen in (trained, tested)
    )
    for solver, most in ("kernel matrix", len(X)), ("linear time", 0):
        svm = OneVsRestSVM(recipe.kernel, block_sizes=recipe.sizes, max_exact=most)
        score = balanced_accuracy_score(labels[tested], svm.fit(X, labels[trained]).predict(new))
        click.echo(f"{solver}: {score:.1%} ({len(X):,} to train, {len(new):,} to test)")


@dataclass(frozen=True)
class _Noise:
    """Takes a descriptor's place: as long, but free to compute."""

    size: int
    values: np.ndarray
    decode_side = 4
    colour = False

    def describe(self, image: np.ndarray) -> np.ndarray:
        return self.values[int(image[0, 0]) * 256 + int(image[0, 1]) :][: self.size]


@main.command()
@click.argument("name", metavar="PRESET")
@click.argument("images", type=int)
@click.argument("classes", type=int)
def memory(name: str, images: int, classes: int) -> None:
    """Peak memory on tiny images. Paper and fast use made-up descriptors. Linux only."""
    recipe, random = preset(name), np.random.default_rng(0)
    noise = tuple(_Noise(size, random.random(size + 2**16, np.float32)) for size in recipe.sizes)
    large.EPOCHS, large.FINAL_EPOCHS = 1, 0  # Further passes take time but no more memory.
    pictures = random.integers(0, 256, (images, 12, 12), np.uint8)
    train(replace(recipe, descriptors=noise), pictures, np.arange(images) % classes, range(classes))
    click.echo(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
