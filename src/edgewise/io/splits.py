"""Tell from a name which split of a data set a folder, a file or a list is."""

import re

TRAIN, VAL, TEST, TRAINVAL = "train", "val", "test", "trainval"
HELD_OUT = (TEST, VAL)
"""The splits to measure on, in the order of preference."""

_SPELLINGS = {
    TRAIN: "train training trainset",
    VAL: "val valid validation validate valset dev eval",
    TEST: "test testing testset",
    TRAINVAL: "trainval",
}
_SPLITS = {word: split for split, words in _SPELLINGS.items() for word in words.split()}
_FILLERS = frozenset(
    "annotations boxes coco csv data images instances json labels list obj set split txt "  # noqa: SIM905
    "voc xml yolo".split()
)


def split_named(name: str, strictly: bool = False) -> str | None:
    """The split that a word of the name gives, as in `valid` or `instances_train2017.json`.

    `strictly`, the other words must say nothing of their own: `test_tubes` is then no split.
    """
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]", name)}
    if strictly and words - _SPLITS.keys() - _FILLERS:
        return None
    found = {_SPLITS[word] for word in words & _SPLITS.keys()}
    if found == {TRAIN, VAL}:
        return TRAINVAL
    if found == {TEST, VAL}:  # COCO's test-dev
        return TEST
    return found.pop() if len(found) == 1 else None
