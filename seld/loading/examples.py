"""Recordings as training and inference see them: by their dumped features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from seld.events.forms import read_labels
from seld.events.table import Events
from seld.features import cmvn
from seld.features.audio import ROWS_PER_FRAME
from seld.features.dump import AudioDump, VisualDump
from seld.io.ark import Matrix
from seld.io.datadir import Recording
from seld.stamps import stamp

CACHED_LABEL_FILES = 4096

_cached_labels = lru_cache(CACHED_LABEL_FILES)(read_labels)


@dataclass(frozen=True, slots=True)
class Example:
    recording: Recording
    audio: Matrix  # of the original
    visual: Matrix | None  # of this view

    @property
    def frames(self) -> int:
        return self.audio.rows // ROWS_PER_FRAME

    def visual_rows(self) -> np.ndarray | None:
        return self.visual.read() if self.visual else None

    def original_events(self) -> Events:
        assert self.recording.labels
        return _cached_labels(self.recording.labels)


@dataclass(frozen=True)
class FeatureSet:
    """A data directory's recordings, the audio dump of their originals, and their visual dump."""

    recordings: Sequence[Recording]
    audio: AudioDump
    visual: VisualDump | None

    @property
    def stamp(self) -> str:
        labels: dict[str, Path | None] = {r.original: r.labels for r in self.recordings}
        views = [(recording.name, recording.swap.number) for recording in self.recordings]
        return stamp(views, labels, self.audio.stamp, self.visual and self.visual.stamp)

    @cached_property
    def examples(self) -> list[Example]:
        audio, visual = self.audio.matrices(), self.visual.matrices() if self.visual else {}
        return [Example(r, audio[r.original], visual.get(r.name)) for r in self.recordings]

    def audio_statistics(self) -> np.ndarray:
        """CMVN statistics as if every view had been dumped."""
        stats, uses = self.audio.statistics(), Counter(r.swap for r in self.recordings)
        views = [cmvn.swapped(stats, swap) * count for swap, count in uses.items()]
        return np.sum(views, axis=0) / len(self.audio.recordings)

    def visual_statistics(self) -> np.ndarray | None:
        return self.visual.statistics() if self.visual and self.visual.arks else None
