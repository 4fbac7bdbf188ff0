"""Run a detector over files of pictures and videos, decoding each once, and draw what it finds."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from copy import copy
from pathlib import Path

import numpy as np
from PIL.Image import Image

from edgewise.detection.drawing import draw_detections
from edgewise.errors import UnreadableImages
from edgewise.estimators.detector import Detector
from edgewise.io import video
from edgewise.io.batches import map_images
from edgewise.io.boxes.writing import Detection, Scanned
from edgewise.io.files import atomic_path
from edgewise.io.images import read_image
from edgewise.io.mirroring import mirrored
from edgewise.runtime.progress import progress
from edgewise.runtime.threads import one_blas_thread, thread_map

Limits = tuple[float | None, float | None, float | None]
"""The threshold, the least size and the largest."""

_log = logging.getLogger("edgewise")


class FileScanner:
    """Making it refuses impossible limits and outputs, before any work. `draw` is a folder."""

    def __init__(
        self,
        detector: Detector,
        paths: Sequence[Path],
        limits: Limits,
        draw: Path | None,
        overwrite: bool,
    ) -> None:
        detector.detect(np.zeros((1, 1), np.uint8), *limits)
        self._detector, self._limits, self._overwrite = copy(detector), limits, overwrite
        self.pictures = [path for path in dict.fromkeys(paths) if not video.is_video(path)]
        self.videos = [path for path in dict.fromkeys(paths) if video.is_video(path)]
        if self.videos:
            video.pyav()
        self._copies = mirrored(paths, draw, _drawn_name, overwrite) if draw else {}

    def scan(self, threads: int, skip_unreadable: bool) -> Iterator[Scanned]:
        """The pictures, then each video's frames. One error at the end names all unreadable."""
        objects = scanned = 0
        with one_blas_thread():
            for each in self._scan(threads, skip_unreadable):
                objects, scanned = objects + len(each.detections), scanned + 1
                yield each
        _log.info("Found %d object(s) in %d image(s).", objects, scanned)

    def _scan(self, threads: int, skip: bool) -> Iterator[Scanned]:
        faults = []
        try:
            self._detector.n_jobs = max(1, threads // (len(self.pictures) or 1))
            found = map_images(self._picture, self.pictures, self._read, threads, skip, "Scanning")
            yield from (each for _, each in found)
        except UnreadableImages as error:
            faults.append(str(error))
        self._detector.n_jobs = 1
        for path in self.videos:
            try:
                if faults and not skip:  # The run has failed; see only whether this is a cause too.
                    next(video.read_frames(path))
                else:
                    yield from self._video(path, threads)
            except UnreadableImages as error:
                faults.append(str(error))
        if faults and not (skip and len(faults) < len(self.pictures) + len(self.videos)):
            raise UnreadableImages("\n".join(faults))
        for fault in faults:
            _log.warning("%s Skipped.", fault)

    def _read(self, path: Path) -> tuple[Path, np.ndarray]:
        if self._copies:  # The copy keeps its colour, even if the detector looks at grey.
            return path, read_image(path, colour=True, scale=self._detector.scale)
        return path, self._detector.read(path)

    def _picture(self, decoded: tuple[Path, np.ndarray]) -> Scanned:
        path, pixels = decoded
        scanned, drawn = self._detect(path, None, pixels)
        if drawn:
            with atomic_path(self._copies[path], self._overwrite) as partial:
                drawn.save(partial, quality=92)
        return scanned

    def _video(self, path: Path, threads: int) -> Iterator[Scanned]:
        def detect(numbered: tuple[int, video.Frame]) -> tuple[Scanned, video.Frame]:
            number, frame = numbered
            scanned, drawn = self._detect(path, number, frame.pixels)
            return scanned, frame._replace(pixels=np.asarray(drawn)) if drawn else frame

        with ExitStack() as stack:
            write = None
            if self._copies:
                partial = stack.enter_context(atomic_path(self._copies[path], self._overwrite))
                write = stack.enter_context(video.video_writer(partial))
            frames = thread_map(detect, enumerate(video.read_frames(path)), threads)
            for scanned, frame in progress(frames, path.name):
                if write:
                    write(frame)
                yield scanned

    def _detect(
        self, path: Path, frame: int | None, pixels: np.ndarray
    ) -> tuple[Scanned, Image | None]:
        found, names = self._detector.detect_labelled(pixels, *self._limits)
        labels = names.tolist()
        detections = [
            Detection._make((*(round(value, 1) for value in box), round(score, 6), label))
            for (*box, score), label in zip(found.tolist(), labels, strict=True)
        ]
        scanned = Scanned(path, frame, pixels.shape[1], pixels.shape[0], detections)
        if not self._copies:
            return scanned, None
        return scanned, draw_detections(pixels, found, labels, self._detector.classes)


def _drawn_name(path: Path) -> Path:
    suffixes = (".mp4",) if video.is_video(path) else (".png", ".jpg", ".jpeg")
    return path if path.suffix.lower() in suffixes else path.with_name(path.name + suffixes[0])
