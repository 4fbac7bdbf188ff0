"""Read a video's frames upright, and write a copy with the same timing. Needs PyAV."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edgewise.errors import InputError, UnreadableImages

_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .avi .mkv .webm .mpg .mpeg .wmv .flv .ogv .3gp .mts .m2ts .ts".split()  # noqa: SIM905
)
_TICK = Fraction(1, 60_000)  # seconds: divides the frames of all usual rates, NTSC's too


class Frame(NamedTuple):
    pixels: np.ndarray
    """RGB, as a player shows it."""
    time: float
    """In seconds from the first frame. Phones do not keep a steady rate."""
    rate: Fraction


def is_video(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def pyav() -> Any:
    try:
        import av
    except ImportError as error:
        raise InputError(
            "Reading videos needs PyAV. Install edgewise with its `video` extra "
            "(uv sync --extra video), or run: pip install av"
        ) from error
    return av


def read_frames(path: Path) -> Iterator[Frame]:
    av = pyav()
    count = 0
    try:
        # Given a file and no protocol, FFmpeg follows no address in a name or in a playlist.
        with (
            path.open("rb") as file,
            av.open(file, options={"protocol_whitelist": "none"}) as video,
        ):
            if (stream := video.streams.best("video")) is None:
                raise UnreadableImages(f"Cannot read {path}: it has no pictures.")
            rate, start = stream.guessed_rate or stream.average_rate or Fraction(25), None
            for frame in video.decode(stream):
                time = float(count / rate) if frame.time is None else frame.time
                start = time if start is None else start
                # Phones store the sensor's frame, and how to turn it.
                pixels = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
                yield Frame(np.ascontiguousarray(pixels), time - start, rate)
                count += 1
            promised = stream.frames
    except (av.FFmpegError, OSError) as error:
        place = f" after {count} frame(s)" if count else ", or no video"
        cause = f"it is cut off or damaged{place} ({error.strerror})"
        raise UnreadableImages(f"Cannot read {path}: {cause}.") from error
    if not count:
        raise UnreadableImages(f"Cannot read {path}: it has no frames.")
    if count < promised - 1:  # Only a warning, since trimming a video leaves hidden frames too.
        logging.getLogger("edgewise").warning(
            "%s shows %d of its %d frames. Is it cut off?", path, count, promised
        )


@contextmanager
def video_writer(path: Path) -> Iterator[Callable[[Frame], None]]:
    """Yields a function that adds a frame to an H.264 file, which has no sound."""
    av = pyav()
    last = -1
    with path.open("wb") as file, av.open(file, "w", format="mp4") as video:

        def write(frame: Frame) -> None:
            nonlocal last
            height, width = frame.pixels.shape[:2]  # H.264's colour needs even sides.
            pixels = np.pad(frame.pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
            if not video.streams:
                stream = video.add_stream("h264", frame.rate, {"preset": "veryfast", "crf": "20"})
                codec = stream.codec_context
                codec.height, codec.width = pixels.shape[:2]
                codec.pix_fmt, codec.time_base = "yuv420p", _TICK
            encoded = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            encoded.pts = last = max(round(frame.time / _TICK), last + 1)
            encoded.time_base = _TICK
            video.mux(video.streams[0].encode(encoded))

        yield write
        for stream in video.streams:
            video.mux(stream.encode())
