"""Kaldi's segments table: utterances that are spans of longer recordings."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass

from seld.events.forms import MAX_FRAME
from seld.events.table import FRAMES_PER_SECOND

LATEST = MAX_FRAME / FRAMES_PER_SECOND


@dataclass(frozen=True, slots=True)
class Segment:
    recording: str  # its key in wav.scp
    start: float
    end: float | None  # None for the recording's own
    cuts_labels: bool = False  # whether the label file is the whole recording's
    cuts_video: bool = False

    @classmethod
    def parse(cls, text: str, recordings: Container[str]) -> Segment:
        with suppress(ValueError):
            recording, *times = text.split()
            start, end = map(float, times)
            if recording in recordings and 0 <= start < (LATEST if end == -1 else end) <= LATEST:
                return cls(recording, start, None if end == -1 else end)
        raise ValueError("a recording of wav.scp, a start, and a later end or -1, in seconds")

    def __str__(self) -> str:
        return f"{self.recording} {self.start} {self.end or -1}"
