"""Swapped views as files of their own, for other tools. Training needs none of this."""

from dataclasses import replace
from pathlib import Path

from seld.events.forms import to_csv
from seld.io.audio import foa_duration, write_audio
from seld.io.datadir import Recording
from seld.io.files import write_text
from seld.io.video import check_video, pictures_at, write_video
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
    )


def export(view: Recording, folder: Path) -> None:
    target = exported(view, folder)
    write_audio(Path(target.audio), view.audio_blocks(), FOA_CHANNELS, "FLOAT")
    if target.labels:
        write_text(target.labels, to_csv(view.events()))
    if view.video and target.video:
        seconds = view.seconds or foa_duration(view.audio)
        info = check_video(view.video, seconds)
        height, width = info.height // 2 * 2, info.width // 4 * 4  # whole pixels in a quarter turn
        times = [float((n + 0.5) / info.rate) for n in range(max(1, round(seconds * info.rate)))]
        sources = view.swap.pixel_sources(height, width)
        pictures = pictures_at(view.video, times, height, width)
        swapped = (picture.reshape(-1, 3).take(sources, axis=0) for picture in pictures)
        write_video(target.video, swapped, info.rate)
