"""Tell a class's segmentation masks from its pictures, which they often lie among."""

import logging
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgewise.errors import InputError
from edgewise.io.images import read_image

_MASK_WORD = re.compile(
    r"[\W_]*(?<![a-z])(masks?|gt|ground.?truth|seg|segmentations?|labels?|annotations?)(?![a-z])",
    re.IGNORECASE,
)
_SAMPLES = 4
_MARGIN = 32  # grey levels: room for JPEG's ringing


class _Batch(NamedTuple):
    folder: Path
    suffix: str
    named: bool
    """Whether the path has a word such as "mask"."""


def without_masks(paths: list[Path], folder: Path) -> list[Path]:
    """The pictures of the class in `folder`, but for batches of black-and-white masks.

    A batch is left out if it is named as masks are, or after other pictures. Drawings are thus
    safe, and a class with one batch is not even opened.
    """
    batches: dict[_Batch, list[Path]] = defaultdict(list)
    is_named = cache(lambda parent: bool(_MASK_WORD.search(str(parent.relative_to(folder)))))
    for path in paths:
        named = is_named(path.parent) or bool(_MASK_WORD.search(path.stem))
        batches[_Batch(path.parent, path.suffix.lower(), named)].append(path)
    if len(batches) < 2:
        return paths
    binary = {key: batch for key, batch in batches.items() if _is_black_and_white(batch, key.named)}
    stems = {path.stem for key in batches if key not in binary for path in batches[key]}
    has_unnamed = not all(key.named for key in batches)
    masks: list[Path] = []
    for (parent, _, named), batch in binary.items():
        paired = sum(_MASK_WORD.sub("", path.stem) in stems for path in batch)
        if (named and (stems or has_unnamed)) or 2 * paired > len(batch):
            masks += batch
        elif stems and parent != folder and len(batch) > 1:
            logging.getLogger("edgewise").warning(
                "%s holds black-and-white pictures, unlike the rest of its class. "
                "If they are masks, move them out.",
                parent,
            )
    if masks:
        logging.getLogger("edgewise").warning(
            "Left out %d black-and-white mask(s) in %s, such as %s.", len(masks), folder, masks[0]
        )
    return sorted(set(paths) - set(masks), key=lambda path: path.parts) if masks else paths


def _is_black_and_white(batch: list[Path], named: bool) -> bool:
    most_grey = 0.1 if named else 0.02  # Resizing softens a mask's edge.
    for path in batch[:: -(-len(batch) // _SAMPLES)]:
        try:
            grey = read_image(path, long_side=256)
        except InputError:  # It is named later, with all others that cannot be read.
            return False
        counts = np.bincount(grey.ravel(), minlength=256)
        two_levels = counts[0] > 0 and np.count_nonzero(counts) <= 2
        # A dark photograph has no middle greys either, but hardly any pure black or white.
        pure, middle = counts[:3].sum() + counts[-3:].sum(), counts[_MARGIN:-_MARGIN].sum()
        if not (two_levels or (pure > 0.6 * grey.size and middle < most_grey * grey.size)):
            return False
    return True
