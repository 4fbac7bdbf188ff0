import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats
from scipy.ndimage import zoom

from edgewise.descriptors.describing import describe_all
from edgewise.errors import InputError
from edgewise.hog import HOGDescriptor
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.datasets.indexing import build_index
from edgewise.reproduction.datasets.own_patches import stack_patches
from edgewise.reproduction.experiments.categorization import evaluate_descriptors, stored_block
from edgewise.reproduction.experiments.comparison import compare
from edgewise.reproduction.experiments.pairwise import write_matrices
from edgewise.reproduction.experiments.protocol import Protocol
from edgewise.svm.gram import KERNELS, normalise, pairwise


def evaluate(rows, protocol, folder, splits=1):
    np.save(folder / "rows.npy", rows)
    write_matrices([folder / "rows.npy"], folder / "matrices", False)
    blocks = [stored_block(folder / "matrices")]
    return list(evaluate_descriptors("toy", blocks, protocol, range(splits), [10]))


def write(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def blobs(seed):
    return zoom(np.random.default_rng(seed).uniform(0, 255, (8, 8)), 8, order=1).astype(np.uint8)


def indexed(folder, skip=False, cache=None):
    file = folder.parent / "index.json"
    build_index(str(folder), True, None, skip, cache or folder.parent / "cache").save(file)
    return ImageIndex.load(file)


def test_accuracy_is_the_mean_over_classes_however_many_images_each_has(tmp_path):
    labels = np.repeat([0, 1, 2], [20, 20, 5])
    rows = np.eye(3)[labels] + np.random.default_rng(0).normal(0, 0.7, (45, 3))
    protocol = Protocol(ImageIndex([], labels, list("abc"), ""), [3], 15, 0)
    (row,) = evaluate(rows, protocol, tmp_path)  # Signed values get the linear kernel alone.
    true, predicted = np.array(row["true"]), np.array(row["predicted"])
    assert list(np.bincount(true)) == [15, 15, 2]
    expected = np.mean([np.mean(predicted[true == label] == label) for label in range(3)])
    assert row["accuracy"] == pytest.approx(100 * expected)
    assert expected != pytest.approx(np.mean(true == predicted))
    assert protocol.notes(range(1)) == ["Classes tested on fewer than 5 images: 'c' (2)."]


@pytest.mark.parametrize("kernel", KERNELS)
def test_long_rows_in_shards_give_the_plain_matrix(tmp_path, kernel):
    rows = np.random.default_rng(0).uniform(0, 1, (7, 20_000)).astype(np.float16)
    files = [tmp_path / f"{number}.npy" for number in range(3)]
    for file, shard in zip(files, np.split(rows, [3, 3]), strict=True):
        np.save(file, shard)
    write_matrices(files, tmp_path / "out", False)
    plain = pairwise(normalise(rows, kernel), None, kernel)
    assert np.load(tmp_path / "out" / f"{kernel}.npy") == pytest.approx(plain, abs=1e-5)


def test_copies_do_not_make_random_labels_look_learnt(tmp_path):
    for number in range(120):
        for name in ("a.png", "b.png", "c.jpg"):
            write(tmp_path / f"photos/{number % 2}/{number}{name}", blobs(number))
    index = indexed(tmp_path / "photos")
    source = np.array([int(path.stem[:-1]) for path in index.paths])
    for _, _, train, test in Protocol(index, [108], 72, 0).trials(range(4)):
        assert not set(source[train]) & set(source[test])
    rows = describe_all([HOGDescriptor()], index.paths)
    means = [
        np.mean([row["accuracy"] for row in evaluate(rows, Protocol(i, [108], 72, 0), tmp_path, 4)])
        for i in (index, index._replace(groups=None))
    ]
    assert means[0] < 65 and means[1] > 85


def test_a_fixed_split_names_its_copies_and_keeps_its_sides_when_a_file_is_skipped(tmp_path):
    for number in range(12):
        side = "train" if number < 8 else "test"
        write(tmp_path / f"photos/{side}/{number % 2}/{number}.png", blobs(number % 10))
    (tmp_path / "photos/train/0/0.png").write_bytes(b"")
    with pytest.raises(InputError, match=r"(?s)0\.png.*skip_unreadable"):
        indexed(tmp_path / "photos")
    protocol = Protocol(indexed(tmp_path / "photos", skip=True), [30], 1, 0)
    ((_, _, train, test),) = protocol.trials(range(10))
    sides = [[path.parts[-3] for path in protocol.index.paths_of(n)] for n in (train, test)]
    assert sides == [["train"] * 7, ["test"] * 4]
    assert "flatter the accuracy: 1," in protocol.notes(range(1))[-1]


def test_an_unwritable_cache_blames_no_image(tmp_path):
    for number in range(4):
        write(tmp_path / f"photos/{number % 2}/{number}.png", blobs(number))
    (tmp_path / "file").touch()
    assert len(indexed(tmp_path / "photos", True, tmp_path / "file" / "cache").paths) == 4


def test_deep_images_share_one_scale_and_copies_of_a_patch_one_side(tmp_path):
    for number in range(24):
        pixels = blobs(number // 4).astype(np.uint16) + 51200 + 600 * (number % 2)
        pixels[0, 0] = 65535
        write(tmp_path / f"photos/{number % 2}/{number}.png", pixels)
    index = indexed(tmp_path / "photos")
    assert 51100 < index.scale.black < index.scale.white < 52200
    patches = stack_patches(index.paths[12:], index.paths[:12])
    means = patches.pixels.mean(axis=(1, 2))
    assert means[:12].min() > means[12:].max() + 100
    train, test = patches.split(0, 0, 5, 5)
    assert not {p.tobytes() for p in patches.pixels[train]} & {
        p.tobytes() for p in patches.pixels[test]
    }


def test_differences_over_splits_are_the_corrected_paired_t_test():
    accuracies = np.random.default_rng(0).normal([[60], [63]], 2, (2, 6))
    rows = pd.DataFrame(
        {"descriptor": name, "kernel": kernel, "train_per_class": size, "accuracy": value + bias}
        for name, values in zip("ab", accuracies, strict=True)
        for kernel, size, bias in [("linear", 5, 30), ("rbf-chi2", 1, -9), ("rbf-chi2", 5, 0)]
        for value in values
    ).assign(test_to_train=0.5)
    means, differences = compare({"x": rows, "y": rows}, {"x": None, "y": None})
    assert list(means["mean"]) == pytest.approx(accuracies.mean(axis=1))
    gains = accuracies[1] - accuracies[0]
    error = np.sqrt((1 / 6 + 0.5) * gains.var(ddof=1))
    both, one = differences.set_index("dataset").loc[["all", "x"], ["low", "high"]].to_numpy()
    assert one == pytest.approx(stats.t.interval(0.95, 5, gains.mean(), error))
    assert both == pytest.approx(stats.t.interval(0.95, 10, gains.mean(), error / np.sqrt(2)))


def test_the_difference_on_one_split_is_the_paired_t_test_over_its_groups():
    true = np.arange(40) % 2
    right = np.random.default_rng(0).random((2, 40)) < [[0.6], [0.9]]

    def interval(copies, groups):
        row = {"kernel": "linear", "train_per_class": 5, "accuracy": 0}
        row |= {"true": true.repeat(copies), "test": np.arange(40 * copies)}
        rows = pd.DataFrame(
            row | {"descriptor": name, "predicted": (true ^ ~each).repeat(copies)}
            for name, each in zip("ab", right, strict=True)
        )
        return compare({"x": rows}, {"x": groups})[1].loc[0, ["low", "high"]].tolist()

    expected = stats.ttest_rel(100.0 * right[1], 100.0 * right[0]).confidence_interval()
    assert interval(1, None) == pytest.approx(expected)
    assert interval(3, np.arange(40).repeat(3)) == pytest.approx(expected)
