"""The real data that the benchmarks share, read once from a folder of archives."""

import tarfile
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from edgewise.io.images import decode_image
from edgewise.io.resampling import resize
from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.datasets.fetch import fetch


class Inputs:
    def __init__(
        self,
        archives: Path,
        dlib_python: Path | None = None,
        baseline_python: Path | None = None,
        networks: Sequence[Path] = (),
    ) -> None:
        self.archives, self.dlib_python, self.networks = archives, dlib_python, networks
        self.baseline_python = baseline_python and baseline_python.absolute()
        self._files: dict[str, dict[str, bytes]] = {}
        self._unpacked = tempfile.TemporaryDirectory()

    def files(self, dataset: str) -> dict[str, bytes]:
        """Each file's bytes by relative path, for caltech101, bsds500, cbcl or uiuc."""
        if dataset not in self._files:
            self._files[dataset] = fetch(DATASETS[dataset], self.archives, urls=())
        return self._files[dataset]

    def images(
        self, dataset: str, count: int | None = None, prefix: str = "", colour: bool = False
    ) -> list[np.ndarray]:
        """The images whose path starts with `prefix`: all, or `count` evenly spaced ones."""
        files = self.files(dataset)
        names = [name for name in files if name.startswith(prefix)]
        chosen = names[:: max(1, len(names) // count)][:count] if count else names
        return [decode_image(files[name], name, colour) for name in chosen]

    @cached_property
    def thumbnails(self) -> tuple[np.ndarray, np.ndarray]:
        """Up to 45 images of each Caltech-101 class at 64 x 64, and their labels."""
        files = self.files("caltech101")
        names = [name for name in files if int(Path(name).stem.removeprefix("image_")) <= 45]
        images = [resize(decode_image(files[name], name), 64, 64) for name in names]
        labels = np.unique([name.split("/")[0] for name in names], return_inverse=True)[1]
        return np.stack(images), labels

    def development_sets(self, kind: str) -> Path:
        """The sets of classify.tar.gz or detect.tar.gz, unpacked for as long as this lasts."""
        folder = Path(self._unpacked.name) / kind
        if not folder.exists():
            with tarfile.open(self.archives / f"{kind}.tar.gz") as archive:
                archive.extractall(folder.parent, filter="data")
        return folder
