import numpy as np
import pytest

from edgewise.reproduction.experiments.categorization import evaluate_split
from edgewise.reproduction.experiments.long_rows import inner_products_of_files


def test_accuracy_is_the_mean_over_classes_however_many_images_each_has():
    labels = np.repeat([0, 1, 2], [20, 20, 5])
    rows = np.eye(3, dtype=np.float32)[labels] + np.random.default_rng(0).normal(0, 0.7, (45, 3))
    settings = {"name": "toy", "train_sizes": [3], "test_per_class": 15, "costs": [1], "seed": 0}
    (row,) = evaluate_split({"linear": [rows @ rows.T]}, labels, list("abc"), 0, **settings)
    true, predicted = np.array(row["true"]), np.array(row["predicted"])
    assert list(np.bincount(true)) == [15, 15, 2]
    expected = np.mean([np.mean(predicted[true == label] == label) for label in range(3)])
    assert row["accuracy"] == pytest.approx(100 * expected)
    assert expected != pytest.approx(np.mean(true == predicted))


def test_long_rows_give_the_plain_product(tmp_path):
    rows = np.random.default_rng(0).normal(0, 0.01, (7, 20_000)).astype(np.float16)
    files = [tmp_path / f"{number}.npy" for number in range(3)]
    for file, shard in zip(files, np.split(rows, [3, 3]), strict=True):
        np.save(file, shard)
    exact = rows.astype(float)
    assert inner_products_of_files(files) == pytest.approx(exact @ exact.T, abs=1e-5)
