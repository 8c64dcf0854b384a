"""Checks that open the data."""

import filecmp
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from seld.errors import SeldError
from seld.events.table import FRAMES_PER_SECOND
from seld.io.audio import FRAME_SAMPLES, SAMPLE_RATE, foa_duration, is_pipe
from seld.io.datadir import Recording
from seld.io.video import check_video
from seld.progress import check_all

MAX_LABEL_OVERHANG_SECONDS = 5  # some of STARSS23's labels outlast their audio by 3 s


def validated(
    recordings: Sequence[Recording], classes: int, distance: bool = True
) -> list[Recording]:
    """The recordings with their durations. One error lists every recording that is at fault."""
    return check_all(lambda r: _validated(r, classes, distance), recordings, "recordings")


def refuse_shared_audio(training: Sequence[Recording], test: Sequence[Recording]) -> None:
    """The same file, or a copy of it under any name."""
    tested = {_fingerprint(recording.audio): recording.audio for recording in test}
    for audio in (recording.audio for recording in training):
        other = tested.get(_fingerprint(audio))
        if other and (other == audio or filecmp.cmp(audio, other, shallow=False)):
            raise SeldError(f"{audio}: is also the held-out recording {other}; remove one")


def _fingerprint(audio: str) -> object:
    if is_pipe(audio):
        return audio
    with Path(audio).open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        return size, *(os.pread(file.fileno(), 32, size * n // 8) for n in range(1, 8))


def _validated(recording: Recording, classes: int, distance: bool) -> Recording:
    seconds = foa_duration(recording.audio)
    if seconds * SAMPLE_RATE < FRAME_SAMPLES:
        raise SeldError(f"{recording.audio}: shorter than one label frame of 100 ms")
    events = recording.events(classes)
    if distance and events.lacks_distance:
        raise SeldError(f"{recording.labels}:1: has no distances; set corpus.distance: false")
    labelled = events.last_frame / FRAMES_PER_SECOND
    if labelled > seconds + MAX_LABEL_OVERHANG_SECONDS:
        raise SeldError(
            f"{recording.labels}: runs to {labelled:.1f} s, but its audio lasts {seconds:.1f} s; "
            "label frames are 100 ms long"
        )
    if recording.video:
        check_video(recording.video, seconds)
    return replace(recording, seconds=seconds)
