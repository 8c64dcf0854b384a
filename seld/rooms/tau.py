"""TAU-SRIR, with TAU-SNoise if it lies beside it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from seld.errors import SeldError
from seld.io.audio import resampled
from seld.rooms.survey import Measurements, Survey, expecting

INDEX, GEOMETRY = "rirdata.mat", "measinfo.mat"
_DISTANCES = 6  # the place of that field in measinfo


def find(files: Sequence[Path]) -> Iterator[Survey]:
    for path in files:
        if found := re.fullmatch(r"rirs_(\d\d)_(\w+)\.mat", path.name):
            tables = path.with_name(INDEX), path.with_name(GEOMETRY)
            if not all(map(Path.exists, tables)):
                raise SeldError(f"{path}: needs {INDEX} and {GEOMETRY} beside it")
            # By number, for the first room's noise goes by another name than its responses.
            noises = path.parent.parent.glob(f"TAU-SNoise_DB/{found[1]}_*/[!.]*foa*.wav")
            yield _Tau(found[2], path, tables, min(noises, default=None))


class _Tau(Survey):
    @contextmanager
    def open(self) -> Iterator[Measurements]:
        import h5py

        rate, tracks = self._tracks()
        places = [(track, n) for track, points in tracks.items() for n in range(len(points))]
        with expecting(self.origin, "a TAU-SRIR room"), h5py.File(self.origin) as file:
            # HDF5 shows MATLAB's axes in reverse.
            arrays = {track: file[file["rirs/foa"][track[::-1]]] for track in tracks}
            if any(arrays[track].shape[:2] != (len(tracks[track]), 4) for track in tracks):
                raise SeldError(f"{self.origin}: its responses are not those that {INDEX} lists")

            def response(index: int) -> np.ndarray:
                track, point = places[index]
                return resampled(arrays[track][point].T, rate).T

            def where(index: int) -> str:
                (group, height), point = places[index]
                return f"rirs({group + 1},{height + 1}) number {point + 1}"

            yield Measurements([np.concatenate(list(tracks.values()))], response, where)

    def _tracks(self) -> tuple[float, dict[tuple[int, ...], np.ndarray]]:
        """The sampling rate, and the positions along each trajectory group at each height."""
        from scipy.io.matlab import MatReadError, loadmat

        index, geometry = self.files
        try:
            with expecting(index, "TAU-SRIR's list of directions"):
                listed = loadmat(index)["rirdata"][0, 0]
                rooms = listed["room"].ravel()
                number = [room["name"].item() for room in rooms].index(self.name)
                rate, directions = listed["fs"].item(), rooms[number]["rirs"]["doa_xyz"]
            with expecting(geometry, "TAU-SRIR's list of trajectories"):
                distances = loadmat(geometry)["measinfo"].ravel()[number][_DISTANCES][0]
                return rate, {
                    track: _on_the_path(vectors, distances[..., track[0]])
                    for track, vectors in np.ndenumerate(directions)
                    if vectors.size
                }
        except MatReadError as error:
            raise SeldError(f"{index} or {geometry.name}: {error}") from None


def _on_the_path(directions: np.ndarray, path: np.ndarray) -> np.ndarray:
    """A path is given by a circle's radius, or by the start of a line along y."""
    if path.ndim:
        return directions * abs(path[0] / directions[:, :1])
    return directions * path / np.linalg.norm(directions[:, :2], axis=1, keepdims=True)
