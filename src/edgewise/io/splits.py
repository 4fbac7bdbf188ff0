"""Tell from a name which split of a data set a folder, a file or a list is."""

import re
from collections.abc import Collection

TRAIN, VAL, TEST, TRAINVAL = "train", "val", "test", "trainval"
_SPELLINGS = {
    TRAIN: "train training",
    VAL: "val valid validation validate dev eval",
    TEST: "test testing",
    TRAINVAL: "trainval",
}
_SPLITS = {word: split for split, words in _SPELLINGS.items() for word in words.split()}


def split_named(name: str) -> str | None:
    """The split that a word of the name gives, as in `valid` or `instances_train2017.json`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+", name)
    found = {_SPLITS[word] for word in map(str.lower, words) if word in _SPLITS}
    if TEST in found and TRAIN not in found:  # COCO's test-dev
        return TEST
    if found == {TRAIN, VAL}:
        return TRAINVAL
    return found.pop() if len(found) == 1 else None


def choose_splits(present: Collection[str | None]) -> tuple[str | None, str | None]:
    """Of the splits that a data set has, the one to train on and the one to measure on."""
    train = next((split for split in (TRAIN, TRAINVAL) if split in present), None)
    return train, next((split for split in (TEST, VAL) if split in present), None)
