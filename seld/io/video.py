"""Equirectangular video, sampled by timestamp."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seld.errors import SeldError
from seld.io.audio import SAMPLE_RATE

if TYPE_CHECKING:
    import av  # elsewhere only where it is used: most commands would wait for it in vain

VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".webm", ".avi", ".m4v")
MAX_MISMATCH_SECONDS = 5
MAX_PIXELS = 16_384 * 8192
SEEK_BEYOND_SECONDS = 10
MICROSECONDS = 1e6
_LATEST = 600 * SAMPLE_RATE
_LOCAL_ONLY = {"protocol_whitelist": "file"}


@dataclass(frozen=True)
class VideoInfo:
    height: int
    width: int
    rate: Fraction
    seconds: float | None


def require_panorama(path: Path, height: int, width: int) -> None:
    if not 1.9 <= width / max(height, 1) <= 2.15:
        raise SeldError(
            f"{path}: {width} x {height} is not an equirectangular panorama, "
            "which is twice as wide as it is high"
        )


def check_video(path: Path, audio_seconds: float | None, start: float | None = None) -> VideoInfo:
    """Refuse video that is not a panorama, or that cannot belong to audio of this length.

    With a `start`, the audio is a segment from there, and the video may go on after it.
    """
    with _open(path) as (container, stream):
        height, width = stream.codec_context.height, stream.codec_context.width
        require_panorama(path, height, width)
        if (seconds := _duration(container, stream)) and audio_seconds:
            missing = (start or 0) + audio_seconds - seconds
            if (abs(missing) if start is None else missing) > MAX_MISMATCH_SECONDS:
                raise SeldError(
                    f"{path}: lasts {seconds:.1f} s, but its audio {seconds + missing:.1f} s; "
                    "replace it, or remove it to use the recording without video"
                )
        rate = stream.average_rate or Fraction(30)
        return VideoInfo(height, width, Fraction(rate.numerator, rate.denominator), seconds)


def _duration(container: av.container.InputContainer, stream: av.VideoStream) -> float | None:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if not container.duration:
        return None
    # Matroska gives the time of the end, not the time from the first picture.
    start = container.start_time if "matroska" in container.format.name else 0
    return (container.duration - (start or 0)) / MICROSECONDS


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


def _frames_at(path: Path, times: Iterable[float]) -> Iterator[tuple[av.VideoFrame, float]]:
    """The frame on show at each time, and how long after the very last frame that time is."""
    with _open(path) as (container, stream):
        stream.codec_context.thread_type = "AUTO"

        def decoded() -> Iterator[tuple[float, av.VideoFrame]]:
            return ((f.time, f) for f in container.decode(stream) if f.time is not None)

        frames = decoded()
        if (shown := next(frames, None)) is None:
            raise SeldError(f"{path}: holds no frames with timestamps")
        start, coming = shown[0], next(frames, None)
        for number, time in enumerate(times):
            if not number and time > SEEK_BEYOND_SECONDS:
                container.seek(int((start + time - 1) * MICROSECONDS))  # to a key frame before
                frames = decoded()
                coming = next(frames, None)
            while coming and coming[0] - start <= time:
                shown, coming = coming, next(frames, None)
            yield shown[1], 0 if coming else time - (shown[0] - start)


def sound_track(path: Path) -> Iterator[np.ndarray] | None:
    """A video's own sound from its first picture on, if it has any, in blocks of (samples, 2)."""
    with _open(path) as (container, _):
        return _stereo_blocks(path) if container.streams.audio else None


def _stereo_blocks(path: Path) -> Iterator[np.ndarray]:
    import av

    with _open(path) as (container, video):
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        start, done = float((video.start_time or 0) * (video.time_base or 0)), 0
        for frame in container.decode(audio=0):
            for part in resampler.resample(frame):
                block: np.ndarray = part.to_ndarray().T
                if not done:  # in step with the pictures, whichever begins first
                    late = min(round(((part.time or 0) - start) * SAMPLE_RATE), _LATEST)
                    block = np.pad(block, ((late, 0), (0, 0))) if late > 0 else block[-late:]
                done += len(block)
                yield block


def _scaler() -> av.video.reformatter.VideoReformatter:
    from av.video.reformatter import VideoReformatter

    return VideoReformatter()


@contextmanager
def _open(path: Path) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
    import av

    try:
        # A file object, so that FFmpeg takes no name for a URL and follows no playlist online.
        with path.open("rb") as file, av.open(file, "r", options=_LOCAL_ONLY) as container:
            if not container.streams.video:
                raise SeldError(f"{path}: holds no video")
            stream = container.streams.video[0]
            if not stream.codec_context:
                raise SeldError(f"{path}: its codec is unknown; convert it to H.264")
            if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
                raise SeldError(f"{path}: its pictures are larger than 16K; scale it down")
            yield container, stream
    except av.FFmpegError as error:
        raise SeldError(f"{path}: not readable as video: {error.strerror}") from None
