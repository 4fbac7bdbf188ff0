"""The checked list of a folder's images, which later stages read instead of the folder."""

import hashlib
import json
import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from edgewise.descriptors.cache import ImageCache
from edgewise.errors import InputError
from edgewise.io.images import decode_image


class ImageIndex(NamedTuple):
    paths: list[Path]
    labels: np.ndarray
    classes: list[str]
    digest: str
    """sha256 over the files' bytes, in order."""

    def save(self, path: str | Path) -> None:
        fields = self._replace(labels=self.labels.tolist())._asdict()
        Path(path).write_text(json.dumps(fields, default=str))

    @classmethod
    def load(cls, path: str | Path) -> "ImageIndex":
        paths, labels, classes, digest = json.loads(Path(path).read_text()).values()
        return cls([Path(name) for name in paths], np.array(labels, int), classes, digest)

    def example(self) -> Path:
        """An image to show: the first of the middle class."""
        return self.paths[int(np.searchsorted(self.labels, len(self.classes) // 2))]

    def shard(self, number: int, count: int) -> list[Path]:
        """One of `count` consecutive runs of the paths."""
        total = len(self.paths)
        return self.paths[total * number // count : total * (number + 1) // count]


def build_index(
    paths: Sequence[Path],
    labels: ArrayLike,
    classes: list[str],
    cache_root: Path,
    trusted_digest: str | None = None,
    skip_unreadable: bool = False,
) -> ImageIndex:
    """Try to read each image not seen before, unless all of them are a known data set."""
    digest = hashlib.sha256()
    faults = {}
    for path in paths:
        try:
            digest.update(path.read_bytes())
        except OSError as error:
            faults[path] = f"Cannot read {path}: {error.strerror}."
    if digest.hexdigest() != trusted_digest:
        cache = ImageCache(cache_root, "readable", None)
        for path in (path for path in paths if path not in faults):
            content = path.read_bytes()
            try:
                cache.get(content, partial(_try_decoding, content, path))
            except InputError as error:
                faults[path] = str(error)
    if faults and not skip_unreadable:
        advice = "Mend or remove these files, or set skip_unreadable: true."
        raise InputError("\n".join([*faults.values(), advice]))
    for fault in faults.values():
        logging.getLogger("edgewise").warning("%s Skipped.", fault)
    good = np.array([path not in faults for path in paths])
    kept = [path for path in paths if path not in faults]
    return ImageIndex(kept, np.asarray(labels)[good], classes, digest.hexdigest())


def _try_decoding(content: bytes, path: Path) -> bytes:
    decode_image(content, path, colour=True, long_side=0)
    return b""
