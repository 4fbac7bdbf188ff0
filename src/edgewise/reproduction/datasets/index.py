"""The checked list of a folder's images, which later stages read instead of the folder."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgewise.io.intensity import IntensityScale


class ImageIndex(NamedTuple):
    paths: list[Path]
    labels: np.ndarray
    classes: list[str]
    digest: str
    """sha256 over the files' bytes, in order."""
    groups: np.ndarray | None = None
    """Of near copies. None for the papers' data sets, whose protocols stay as published."""
    fixed_train: int | None = None
    """If the data set has its own split, so many images train and those after them test."""
    scale: IntensityScale | None = None
    """For images deeper than 8 bits."""

    def save(self, path: str | Path) -> None:
        plain = {
            "paths": list(map(str, self.paths)),
            "scale": self.scale and self.scale.to_state(),
        }
        Path(path).write_text(json.dumps(self._asdict() | plain, default=lambda a: a.tolist()))

    @classmethod
    def load(cls, path: str | Path) -> "ImageIndex":
        plain = cls(**json.loads(Path(path).read_text()))
        return plain._replace(
            paths=list(map(Path, plain.paths)),
            labels=np.array(plain.labels, int),
            groups=None if plain.groups is None else np.array(plain.groups),
            scale=plain.scale and IntensityScale.from_state(plain.scale),  # type: ignore[arg-type]
        )

    def groups_of(self, numbers: np.ndarray) -> np.ndarray | None:
        return None if self.groups is None else self.groups[numbers]

    def paths_of(self, numbers: np.ndarray) -> list[Path]:
        return [self.paths[number] for number in numbers]

    def example(self) -> Path:
        """An image to show: the first of the middle class."""
        return self.paths[int(np.argmax(self.labels >= len(self.classes) // 2))]

    def shard(self, number: int, count: int) -> list[Path]:
        """One of `count` consecutive runs of the paths."""
        total = len(self.paths)
        return self.paths[total * number // count : total * (number + 1) // count]
