import numpy as np
import pytest
from PIL import Image

from edgewise.errors import InputError
from edgewise.evaluation.splits import held_out_folds, hold_out, per_class_split, two_class_split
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


@pytest.mark.parametrize("seed", range(20))
def test_folds_never_part_copies_or_empty_a_class(seed):
    rng = np.random.default_rng(seed)
    labels = np.repeat(range(4), rng.integers(2, 6, 4))
    digests = rng.integers(0, 12, len(labels))
    folds = held_out_folds(labels, digests, 5, rng)
    assert sum(folds).max() <= 1
    for fold in folds:
        assert not set(digests[fold]) & set(digests[~fold])
        assert set(labels[~fold]) == set(range(4))


def test_distinct_images_are_each_held_out_once_and_evenly():
    labels = np.repeat(range(3), [2, 10, 23])
    folds = held_out_folds(labels, np.arange(35), 5, np.random.default_rng(0))
    assert (sum(folds) == 1).all()
    assert np.ptp([np.bincount(labels[fold], minlength=3) for fold in folds], axis=0).max() == 1


def test_without_groups_folds_deal_each_shuffled_class_in_turn():
    labels = np.random.default_rng(0).integers(0, 7, 100)
    shuffled = np.random.default_rng(1).permutation(100)
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    for number, fold in enumerate(held_out_folds(labels, None, 3, np.random.default_rng(1))):
        assert set(np.flatnonzero(fold)) == set(by_class[number::3])


def test_uneven_groups_give_even_folds_and_a_class_of_one_group_only_trains():
    sizes = [8, 7, 5, 3, 3, 2, 2, *[1] * 10]
    groups = np.repeat(range(35), [*sizes, *sizes, 9])
    labels = np.repeat(range(3), [40, 40, 9])
    for fold in held_out_folds(labels, groups, 5, np.random.default_rng(0)):
        assert list(np.bincount(labels[fold], minlength=3)) == [8, 8, 0]


@pytest.mark.parametrize("seed", range(10))
def test_a_hold_out_takes_its_share_of_every_kind_of_object(seed):
    rng = np.random.default_rng(seed)
    counts, groups = rng.poisson([3, 0.5, 0.2, 0], (200, 4)), rng.integers(0, 120, 200)
    counts[0, 3] = 2
    held = hold_out(counts, groups, 0.2, rng)
    assert not set(groups[held]) & set(groups[~held])
    assert counts[held].sum(axis=0) / counts.sum(axis=0) == pytest.approx([0.2] * 3 + [0], abs=0.05)


def test_a_hold_out_is_empty_only_if_no_group_can_be_spared():
    rng = np.random.default_rng(0)
    assert list(hold_out(np.zeros(3), np.array([4, 4, 7]), 0.1, rng)) == [False, False, True]
    assert not hold_out(np.array([0, 0, 1]), np.array([4, 4, 7]), 0.4, rng).any()


@pytest.mark.parametrize("seed", range(10))
def test_splits_never_part_a_group_even_across_classes(seed):
    rng = np.random.default_rng(seed)
    labels, groups = rng.integers(0, 3, 90), rng.integers(0, 40, 90)
    for train, test in (
        per_class_split(labels, 8, 15, seed, 0, groups),
        two_class_split(labels == 0, 8, 16, seed, 0, groups),
    ):
        assert len(train) == 24 and set(labels[test]) == {0, 1, 2}
        assert not set(groups[train]) & set(groups[test])


def test_the_papers_splits_stay_as_published():
    labels = np.arange(40) % 2
    orders = [np.random.default_rng([3, 1, c]).permutation(np.arange(c, 40, 2)) for c in (0, 1)]
    for groups in (None, np.arange(40)[::-1]):
        train, test = per_class_split(labels, 5, 4, 3, 1, groups)
        assert list(train) == [*orders[0][:5], *orders[1][:5]]
        assert list(test) == [*orders[0][5:9], *orders[1][5:9]]
        train, _ = two_class_split(labels == 1, 2, 3, 3, 1, groups)
        assert list(train) == [*orders[1][:2], *orders[0][:3]]


def test_a_class_keeps_a_group_to_test_unless_it_has_only_one():
    labels, groups = np.repeat([0, 1], 6), np.repeat([0, 1, 2], [3, 3, 6])
    train, test = per_class_split(labels, 5, 5, 0, 0, groups)
    assert list(np.bincount(labels[train])) == [3, 5] and list(labels[test]) == [0, 0, 0]


def test_a_patch_of_another_size_is_named(tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(3)]
    for path, width in zip(paths, (9, 8, 8), strict=True):
        Image.new("L", (width, 6)).save(path)
    with pytest.raises(InputError, match=r"Most are 8x6, but:\n.*0\.png is 9x6"):
        stack_patches(paths[:1], paths[1:])


def test_a_large_group_is_tested_as_often_as_a_single_image():
    labels, groups = np.zeros(60), np.r_[[0] * 10, 1:51]
    tested = [0 in per_class_split(labels, 30, 60, 0, k, groups).test for k in range(200)]
    assert 0.3 < np.mean(tested) < 0.55
