"""Recordings as training and inference see them: dumped features, with their swap applied."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from seld.events.forms import read_labels
from seld.events.table import Events
from seld.features import cmvn
from seld.features.audio import FEATURE_CHANNELS, ROWS_PER_FRAME, swap_channels
from seld.features.dump import AudioDump, VisualDump
from seld.io.ark import Matrix
from seld.io.datadir import Recording
from seld.spatial import IDENTITY
from seld.stamps import stamp

CACHED_LABEL_FILES = 4096
BLOCK_ROWS = 1000

_cached_labels = lru_cache(CACHED_LABEL_FILES)(read_labels)


@dataclass(frozen=True, slots=True)
class Example:
    recording: Recording
    audio: Matrix  # of the original: the swap is applied on reading
    visual: Matrix | None  # of this view

    @property
    def frames(self) -> int:
        return self.audio.rows // ROWS_PER_FRAME

    def audio_rows(self, start: int, stop: int) -> np.ndarray:
        rows = self.audio.read(start, stop)
        if self.recording.swap == IDENTITY:
            return rows
        channels, signs = swap_channels(self.recording.swap)
        swapped = rows.reshape(len(rows), FEATURE_CHANNELS, -1).take(channels, axis=1)
        swapped *= signs[:, None]
        return swapped.reshape(rows.shape)

    def audio_blocks(self) -> Iterator[np.ndarray]:
        starts = range(0, self.audio.rows, BLOCK_ROWS)
        return (self.audio_rows(start, start + BLOCK_ROWS) for start in starts)

    def visual_rows(self) -> np.ndarray | None:
        return self.visual.read() if self.visual else None

    def events(self, start: int, stop: int) -> Events:
        assert self.recording.labels
        labels = _cached_labels(self.recording.labels)
        return labels.between(start, stop).swapped(self.recording.swap)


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
