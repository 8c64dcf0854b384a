"""Recordings as training and inference see them: by the tables of their dumped features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from seld.errors import SeldError
from seld.events.forms import read_labels
from seld.events.table import Events
from seld.features import cmvn
from seld.features.audio import ROWS_PER_FRAME
from seld.features.settings import AudioFeatureSettings
from seld.io.ark import Matrix
from seld.io.recording import view_name
from seld.io.tables import SortedTable
from seld.spatial import IDENTITY, SWAPS, Swap

CACHED_LABEL_FILES = 4096

_cached_labels = lru_cache(CACHED_LABEL_FILES)(read_labels)


@dataclass(frozen=True, slots=True)
class Example:
    name: str
    swap: Swap
    labels: Path  # of the original
    audio: Matrix  # of the original
    visual: Matrix | None  # of this view

    @property
    def frames(self) -> int:
        return self.audio.rows // ROWS_PER_FRAME

    def visual_rows(self) -> np.ndarray | None:
        return self.visual.read() if self.visual else None

    def original_events(self) -> Events:
        return _cached_labels(self.labels)


class FeatureSet:
    """A sequence of examples. Each is made when asked for, so a large corpus stays small."""

    def __init__(
        self,
        data: Path,
        audio: Path,
        settings: AudioFeatureSettings,
        visual: Path | None = None,
        is_swapped: bool = False,
    ) -> None:
        """The originals' data directory and audio dump, and the views' visual dump."""
        self.audio, self.settings, self.visual = audio, settings, visual
        self.swaps: Sequence[Swap] = SWAPS if is_swapped else (IDENTITY,)
        self._labels, self._audio = (
            SortedTable(data / "labels.scp"),
            SortedTable(audio / "feats.scp"),
        )
        self._visual = SortedTable(visual / "feats.scp") if visual else None

    def __len__(self) -> int:
        return len(self._audio) * len(self.swaps)

    def __getitem__(self, index: int) -> Example:
        number, swap = index // len(self.swaps), self.swaps[index % len(self.swaps)]
        original, entry = self._audio[number]
        name = view_name(original, swap) if len(self.swaps) > 1 else original
        if not (labels := self._labels.get(original)):
            raise SeldError(f"{self._labels.path}: has no {original}")
        seen = self._visual and self._visual.get(name)
        visual = _matrix(self.visual, seen) if self.visual and seen else None
        return Example(name, swap, Path(labels), _matrix(self.audio, entry), visual)

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def frames(self) -> np.ndarray:
        """Of each example."""
        rows = np.fromiter(map(int, SortedTable(self.audio / "utt2num_frames").values()), np.int32)
        return np.repeat(rows // ROWS_PER_FRAME, len(self.swaps))

    @property
    def with_video(self) -> int:
        return len(self._visual or ())

    def audio_statistics(self) -> np.ndarray:
        """CMVN statistics as if every view had been dumped."""
        stats = _statistics(self.audio)
        return np.sum([cmvn.swapped(stats, swap, self.settings) for swap in self.swaps], axis=0)

    def visual_statistics(self) -> np.ndarray | None:
        return _statistics(self.visual) if self.visual else None


def _matrix(dump: Path, entry: str) -> Matrix:
    """In this dump's own folder, even if that has moved since its table was written."""
    name, _, offset = entry.rpartition("/")[2].rpartition(":")
    return Matrix.at(dump / "arks" / name, int(offset))


def _statistics(dump: Path) -> np.ndarray:
    if not (path := dump / "cmvn.ark").exists():
        raise SeldError(f"{path}: missing; run stage 4")
    return Matrix.at(path).read()
