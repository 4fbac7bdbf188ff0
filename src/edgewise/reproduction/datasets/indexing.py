"""Look through a folder once: which images can be read, their intensity scale, and their groups."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from edgewise.errors import InputError, UnreadableImages
from edgewise.io.folders import list_images, read_class_splits
from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.datasets.index import ImageIndex


def list_folder(folder: str | Path, has_classes: bool, skip_missing: bool) -> ImageIndex:
    """The images by their names alone."""
    if not has_classes:
        paths = list_images(folder)
        return ImageIndex(paths, np.zeros(len(paths), int), [Path(folder).name], "")
    train, test = read_class_splits(folder, skip_missing)
    if test is None:
        return ImageIndex(*train, "")
    labels = np.concatenate([train.labels, test.labels])
    return ImageIndex(train.paths + test.paths, labels, train.classes, "", None, len(train.paths))


def build_index(
    folder: str,
    has_classes: bool,
    dataset: str | None,
    skip_unreadable: bool,
    cache: Path,
    threads: int = 1,
) -> ImageIndex:
    """`dataset` names the public data set that the folder holds, if any."""
    index = list_folder(folder, has_classes, skip_unreadable)
    index = index._replace(digest=_digest(index.paths))
    if dataset and index.digest == DATASETS[dataset].content_digest:
        return index
    try:
        return _checked(index, has_classes and not dataset, skip_unreadable, cache, threads)
    except UnreadableImages as error:
        advice = "Mend or remove these files, or set skip_unreadable: true."
        raise InputError(f"{error}\n{advice}") from None


def _digest(paths: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with suppress(OSError):  # Named later, with all the other unreadable files.
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _checked(index: ImageIndex, grouped: bool, skip: bool, cache: Path, threads: int) -> ImageIndex:
    # Imported here, since a verified public data set needs none of these.
    from edgewise.descriptors.describing import describe
    from edgewise.evaluation import groups
    from edgewise.io.intensity import learn_scale

    scale = learn_scale(index.paths[: index.fixed_train], threads)
    signer = _Signer(groups.signature, groups.SIGNATURE_SIZE)
    options: dict[str, Any] = {"scale": scale, "skip": skip, "cache": cache, "dtype": np.uint8}
    batches = list(describe([signer], index.paths, threads, **options))
    kept = np.concatenate([batch.numbers for batch in batches])
    index = index._replace(
        paths=index.paths_of(kept),
        labels=index.labels[kept],
        fixed_train=index.fixed_train and int(np.searchsorted(kept, index.fixed_train)),
        scale=scale,
    )
    if not grouped:
        return index
    signatures = np.concatenate([batch.rows for batch in batches])
    found = groups.find_groups(signatures, index.labels, index.paths, threads)
    if index.fixed_train is None:
        logging.getLogger("edgewise").info(groups.group_summary(found))
    return index._replace(groups=found)


class _Signer:
    """Signatures as a descriptor, so that they come through the per-image cache."""

    colour = True
    decode_side = 300

    def __init__(self, signature: Any, size: int) -> None:
        self.describe, self.size = signature, size

    def to_state(self) -> dict[str, Any]:
        return {}
