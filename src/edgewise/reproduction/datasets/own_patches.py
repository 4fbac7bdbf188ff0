"""Patches from a user's two folders."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edgewise.errors import InputError
from edgewise.evaluation.groups import find_groups, signature
from edgewise.io.images import read_image
from edgewise.io.intensity import learn_scale
from edgewise.reproduction.datasets.patches import Patches

MAX_PIXELS = 2**28  # in all patches together


def stack_patches(positives: Sequence[Path], negatives: Sequence[Path]) -> Patches:
    paths = [*positives, *negatives]
    scale = learn_scale(paths)
    images, pixels = [], 0
    for path in paths:
        images.append(read_image(path, scale=scale))
        if (pixels := pixels + images[-1].size) > MAX_PIXELS:
            raise InputError(f"The patches hold over {MAX_PIXELS:,} pixels. Crop or shrink them.")
    (height, width), _ = Counter(image.shape for image in images).most_common(1)[0]
    if odd := [
        f"{path} is {image.shape[1]}x{image.shape[0]}."
        for path, image in zip(paths, images, strict=True)
        if image.shape != (height, width)
    ]:
        raise InputError(
            "\n".join([f"Patches must share one size. Most are {width}x{height}, but:", *odd])
        )
    positive = np.arange(len(paths)) < len(positives)
    groups = find_groups(np.stack([signature(image) for image in images]), positive, paths)
    return Patches(np.stack(images), positive, np.zeros(len(paths), bool), groups)
