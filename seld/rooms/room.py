"""What a scene needs of a room."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seld.events.table import FRAMES_PER_SECOND
from seld.spatial import FOA_CHANNELS

SPEED_OF_SOUND = 343
DIFFUSE_GAINS = np.sqrt([1, 1 / 3, 1 / 3, 1 / 3], dtype=np.float32)  # SN3D
_CHANNEL_LAG = 2**16


@dataclass(frozen=True)
class Motion:
    reach: tuple[float, float]  # the nearest and farthest that a source may be
    moving_share: float
    max_speed: float

    def draw_walk(self, rng: np.random.Generator, frames: int) -> np.ndarray:
        """The metres walked by each frame."""
        return np.arange(frames) / FRAMES_PER_SECOND * rng.uniform(0.2, 1) * self.max_speed


class Room(Protocol):
    """A source at 1 m reaches W with a gain of 1, and with no delay, so labels keep time with it.

    A source has a spot for each frame, or just one if it is still. Only the room can read a spot.
    """

    @property
    def tail(self) -> np.ndarray | None:
        """Reverberation that `responses` leave out, since it is the same for every spot."""

    def draw_spots(self, rng: np.random.Generator, motion: Motion, frames: int) -> np.ndarray: ...

    def positions(self, spots: np.ndarray) -> np.ndarray:
        """In metres from the array."""

    def responses(self, spots: np.ndarray, reflected_gain: float) -> np.ndarray:
        """Of shape (spots, 4, taps)."""

    def background(self, rng: np.random.Generator, samples: int) -> np.ndarray:
        """Of shape (4, samples), with an RMS of 1 in W."""


def to_and_fro(walked: np.ndarray, length: float) -> np.ndarray:
    """The share of a way of this length at which one stands who turns round at its ends."""
    return 1 - abs(walked / length % 2 - 1)


def diffuse_noise(rng: np.random.Generator, samples: int) -> np.ndarray:
    """White noise from all directions alike, (4, samples), with an RMS of 1 in W."""
    return rng.standard_normal((FOA_CHANNELS, samples), np.float32) * DIFFUSE_GAINS[:, None]


def diffuse_background(rng: np.random.Generator, samples: int) -> np.ndarray:
    """Anywhere from nearly white to a low rumble."""
    from scipy.signal import lfilter  # a second to import, which a rerun with no work is spared

    pole = 1 - 10 ** rng.uniform(-2, -0.3)
    forward, back = np.array([[np.sqrt(1 - pole**2), 0], [1, -pole]], np.float32)
    # Stretches of one noise that start seconds apart are as incoherent as four noises.
    white = rng.standard_normal(samples + (FOA_CHANNELS - 1) * _CHANNEL_LAG, np.float32)
    stretches = sliding_window_view(lfilter(forward, back, white), samples)[::_CHANNEL_LAG]
    return stretches * DIFFUSE_GAINS[:, None]
