"""Swapped views and excerpts as files of their own. Training needs neither."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from seld.events.forms import to_csv
from seld.events.table import FRAMES_PER_SECOND, Events
from seld.io.audio import FRAME_SAMPLES, write_audio
from seld.io.blocks import in_blocks_of
from seld.io.files import write_text
from seld.io.recording import Recording
from seld.io.video import check_video, pictures_at
from seld.io.video_writing import write_video
from seld.spatial import FOA_CHANNELS, IDENTITY


def exported(view: Recording, folder: Path) -> Recording:
    """The recording that `export` writes."""
    stem = view.name.replace("/", "_")
    return replace(
        view,
        audio=str(folder / "wav" / f"{stem}.wav"),
        labels=view.labels and folder / "labels" / f"{stem}.csv",
        video=view.video and folder / "video" / f"{stem}.mp4",
        swap=IDENTITY,
        view_of=None,
        ambisonics=None,
        segment=None,
    )


def export(view: Recording, folder: Path, frames: range | None = None) -> None:
    """Write the whole view, or just these label frames of it."""
    target, events = exported(view, folder), view.events() if view.labels else Events.empty()
    start, seconds = view.video_start or 0, view.seconds or view.sound.duration()
    info = view.video and check_video(view.video, seconds, view.video_start)
    blocks = view.audio_blocks()
    if frames:
        blocks = islice(in_blocks_of(FRAME_SAMPLES, blocks), frames.start, frames.stop)
        events = events.between(frames.start, frames.stop).shifted(-frames.start)
        start += frames.start / FRAMES_PER_SECOND
        seconds = len(frames) / FRAMES_PER_SECOND

    write_audio(Path(target.audio), blocks, FOA_CHANNELS, "FLOAT")
    if target.labels:
        write_text(target.labels, to_csv(events))
    if view.video and target.video and info:
        height, width = info.height // 2 * 2, info.width // 4 * 4  # whole pixels in a quarter turn
        times = (start + (n + 0.5) / info.rate for n in range(max(1, round(seconds * info.rate))))
        sources = view.swap.pixel_sources(height, width)
        pictures = pictures_at(view.video, times, height, width)
        swapped = (picture.reshape(-1, 3).take(sources, axis=0) for picture in pictures)
        write_video(target.video, swapped, info.rate)
