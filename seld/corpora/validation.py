"""Checks that open the data."""

from collections.abc import Sequence
from dataclasses import replace

from seld.errors import SeldError
from seld.events.table import FRAMES_PER_SECOND
from seld.io.audio import FRAME_SAMPLES, SAMPLE_RATE, foa_duration
from seld.io.datadir import Recording
from seld.io.video import check_video
from seld.progress import check_all

MAX_LABEL_OVERHANG_SECONDS = 5  # some of STARSS23's labels outlast their audio by 3 s


def validated(recordings: Sequence[Recording], classes: int) -> list[Recording]:
    """The recordings with their durations. One error lists every recording that is at fault."""
    return check_all(lambda recording: _validated(recording, classes), recordings, "recordings")


def _validated(recording: Recording, classes: int) -> Recording:
    seconds = foa_duration(recording.audio)
    if seconds * SAMPLE_RATE < FRAME_SAMPLES:
        raise SeldError(f"{recording.audio}: shorter than one label frame of 100 ms")
    events = recording.events(classes)
    if events.lacks_distance:
        raise SeldError(f"{recording.labels}:1: has no distance column")
    labelled = events.last_frame / FRAMES_PER_SECOND
    if labelled > seconds + MAX_LABEL_OVERHANG_SECONDS:
        raise SeldError(
            f"{recording.labels}: runs to {labelled:.1f} s, but its audio lasts {seconds:.1f} s; "
            "label frames are 100 ms long"
        )
    if recording.video:
        check_video(recording.video, seconds)
    return replace(recording, seconds=seconds)
