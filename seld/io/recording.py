"""One recording: its audio, labels and video."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from seld.errors import SeldError
from seld.events.forms import MAX_CLASSES, MAX_FRAME, read_labels
from seld.events.table import FRAMES_PER_SECOND, Events
from seld.io.audio import audio_sources
from seld.io.foa import Foa
from seld.io.segments import Segment
from seld.spatial import IDENTITY, Ambisonics, AudioFormat, Swap


def view_name(original: str, swap: Swap) -> str:
    return f"{original}-swap{swap.number}"


@dataclass(frozen=True, slots=True)
class Recording:
    """A recording's files, or one of the eight swapped views of them."""

    name: str
    audio: str  # a path, or a command that ends in "|"
    room: str
    seconds: float | None = None
    labels: Path | None = None
    video: Path | None = None
    swap: Swap = IDENTITY
    view_of: str | None = None
    form: AudioFormat = "foa"
    ambisonics: Ambisonics | None = None
    segment: Segment | None = None

    @property
    def original(self) -> str:
        """The name of the recording whose files these are."""
        return self.view_of or self.name

    @property
    def sound(self) -> Foa:
        """Without the swap."""
        span = (self.segment.start, self.segment.end) if self.segment else (0, None)
        return Foa(self.audio, self.ambisonics, *span)

    @property
    def audio_ingredients(self) -> list[object]:
        """What to stamp."""
        return [*audio_sources(self.audio), *filter(None, (self.ambisonics, self.segment))]

    @property
    def video_start(self) -> float | None:
        """Where it begins in a longer video, if it is cut from one."""
        return self.segment.start if self.segment and self.segment.cuts_video else None

    def view(self, swap: Swap) -> Recording:
        return replace(self, name=view_name(self.name, swap), swap=swap, view_of=self.name)

    def audio_blocks(self) -> Iterator[np.ndarray]:
        return (self.swap.audio(block, self.form) for block in self.sound.blocks())

    def events(self, classes: int = MAX_CLASSES) -> Events:
        if self.labels is None:
            raise SeldError(f"{self.name} has no entry in labels.scp")
        events = read_labels(self.labels, classes).swapped(self.swap)
        if not (self.segment and self.segment.cuts_labels):
            return events
        start, end = self.segment.start, self.segment.end or MAX_FRAME
        first, stop = round(start * FRAMES_PER_SECOND), round(end * FRAMES_PER_SECOND)
        return events.between(first, stop).shifted(-first)


def declared(recordings: Sequence[Recording], ambisonics: Ambisonics | None) -> list[Recording]:
    """With their convention, if the user has named one."""
    if not ambisonics:
        return list(recordings)
    for recording in recordings:
        if (held := recording.ambisonics or recording.form) not in ("foa", ambisonics):
            raise SeldError(f"{recording.audio}: is listed as {held}, so cannot be {ambisonics}")
    return [replace(recording, ambisonics=ambisonics) for recording in recordings]
