"""Checks that open the data. They go on past a fault, so that one message can list them all."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seld.corpora.directions import direction_problems, sightings
from seld.errors import Problems, SeldError
from seld.events.forms import require_within
from seld.events.table import Events
from seld.io.audio import FRAME_SAMPLES, SAMPLE_RATE
from seld.io.recording import Recording
from seld.io.video import check_video
from seld.progress import progress


def validated(
    recordings: Sequence[Recording],
    classes: int,
    problems: Problems,
    distance: bool = True,
    directions: bool = True,
) -> list[Recording]:
    """Those whose audio is sound, with their durations."""
    sound, rooms = [], defaultdict(list)
    for recording in progress(recordings, "checking recordings"):
        seconds = None
        with problems.noted():
            seconds = _duration(recording)
            sound.append(replace(recording, seconds=seconds))
        with problems.noted():
            events = _events(recording, classes, distance, seconds)
            if seconds and directions and recording.form == "foa":
                unswapped = recording.swap.matrix  # its inverse is its transpose
                events = replace(events, direction=events.direction @ unswapped)
                rooms[recording.room].append(sightings(recording.sound, events))
        if recording.video:
            with problems.noted():
                check_video(recording.video, seconds, recording.video_start)
    is_declared = any(recording.ambisonics for recording in recordings)
    problems += direction_problems({r: np.concatenate(s) for r, s in rooms.items()}, is_declared)
    return sound


def _duration(recording: Recording) -> float:
    if "/" in recording.name or recording.name.startswith("."):
        raise SeldError(f"{recording.name}: cannot name a file; avoid '/' and a leading '.'")
    seconds = recording.sound.checked_duration()
    if seconds * SAMPLE_RATE < FRAME_SAMPLES:
        raise SeldError(f"{recording.audio}: shorter than one label frame of 100 ms; remove it")
    return seconds


def _events(recording: Recording, classes: int, distance: bool, seconds: float | None) -> Events:
    events = recording.events(classes)
    if distance and events.lacks_distance:
        raise SeldError(f"{recording.labels}:1: has no distances; set corpus.distance: false")
    if seconds:
        require_within(events, seconds, recording.labels)
    return events
