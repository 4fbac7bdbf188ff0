"""Frozen networks alone, with logistic regression, on sets that each have a fixed split.

python -m benchmarks.network_accuracy FOLDER_OF_SETS NETWORK.onnx...
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from edgewise.descriptors.describing import describe_all
from edgewise.descriptors.network import NetworkDescriptor
from edgewise.io.folders import read_class_splits
from edgewise.runtime.threads import thread_count


def accuracy(network: NetworkDescriptor, folder: Path) -> float:
    train, test = read_class_splits(folder)
    seen, new = (describe_all([network], part.paths, thread_count(-1)) for part in (train, test))
    steps = StandardScaler(with_std=False), Normalizer(), LogisticRegression(C=100, max_iter=500)
    predicted = make_pipeline(*steps).fit(seen, train.labels).predict(new)
    return 100 * balanced_accuracy_score(test.labels, predicted)


@click.command(help=__doc__)
@click.argument("root", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(root: Path, files: tuple[Path, ...]) -> None:
    folders = sorted(path.parent for path in root.glob("*/train"))
    table = pd.DataFrame(index=[folder.name for folder in folders])
    for file in files:
        network = NetworkDescriptor.load(file)
        table[file.stem] = [accuracy(network, folder) for folder in folders]
    table.loc["mean"] = np.mean(table, axis=0)
    click.echo(table.to_markdown(floatfmt=".1f"))


if __name__ == "__main__":
    main()
