"""Recordings as training and inference see them: by their dumped features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from seld.events.forms import read_labels
from seld.events.table import Events
from seld.features import cmvn
from seld.features.audio import ROWS_PER_FRAME
from seld.features.dump import AudioDump, VisualDump
from seld.io.ark import Matrix
from seld.io.datadir import Recording, view_name
from seld.spatial import IDENTITY, SWAPS, Swap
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
    """A sequence of examples. Each is made when asked for, so a large corpus stays small."""

    audio: AudioDump  # of the originals
    visual: VisualDump | None  # of the views
    is_swapped: bool  # whether each recording counts as its eight views

    @property
    def swaps(self) -> Sequence[Swap]:
        return SWAPS if self.is_swapped else (IDENTITY,)

    def __len__(self) -> int:
        return len(self.audio.recordings) * len(self.swaps)

    def __getitem__(self, index: int) -> Example:
        number, swap = divmod(index, len(self.swaps))
        original = self.audio.recordings[number]
        view = original.view(SWAPS[swap]) if self.is_swapped else original
        visual = self.visual.matrix(view) if self.visual and view.video else None
        return Example(view, self.audio.matrix(original), visual)

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def stamp(self) -> str:
        originals = self.audio.recordings
        views: Iterator[tuple[str, int]] = ((r.name, IDENTITY.number) for r in originals)
        if self.is_swapped:  # in the order of their own table
            names = sorted((r.name for r in originals), key=lambda name: view_name(name, IDENTITY))
            views = ((view_name(name, swap), swap.number) for name in names for swap in SWAPS)
        labels = {recording.name: recording.labels for recording in originals}
        return stamp(views, labels, self.audio.stamp, self.visual and self.visual.stamp)

    @cached_property
    def frames(self) -> np.ndarray:
        """Of each example."""
        return np.repeat(self.audio.row_counts() // ROWS_PER_FRAME, len(self.swaps))

    def require_finished(self) -> None:
        for dump in self.audio, self.visual:
            if dump and dump.arks:
                dump.require_finished()

    @property
    def without_video(self) -> int:
        blind = sum(not (self.visual and recording.video) for recording in self.audio.recordings)
        return blind * len(self.swaps)

    def audio_statistics(self) -> np.ndarray:
        """CMVN statistics as if every view had been dumped."""
        stats = self.audio.statistics()
        return np.sum([cmvn.swapped(stats, swap, self.audio.settings) for swap in self.swaps], 0)

    def visual_statistics(self) -> np.ndarray | None:
        return self.visual.statistics() if self.visual and self.visual.arks else None
