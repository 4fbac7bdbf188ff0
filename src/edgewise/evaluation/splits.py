"""Every split, fold and hold-out. None of them puts a group of related images on both sides.

`groups` holds a value for each image, as `groups.find_groups` gives; None makes each its own group.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def per_class_split(
    labels: np.ndarray,
    train_per_class: int,
    test_per_class: int,
    seed: int,
    split: int,
    groups: np.ndarray | None = None,
) -> Split:
    """Train on a fixed number from each class, and test on up to `test_per_class` of the rest.

    Split k depends on the seed and k alone. With `groups`, a class trains on fewer images if it
    would otherwise have no group left to test, and a class that is one group is not tested.
    """
    orders = _shuffled_classes(labels, groups, seed, split)
    train, free = _training_images(orders, [train_per_class] * len(orders), groups)
    tests = [order[free[order]][:test_per_class] for order in orders]
    return Split(np.concatenate(train), np.concatenate(tests))


def two_class_split(
    positive: np.ndarray,
    train_positives: int,
    train_negatives: int,
    seed: int,
    split: int,
    groups: np.ndarray | None = None,
) -> Split:
    """Train on so many positives and negatives, and test on all that share no group with them."""
    negatives, positives = _shuffled_classes(positive, groups, seed, split)
    sizes = [train_positives, train_negatives]
    train, free = _training_images([positives, negatives], sizes, groups)
    return Split(np.concatenate(train), np.flatnonzero(free))


def held_out_folds(
    labels: np.ndarray, groups: np.ndarray | None, count: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Disjoint masks of whole groups, as even in every class as the groups allow.

    `labels` holds each image's class, or is an (images, classes) table of its objects' counts.
    A group is in no fold if holding it out would leave a class with nothing to train on, so a class
    that is one group is never held out, and a fold may be empty.
    """
    group, contents = _group_contents(labels, groups)
    fold = _deal(contents, np.bincount(group), np.ones(count), random)
    return [_sparable(fold == number, contents)[group] for number in range(count)]


def hold_out(
    labels: np.ndarray, groups: np.ndarray | None, share: float, random: np.random.Generator
) -> np.ndarray:
    """A mask of whole groups with about `share` of every class; `labels` as in `held_out_folds`.

    Every class keeps something to train on. The mask is empty only if no group can be spared.
    """
    group, contents = _group_contents(labels, groups)
    sizes = np.bincount(group)
    held = _sparable(_deal(contents, sizes, np.array([1 - share, share]), random) == 1, contents)
    if not held.any():
        only_source = (contents > 0) @ ((contents > 0).sum(axis=0) == 1)
        shuffled = random.permutation(np.flatnonzero(~only_source))
        held[shuffled[np.argsort(sizes[shuffled], kind="stable")[:1]]] = True
    return held[group]


def _shuffled_classes(
    labels: np.ndarray, groups: np.ndarray | None, seed: int, split: int
) -> list[np.ndarray]:
    """Each class's images, a group at a time. Large groups are no likelier to come first."""
    group, orders = _numbered(groups, len(labels)), []
    for number, label in enumerate(np.unique(labels)):
        members = np.flatnonzero(labels == label)
        _, first, inverse = np.unique(group[members], return_index=True, return_inverse=True)
        # A generator for each class, so that a new image disturbs its own class only.
        shuffled = np.random.default_rng([seed, split, number]).permutation(np.argsort(first))
        orders.append(members[np.argsort(np.argsort(shuffled)[inverse], kind="stable")])
    return orders


def _training_images(
    orders: list[np.ndarray], sizes: list[int], groups: np.ndarray | None
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each class's first images, a group at a time, and a mask of those related to none of them."""
    group = _numbered(groups, sum(map(len, orders)))
    trained, reserved = np.zeros((2, len(group)), bool)
    chosen = []
    for order, size in zip(orders, sizes, strict=True):
        # A group that spans classes stays on the side where an earlier class put it.
        order = order[np.lexsort([~trained[group[order]], reserved[group[order]]])]
        last = group[order[-1]]
        if groups is not None and not trained[last]:
            reserved[last] = True
        allowed = order[~reserved[group[order]]]
        chosen.append((allowed if len(allowed) else order)[:size])
        trained[group[chosen[-1]]], reserved[group[chosen[-1]]] = True, False
    return chosen, ~trained[group]


def _numbered(groups: np.ndarray | None, count: int) -> np.ndarray:
    return np.arange(count) if groups is None else np.unique(groups, return_inverse=True)[1]


def _group_contents(labels: np.ndarray, groups: np.ndarray | None) -> tuple[np.ndarray, csr_array]:
    """Each image's group number, and the (groups, classes) share of each class in each group."""
    from scipy.sparse import csr_array  # Slow to import, for jobs that only make a split.

    labels = np.asarray(labels)
    group = _numbered(groups, len(labels))
    if labels.ndim == 1:
        images, classes = np.arange(len(labels)), _numbered(labels, len(labels))
        counts = np.ones(len(labels))
    else:
        table = np.column_stack([labels, ~labels.any(axis=1)])  # Empty images are a class too.
        images, classes = np.nonzero(table)
        counts = table[images, classes]
    shares = counts / np.bincount(classes, counts)[classes]
    return group, csr_array((shares, (group[images], classes)))


def _deal(
    contents: csr_array, sizes: np.ndarray, shares: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Each group's part: largest group first, to the part that most lacks the group's classes.

    This greedily minimises the chi-squared distance of the parts' contents from `shares`.
    """
    shuffled = random.permutation(len(sizes))
    main_class = contents.argmax(axis=1)
    filled, images = np.zeros((len(shares), contents.shape[1])), np.zeros(len(shares))
    part = np.empty(len(sizes), int)
    for group in shuffled[np.lexsort([main_class[shuffled], -sizes[shuffled]])]:
        row = slice(*contents.indptr[group : group + 2])
        classes, added = contents.indices[row], contents.data[row]
        cost = (2 * filled[:, classes] + added) @ added / shares
        tied = cost <= cost.min() * (1 + 1e-9)
        part[group] = best = np.where(tied, images / shares, np.inf).argmin()
        filled[best, classes] += added
        images[best] += sizes[group]
    return part


def _sparable(held: np.ndarray, contents: csr_array) -> np.ndarray:
    """The `held` groups, less those with a class that no other group has."""
    untrained = ~held @ contents == 0
    return held & (contents @ untrained == 0)
