import numpy as np
import pytest
from PIL import Image

from edgewise.errors import InputError
from edgewise.evaluation.splits import per_class_split, two_class_split
from edgewise.reproduction.datasets.own_patches import stack_patches


@pytest.mark.parametrize("seed", range(10))
def test_splits_are_disjoint_and_take_what_each_class_has(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(6, 30, 5)
    labels = rng.permutation(np.repeat(range(5), sizes))
    train, test = per_class_split(labels, 5, 15, seed, 0)
    assert len(set(train) | set(test)) == len(train) + len(test)
    assert list(np.bincount(labels[train])) == [5] * 5
    assert list(np.bincount(labels[test])) == list(np.minimum(sizes - 5, 15))
    assert np.array_equal(train, per_class_split(labels, 5, 15, seed, 0).train)
    assert not np.array_equal(train, per_class_split(labels, 5, 15, seed, 1).train)


def test_two_classes_test_on_all_that_is_left():
    positive = np.arange(50) % 5 == 0
    train, test = two_class_split(positive, 4, 20, 0, 0)
    assert (positive[train].sum(), len(train)) == (4, 24)
    assert sorted([*train, *test]) == list(range(50))


def test_a_patch_of_another_size_is_named(tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(3)]
    for path, width in zip(paths, (9, 8, 8), strict=True):
        Image.new("L", (width, 6)).save(path)
    with pytest.raises(InputError, match=r"Most are 8x6, but:\n.*0\.png is 9x6"):
        stack_patches(paths[:1], paths[1:])
