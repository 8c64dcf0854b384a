"""The one form that labels and predictions take in memory."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from seld.spatial import Swap

FRAMES_PER_SECOND = 10


@dataclass(frozen=True, eq=False)
class Events:
    """One row for each source in each 100 ms frame where it sounds."""

    frame: np.ndarray
    class_id: np.ndarray
    source: np.ndarray
    direction: np.ndarray  # unit vectors, (rows, 3)
    distance: np.ndarray  # metres; NaN where the file had none

    @classmethod
    def empty(cls) -> Events:
        no_rows = np.zeros(0, dtype=np.int64)
        return cls(no_rows, no_rows, no_rows, np.zeros((0, 3)), np.zeros(0))

    @classmethod
    def concatenate(cls, parts: Iterable[Events]) -> Events:
        columns = zip(*(part.columns() for part in (cls.empty(), *parts)), strict=True)
        return cls(*map(np.concatenate, columns))

    def columns(self) -> list[np.ndarray]:
        return [self.frame, self.class_id, self.source, self.direction, self.distance]

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: np.ndarray) -> Events:
        chosen = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Events(*(column.take(chosen, axis=0) for column in self.columns()))

    @property
    def last_frame(self) -> int:
        """-1 for a silent recording."""
        return int(self.frame.max(initial=-1))

    @property
    def lacks_distance(self) -> bool:
        return bool(np.isnan(self.distance).any())

    def in_order(self) -> Events:
        """Sorted by frame and class. Rows that share both keep their order."""
        cells = self._cells()
        return self if (cells[1:] >= cells[:-1]).all() else self[cells.argsort(kind="stable")]

    def shifted(self, frames: int) -> Events:
        return replace(self, frame=self.frame + frames)

    def at_distance(self, metres: float) -> Events:
        return replace(self, distance=np.full(len(self), metres, float))

    def between(self, start: int, stop: int) -> Events:
        return self[(self.frame >= start) & (self.frame < stop)]

    def swapped(self, swap: Swap) -> Events:
        return replace(self, direction=swap.vectors(self.direction))

    def ranks(self) -> np.ndarray:
        """Each row's place, from 0, among the rows of its frame and class. Needs `in_order`."""
        rows, cells = np.arange(len(self)), self._cells()
        firsts = rows.copy()
        firsts[1:] *= cells[1:] != cells[:-1]
        return rows - np.maximum.accumulate(firsts)

    def _cells(self) -> np.ndarray:
        return self.frame * 2**20 + self.class_id
