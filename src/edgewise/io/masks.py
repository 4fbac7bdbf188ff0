"""Tell a class's segmentation masks from its pictures, which they often lie among."""

import logging
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from edgewise.errors import InputError
from edgewise.io.images import read_image

_MASK_WORD = re.compile(
    r"[\W_]*(?<![a-z])(masks?|gt|ground.?truth|seg|segmentations?|labels?|annotations?)(?![a-z])",
    re.IGNORECASE,
)
_SAMPLES = 4
_MARGIN = 32  # grey levels: room for JPEG's ringing


def without_masks(paths: list[Path], folder: Path) -> list[Path]:
    """The pictures of the class in `folder`, but for batches of black-and-white masks.

    A batch shares a folder, a suffix and any word such as "mask". It is left out if it is called
    so, or if its names are those of other pictures. Drawings are thus safe, and a class with one
    batch is not even opened.
    """
    batches: dict[tuple[Path, str, bool], list[Path]] = defaultdict(list)
    for path in paths:
        batches[path.parent, path.suffix.lower(), bool(_MASK_WORD.search(path.stem))].append(path)
    if len(batches) < 2:
        return paths
    binary = {key: batch for key, batch in batches.items() if _is_black_and_white(batch)}
    photographs = [path for key in batches if key not in binary for path in batches[key]]
    stems = {path.stem for path in photographs}
    masks: list[Path] = []
    for (parent, _, named), batch in binary.items() if photographs else ():
        paired = sum(_MASK_WORD.sub("", path.stem) in stems for path in batch)
        if named or _MASK_WORD.search(str(parent.relative_to(folder))) or 2 * paired > len(batch):
            masks += batch
        elif parent != folder and len(batch) > 1:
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


def _is_black_and_white(batch: list[Path]) -> bool:
    for path in batch[:: -(-len(batch) // _SAMPLES)]:
        try:
            grey = read_image(path, long_side=256)
        except InputError:  # It is named later, with all others that cannot be read.
            return False
        counts = np.bincount(grey.ravel(), minlength=256)
        two_levels = counts[0] > 0 and np.count_nonzero(counts) <= 2
        # A dark photograph has no middle greys either, but hardly any pure black or white.
        pure, middle = counts[:3].sum() + counts[-3:].sum(), counts[_MARGIN:-_MARGIN].sum()
        if not (two_levels or (pure > 0.6 * grey.size and middle < 0.02 * grey.size)):
            return False
    return True
