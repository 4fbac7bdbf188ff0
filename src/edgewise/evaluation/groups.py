"""Find the groups of related images, which no split, fold or hold-out may part."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from edgewise.errors import InputError
from edgewise.evaluation.signatures import SIGNATURE_SIZE, digests_of, from_digests, signature

__all__ = [
    "SIGNATURE_SIZE",
    "SKETCH_SIZE",
    "digests_of",
    "find_groups",
    "from_digests",
    "group_summary",
    "merge_groups",
    "near_copies",
    "patch_groups",
    "signature",
    "sketches",
]

SKETCH_SIZE = SIGNATURE_SIZE
MIN_SUBFOLDERS = 5  # Fewer are more likely kinds or batches than objects.
PATCH_CORRELATION = 0.9
_ROBOFLOW_NAME = re.compile(r"(.+)\.rf\.[0-9A-Za-z]{16,}\.\w+")


def find_groups(
    signatures: ArrayLike, labels: ArrayLike | None = None, paths: Sequence[Any] | None = None
) -> np.ndarray:
    """Each image's group, numbered from 0. Neither groups nor numbers depend on the images' order.

    `paths` may hold anything: only strings and paths count. Subfolders count only with `labels`.
    """
    signatures = np.asarray(signatures, np.uint8).reshape(-1, SIGNATURE_SIZE)
    digests = digests_of(signatures)
    groups = np.unique(digests, return_inverse=True)[1]
    if paths is not None:
        files = [Path(p).absolute() if isinstance(p, str | os.PathLike) else None for p in paths]
        groups = merge_groups(groups, [_exported_from(file) for file in files])
        if labels is not None:
            groups = merge_groups(groups, _subfolders(files, np.asarray(labels)))
    return groups


def sketches(signatures: ArrayLike, groups: np.ndarray) -> np.ndarray:
    """What a model stores of its images, for `near_copies`: a row for each distinct one."""
    return np.unique(np.asarray(signatures, np.uint8), axis=0)


def near_copies(signatures: ArrayLike, stored: np.ndarray) -> np.ndarray:
    """A mask of the images that are copies, or near copies, of one with a `stored` sketch."""
    signatures = np.asarray(signatures, np.uint8).reshape(-1, SIGNATURE_SIZE)
    return np.isin(digests_of(signatures), digests_of(stored))


def merge_groups(found: np.ndarray, given: Any) -> np.ndarray:
    """Groups in which images that share a `found` group or a `given` value are together.

    `given` is None, or has a name or number for each image; None or NaN relates it to no other.
    """
    if given is None:
        return found
    names = np.asarray(given, object)
    if names.shape != found.shape:
        raise InputError(
            f"groups needs one value for each of the {len(found):,} images, "
            f"but has shape {names.shape}."
        )
    first: dict[Hashable, int] = {}
    partner = [
        group if name is None or (name != name) is True else first.setdefault(name, group)
        for name, group in zip(names, found, strict=True)
    ]
    return _components(found, np.array(partner, int), found.max(initial=-1) + 1)[found]


def group_summary(groups: np.ndarray) -> str:
    """A sentence that says how many groups there are."""
    sizes = np.unique(groups, return_counts=True)[1]
    if len(sizes) == len(groups):
        return f"Found no near copies: the {len(groups):,} images are {len(sizes):,} groups."
    return (
        f"The {len(groups):,} images form {len(sizes):,} group{'s' * (len(sizes) > 1)} of near "
        f"copies or related images (the largest has {sizes.max():,}). No group is split between "
        "training and validation."
    )


def patch_groups(patches: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Groups of aligned grey patches: positives that correlate, as they are or mirrored.

    Negatives join their exact copies only, since any two smooth ramps correlate.
    """
    flat = np.ascontiguousarray(patches).reshape(len(patches), -1)
    exact = np.unique(flat.view(f"V{flat[0].nbytes}")[:, 0], return_inverse=True)[1]
    centred = patches[positive] - patches[positive].mean((1, 2), np.float32, keepdims=True)
    unit = centred / (np.linalg.norm(centred, axis=(1, 2), keepdims=True) + 1e-6)
    plain, mirrored = unit.reshape(len(unit), -1), unit[:, :, ::-1].reshape(len(unit), -1)
    groups, numbers = np.arange(exact.max() + 1), exact[positive]
    for start in range(0, len(plain), 256):
        rows, later = slice(start, start + 256), plain[start:].T
        alike = np.maximum(plain[rows] @ later, mirrored[rows] @ later) > PATCH_CORRELATION
        first, second = groups[numbers[start + np.argwhere(alike).T]]
        groups = _components(first, second, groups.max() + 1)[groups]
    return groups[exact]


def _components(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """The connected components of `count` nodes, numbered in order of their lowest node."""
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(int)


def _exported_from(file: Path | None) -> str | None:
    """Roboflow names each copy of NAME.jpg NAME_jpg.rf.HASH.jpg."""
    match = file and _ROBOFLOW_NAME.fullmatch(file.name)
    return str(file.with_name(match[1])) if file and match else None


def _subfolders(files: list[Path | None], labels: np.ndarray) -> list[Path | None]:
    """Each image's subfolder of its class, in the classes that have enough of them."""
    members = defaultdict(dict)
    for number, (file, label) in enumerate(zip(files, labels.tolist(), strict=True)):
        if file:
            members[label][number] = file.parent
    found: list[Path | None] = [None] * len(files)
    for folders in members.values():
        root = Path(os.path.commonpath(set(folders.values())))
        if len(set(folders.values()) - {root}) >= MIN_SUBFOLDERS:
            for number, folder in folders.items():
                found[number] = None if folder == root else folder
    return found
