"""Read the class of each whole picture from a labelling tool's export."""

import logging
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from edgewise.errors import InputError
from edgewise.io.boxes.data_set import DataSet, Pictures
from edgewise.io.boxes.entries import Entry, read_text, report_lookalikes
from edgewise.io.class_folders import ByClass
from edgewise.io.listing import listed


def tagged_splits(source: Path, skip_missing: bool) -> tuple[ByClass, ByClass] | None:
    """The pictures to train on and those to measure on, or None for a folder without labels."""
    data = DataSet(source)
    if not any(entry.boxes for entry in data.entries) and (in_lists := _voc_classes(source)):
        data.use(in_lists)
    if not any(entry.tags for entry in data.entries):
        if any(entry.boxes for entry in data.entries):
            raise InputError(
                f"{source} holds boxes, and no class for each whole image. "
                "Train on it with train-detector --boxes."
            )
        if faults := [fault for entry in data.entries for fault in entry.faults]:
            raise InputError("\n".join(faults))
        if source.is_file():
            raise InputError(
                f"Found no classes in {source}. Expected CSV under a header such as path,label, "
                "or an export from Roboflow, CVAT, LabelMe or Label Studio."
            )
        data.report_unused([])
        return None
    parts = [data.pictures(part, skip_missing) for part in data.split(lambda entry: entry.tags)]
    faults = [fault for _, found in parts for fault in found]
    train, held_out = (_by_class(pictures, faults) for pictures, _ in parts)
    if faults:
        raise InputError("\n".join(faults))
    if not train:
        raise data.lacks_training()
    report_lookalikes(sorted(train))
    data.report_unused([path for pictures, _ in parts for path in pictures])
    return train, held_out


def _voc_classes(source: Path) -> list[Entry]:
    """VOC has a list for each class and split, such as cat_train.txt, with a 1 after its own."""
    entries: dict[tuple[str, str], Entry] = {}
    for file in sorted(source.glob("**/ImageSets/Main/[!.]*_*.txt")):
        label, _, subset = file.stem.rpartition("_")
        for name in re.findall(r'^"?(.+?)"?\s+1\s*$', read_text(file), re.MULTILINE):
            new = Entry(file, str(file), name, subset=subset, format="Pascal VOC")
            entries.setdefault((subset, name), new).tags.append(label)
    return list(entries.values())


def _by_class(pictures: Pictures, faults: list[str]) -> ByClass:
    by_class: ByClass = defaultdict(list)
    unlabelled: list[Path] = []
    for path, entries in pictures.items():
        tags = sorted({unicodedata.normalize("NFC", tag) for each in entries for tag in each.tags})
        if len(tags) > 1:
            faults.append(
                f"{entries[0].where}: {path} has the classes {listed(tags)}, "
                "but a classifier learns one for each image."
            )
        (by_class[tags[0]] if tags else unlabelled).append(path)
    if unlabelled:
        logging.getLogger("edgewise").warning(
            "Left out %d image(s) without a class: %s.", len(unlabelled), listed(unlabelled, 5)
        )
    return dict(by_class)
