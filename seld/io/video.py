"""Equirectangular video, sampled by timestamp."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seld.errors import SeldError
from seld.io.files import atomic_path

if TYPE_CHECKING:
    import av  # elsewhere only where it is used: most commands would wait for it in vain

VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".webm", ".avi", ".m4v")
MAX_MISMATCH_SECONDS = 5
MICROSECONDS = 1e6
_LOCAL_ONLY = {"protocol_whitelist": "file"}


@dataclass(frozen=True)
class VideoInfo:
    height: int
    width: int
    rate: Fraction


def require_panorama(path: Path, height: int, width: int) -> None:
    if not 1.9 <= width / max(height, 1) <= 2.15:
        raise SeldError(
            f"{path}: {width} x {height} is not an equirectangular panorama, "
            "which is twice as wide as it is high"
        )


def check_video(path: Path, audio_seconds: float) -> VideoInfo:
    """Refuse video that is not a panorama, or that cannot belong to audio of this length."""
    with _open(path) as (container, stream):
        height, width = stream.codec_context.height, stream.codec_context.width
        require_panorama(path, height, width)
        if stream.duration and stream.time_base:
            seconds = float(stream.duration * stream.time_base)
        else:
            seconds = container.duration / MICROSECONDS if container.duration else audio_seconds
        if abs(seconds - audio_seconds) > MAX_MISMATCH_SECONDS:
            raise SeldError(
                f"{path}: lasts {seconds:.1f} s, but its audio {audio_seconds:.1f} s; "
                "replace it, or remove it to use the recording without video"
            )
        rate = stream.average_rate or Fraction(30)
        return VideoInfo(height, width, Fraction(rate.numerator, rate.denominator))


def pictures_at(
    path: Path, times: Iterable[float], height: int, width: int
) -> Iterator[np.ndarray]:
    """The whole RGB picture on show at each of these rising times, counted from the first frame."""
    scaler = _scaler()
    for frame, overdue in _frames_at(path, times):
        if overdue > MAX_MISMATCH_SECONDS + 1:
            raise SeldError(f"{path}: the pictures end at {frame.time:.1f} s")
        yield scaler.reformat(frame, width, height, "rgb24", interpolation="AREA").to_ndarray()


def clip_pictures(path: Path, rate: int, count: int, side: int) -> Iterator[np.ndarray]:
    """The first pictures of an ordinary clip, upright, and at most this wide and high."""
    scaler, times = _scaler(), ((number + 0.5) / rate for number in range(count))
    for frame, _ in takewhile(lambda shown: shown[1] < 1 / rate, _frames_at(path, times)):
        scale = min(1, side / max(frame.width, frame.height))
        width, height = (max(1, round(size * scale)) for size in (frame.width, frame.height))
        picture = scaler.reformat(frame, width, height, "rgb24", interpolation="AREA").to_ndarray()
        yield np.rot90(picture, round(frame.rotation / 90))


def _frames_at(path: Path, times: Iterable[float]) -> Iterator[tuple["av.VideoFrame", float]]:
    """The frame on show at each time, and how long after the very last frame that time is."""
    with _open(path) as (container, stream):
        stream.codec_context.thread_type = "AUTO"
        frames = ((f.time, f) for f in container.decode(stream) if f.time is not None)
        shown = next(frames, None)
        if shown is None:
            raise SeldError(f"{path}: holds no frames with timestamps")
        start, coming = shown[0], next(frames, None)
        for time in times:
            while coming and coming[0] - start <= time:
                shown, coming = coming, next(frames, None)
            yield shown[1], 0 if coming else time - (shown[0] - start)


def can_write_video() -> bool:
    import av

    return "libx264" in av.codecs_available


def write_video(path: Path, pictures: Iterator[np.ndarray], rate: Fraction | int) -> None:
    import av

    first = next(pictures)
    with atomic_path(path) as partial, av.open(str(partial), "w") as container:
        # One thread: the same pictures then give the same file on every machine.
        stream = container.add_stream("libx264", rate, {"preset": "ultrafast", "threads": "1"})
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.height, stream.codec_context.width = first.shape[:2]
        stream.codec_context.pix_fmt = "yuv420p"
        for picture in chain([first], pictures):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())


def _scaler() -> "av.video.reformatter.VideoReformatter":
    from av.video.reformatter import VideoReformatter

    return VideoReformatter()


@contextmanager
def _open(path: Path) -> Iterator[tuple["av.container.InputContainer", "av.VideoStream"]]:
    import av

    try:
        # A file object, so that FFmpeg takes no name for a URL and follows no playlist online.
        with path.open("rb") as file, av.open(file, "r", options=_LOCAL_ONLY) as container:
            if not container.streams.video:
                raise SeldError(f"{path}: holds no video")
            yield container, container.streams.video[0]
    except av.FFmpegError as error:
        raise SeldError(f"{path}: not readable as video: {error.strerror}") from None
