"""Find the groups of related images, which no split, fold or hold-out may part."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edgewise.errors import InputError
from edgewise.evaluation.clusters import components, copy_groups
from edgewise.evaluation.file_groups import object_folders, original_names
from edgewise.evaluation.signatures import SIGNATURE_SIZE, as_signatures, digests_of, signature
from edgewise.evaluation.sketches import SKETCH_SIZE, from_digests, near_copies, sketches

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

PATCH_CORRELATION = 0.9


def find_groups(
    signatures: ArrayLike,
    labels: ArrayLike | None = None,
    paths: Sequence[Any] | None = None,
    threads: int = 1,
) -> np.ndarray:
    """Each image's group, numbered from 0. Neither groups nor numbers depend on the images' order.

    `labels` keep a group from swallowing a class; copies join whatever their labels.
    `paths` may hold anything: only strings and paths count. Subfolders count only with `labels`.
    """
    signatures = as_signatures(signatures)
    if not len(signatures):
        return np.zeros(0, int)
    _, distinct, copy_of = np.unique(digests_of(signatures), return_index=True, return_inverse=True)
    classes = (
        np.zeros_like(copy_of) if labels is None else np.unique(labels, return_inverse=True)[1]
    )
    lowest_class = classes[distinct]
    np.minimum.at(lowest_class, copy_of, classes)
    groups = copy_groups(signatures, distinct, lowest_class, threads)[copy_of]
    if paths is not None:
        groups = merge_groups(groups, original_names(paths))
        if labels is not None:
            groups = merge_groups(groups, object_folders(paths, classes.tolist()))
    return groups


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
    return components(found, np.array(partner, int), found.max(initial=-1) + 1)[found]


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
        groups = components(first, second, groups.max() + 1)[groups]
    return groups[exact]
