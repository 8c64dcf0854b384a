"""A room of measured responses. They stay on disk, and sources move from one to its neighbour."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from seld.io.ark import index_ark
from seld.io.files import require_format
from seld.io.foa import Foa
from seld.rooms.room import Motion, diffuse_background, to_and_fro
from seld.rooms.survey import Survey
from seld.spatial import FOA_CHANNELS
from seld.stamps import stamp

ROOM_FORMAT = 1
LEAD_TAPS = 48  # kept before the direct sound's peak: 2 ms
NEIGHBOURS = 6
LONGEST_STEP = 1.5  # metres


@cache
def stored_at(survey: Survey, store: Path) -> Path:
    return store / f"{survey.name[:60]}.{stamp(survey)}.ark"


@cache
def load_room(path: Path, noise: Path | None) -> MeasuredRoom:
    return MeasuredRoom(path, noise)


@dataclass(eq=False)
class MeasuredRoom:
    """A spot is the number of a response."""

    path: Path
    noise: Path | None = None
    tail = None

    def __post_init__(self) -> None:
        matrices = index_ark(self.path)
        require_format(self.path, int(matrices["format"].read().item()), ROOM_FORMAT)
        self._responses, self._positions = matrices["responses"], matrices["positions"].read()

    def draw_spots(self, rng: np.random.Generator, motion: Motion, frames: int) -> np.ndarray:
        from scipy.sparse.csgraph import dijkstra

        origin = rng.integers(len(self._positions))
        if rng.random() >= motion.moving_share:
            return np.array([origin])
        walked = motion.draw_walk(rng, frames)
        metres, previous = dijkstra(
            self._steps, False, origin, True, limit=max(walked[-1], LONGEST_STEP)
        )
        in_reach = np.flatnonzero(np.isfinite(metres))
        way = [rng.choice(in_reach[metres[in_reach] >= metres[in_reach].max() / 2])]
        while way[-1] != origin:
            way.append(previous[way[-1]])
        if len(way) == 1:
            return np.array(way)
        marks = metres[way[::-1]]
        along = to_and_fro(walked, marks[-1]) * marks[-1]
        return np.array(way[::-1])[np.searchsorted((marks[1:] + marks[:-1]) / 2, along)]

    def positions(self, spots: np.ndarray) -> np.ndarray:
        return self._positions[spots]

    def responses(self, spots: np.ndarray, reflected_gain: float) -> np.ndarray:
        """The loudspeaker's directivity is in them already, so the gain is not applied."""
        rows = [self._responses.read(spot, spot + 1) for spot in spots.tolist()]
        return np.concatenate(rows).reshape(len(spots), FOA_CHANNELS, -1)

    def background(self, rng: np.random.Generator, samples: int) -> np.ndarray:
        if not self.noise:
            return diffuse_background(rng, samples)
        noise = Foa(str(self.noise)).excerpt(rng.random(), samples).T
        return np.divide(noise, max(noise[0].std(), 1e-9), order="C")

    @cached_property
    def _steps(self) -> Any:
        """The distance from each response to its nearest neighbours."""
        from scipy.sparse import csr_matrix
        from scipy.spatial import KDTree

        count, tree = len(self._positions), KDTree(self._positions)
        metres, others = tree.query(
            self._positions, NEIGHBOURS + 1, distance_upper_bound=LONGEST_STEP
        )
        rows, ranks = np.nonzero(np.isfinite(metres) & (metres > 0))
        return csr_matrix((metres[rows, ranks], (rows, others[rows, ranks])), (count, count))
