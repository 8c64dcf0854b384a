"""Coordinates, and the eight swaps of ACS and AVPS.

x is front, y left and z up. Azimuth grows to the left. FOA is ACN/SN3D: W, Y, Z, X.
MIC is four capsules at the corners of a tetrahedron.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

AudioFormat = Literal["foa", "mic"]
Ambisonics = Literal["acn_sn3d", "acn_n3d", "fuma"]
TRUE_BAND = (200, 4000)  # Hz; outside it, real microphones lose their patterns
FOA_CHANNELS = 4  # MIC has as many
FOA_AXES = [1, 2, 0]  # the axes of the channels after W


def to_vector(azimuth: ArrayLike, elevation: ArrayLike) -> np.ndarray:
    """Degrees to unit vectors, along a new last axis."""
    az, el = map(np.radians, np.broadcast_arrays(azimuth, elevation))
    return np.stack([np.cos(el) * np.cos(az), np.cos(el) * np.sin(az), np.sin(el)], axis=-1)


def to_angles(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Azimuth and elevation in degrees, of vectors of any length."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def to_unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors scaled to length one. A zero vector points to the front."""
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.where(length > 0, vectors / np.where(length > 0, length, 1), [1.0, 0.0, 0.0])


def angle_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Degrees between unit vectors."""
    return np.degrees(np.arccos(np.clip((first * second).sum(axis=-1), -1, 1)))


def foa_gains(directions: np.ndarray) -> np.ndarray:
    """The four channels' gains for plane waves that come from these unit vectors."""
    return np.concatenate([np.ones_like(directions[..., :1]), directions[..., FOA_AXES]], axis=-1)


def is_ambisonic(channels: int) -> bool:
    """Whether they make up whole orders, and at least the first."""
    return channels >= FOA_CHANNELS and math.isqrt(channels) ** 2 == channels


@dataclass(frozen=True)
class Convention:
    name: str
    xyz: tuple[int, int, int]  # the channels that hold these axes
    gain: float  # of a dipole against W
    w_gain: float = 1

    def to_acn_sn3d(self, channels: np.ndarray) -> np.ndarray:
        """Along the first axis. Higher orders are dropped."""
        x, y, z = self.xyz
        gains = self.w_gain * np.array([[1], *[[self.gain]] * 3], np.float32)
        return channels[[0, y, z, x]] / gains


CONVENTIONS: dict[Ambisonics, Convention] = {
    "acn_sn3d": Convention("ACN/SN3D", (3, 1, 2), 1),
    "acn_n3d": Convention("ACN/N3D", (3, 1, 2), 3**0.5),
    "fuma": Convention("FuMa", (1, 2, 3), 2**0.5, 0.5**0.5),
}


def to_pixel(vectors: np.ndarray, height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The row and column of an equirectangular picture that show these directions."""
    azimuth, elevation = to_angles(vectors)
    rows = np.minimum(((90 - elevation) / 180 * height).astype(int), height - 1)
    # The nudge makes directions on the edge between two columns all fall the same way.
    return rows, ((180 - azimuth) / 360 * width + 1e-6).astype(int) % width


def facing_axes(position: np.ndarray) -> np.ndarray:
    """Forward, right and down, as rows, for an upright camera that looks at this position."""
    forward, right = to_unit(position), to_vector(to_angles(position)[0] - 90, 0)
    return np.stack([forward, right, np.cross(forward, right)])


def pixel_directions(height: int, width: int) -> np.ndarray:
    """The unit vector through the centre of each pixel of an equirectangular picture."""
    azimuth = 180 - (np.arange(width) + 0.5) / width * 360
    elevation = 90 - (np.arange(height) + 0.5) / height * 180
    return to_vector(azimuth, elevation[:, None])


@dataclass(frozen=True)
class Swap:
    """azimuth -> azimuth_sign * azimuth + turn, and elevation -> elevation_sign * elevation.

    What that does to labels, channels and pixels all follows from `matrix`.
    """

    number: int
    azimuth_sign: int
    turn: int
    elevation_sign: int

    @cached_property
    def matrix(self) -> np.ndarray:
        cos, sin = np.cos(np.radians(self.turn)), np.sin(np.radians(self.turn))
        rotation = np.rint([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        return rotation @ np.diag([1, self.azimuth_sign, self.elevation_sign])

    @cached_property
    def foa_channels(self) -> tuple[np.ndarray, np.ndarray]:
        """For each new FOA channel, the old channel that it copies, and the sign."""
        mixing = np.eye(FOA_CHANNELS, dtype=np.float32)
        mixing[1:, 1:] = self.matrix[np.ix_(FOA_AXES, FOA_AXES)]
        return np.abs(mixing).argmax(axis=1), mixing.sum(axis=1)

    @cached_property
    def mic_channels(self) -> np.ndarray:
        """For each capsule, the one that used to face the sources as it now does."""
        return (CAPSULES @ self.vectors(CAPSULES).T).argmax(axis=1)

    def vectors(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.matrix.T

    def audio(self, samples: np.ndarray, form: AudioFormat = "foa") -> np.ndarray:
        """Swap audio of shape (samples, 4)."""
        if form == "mic":
            return samples[:, self.mic_channels]
        channels, signs = self.foa_channels
        return samples if self == IDENTITY else samples[:, channels] * signs

    def pixel_sources(self, height: int, width: int) -> np.ndarray:
        """For each new pixel, the flat index of the old pixel that it copies."""
        rows, columns = to_pixel(pixel_directions(height, width) @ self.matrix, height, width)
        return rows * width + columns


CAPSULES = to_vector([45, -45, 135, -135], [35, -35, -35, 35])
SWAPS = (
    Swap(1, +1, -90, -1),
    Swap(2, -1, -90, +1),
    Swap(3, +1, 0, +1),
    Swap(4, -1, 0, -1),
    Swap(5, +1, 90, -1),
    Swap(6, -1, 90, +1),
    Swap(7, +1, 180, +1),
    Swap(8, -1, 180, -1),
)
IDENTITY = SWAPS[2]
