"""METU-SPARG: a folder for each point of a grid, with a file for each capsule of an Eigenmike."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, product
from pathlib import Path

import numpy as np

from seld.errors import SeldError
from seld.io.audio import read_mono
from seld.rooms.capsules import EIGENMIKE, to_foa
from seld.rooms.survey import LONGEST_SECONDS, Measurements, Survey

ARRAY_AT = np.array([3, 3, 2])
GRID_METRES = np.array([0.5, 0.5, 0.3])


def find(files: Sequence[Path]) -> Iterator[Survey]:
    ours = [p for p in files if re.search(r"(^|/)em32/\d{3}/IR000\d\d\.wav$", p.as_posix())]
    for _, group in groupby(ours, lambda path: path.parents[1]):
        first, *others = group
        yield _Metu("metu", first, tuple(others))


class _Metu(Survey):
    @contextmanager
    def open(self) -> Iterator[Measurements]:
        paths = self.origin, *self.files
        points = [list(group) for _, group in groupby(paths, lambda path: path.parent)]
        for capsules in points:
            if len(capsules) != len(EIGENMIKE):
                raise SeldError(f"{capsules[0].parent}: has {len(capsules)} of the 32 capsules")
        grid = np.array([list(map(int, capsules[0].parent.name)) for capsules in points])
        offsets = (ARRAY_AT - grid) * GRID_METRES
        # Public readers disagree on how the array was turned in the grid.
        readings = [
            offsets[:, axes] * signs
            for axes in ([0, 1, 2], [1, 0, 2])
            for signs in product((1, -1), repeat=3)
        ]

        def response(index: int) -> np.ndarray:
            signals = [read_mono(path, LONGEST_SECONDS) for path in points[index]]
            length = min(map(len, signals))
            return to_foa(np.stack([signal[:length] for signal in signals]), EIGENMIKE)

        yield Measurements(readings, response, lambda index: points[index][0].parent.name)
