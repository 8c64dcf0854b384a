"""Writing H.264 video, with or without sound."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seld.io.audio import SAMPLE_RATE
from seld.io.blocks import in_blocks_of
from seld.io.files import atomic_path

if TYPE_CHECKING:
    import av

# One thread: the same pictures then give the same file on every machine.
REPEATABLE = {"preset": "ultrafast", "threads": "1"}
COMPACT = {"preset": "veryfast"}


def can_write_video() -> bool:
    import av

    return "libx264" in av.codecs_available


def write_video(
    path: Path,
    pictures: Iterator[np.ndarray],
    rate: Fraction | int,
    stereo: Iterator[np.ndarray] | None = None,
    options: dict[str, str] = REPEATABLE,
) -> None:
    """The sound comes in blocks of (samples, 2), and ends with the pictures."""
    import av

    first = next(pictures)
    with atomic_path(path) as partial, av.open(str(partial), "w") as container:
        stream = container.add_stream("libx264", rate, dict(options))
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.height, stream.codec_context.width = first.shape[:2]
        stream.codec_context.pix_fmt = "yuv420p"
        track = stereo and _SoundTrack(container, stereo)
        for count, picture in enumerate(chain([first], pictures), 1):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
            if track:
                container.mux(track.packets_until(count / rate))
        container.mux(stream.encode())
        if track:
            container.mux(track.stream.encode())


class _SoundTrack:
    def __init__(
        self, container: av.container.OutputContainer, blocks: Iterator[np.ndarray]
    ) -> None:
        self.stream = container.add_stream("aac", SAMPLE_RATE, layout="stereo")
        self.blocks, self.samples = in_blocks_of(SAMPLE_RATE // 10, blocks), 0

    def packets_until(self, seconds: Fraction | float) -> list[av.Packet]:
        import av

        packets = []
        while (
            self.samples < seconds * SAMPLE_RATE and (block := next(self.blocks, None)) is not None
        ):
            planes = np.ascontiguousarray(block.T, np.float32)
            frame = av.AudioFrame.from_ndarray(planes, "fltp", "stereo")
            frame.sample_rate, frame.pts = SAMPLE_RATE, self.samples
            self.samples += len(block)
            packets += self.stream.encode(frame)
        return packets
