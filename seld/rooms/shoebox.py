"""A simulated room: image sources for the first 56 ms, and a diffuse tail under and after them."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import fft

from seld.io.audio import SAMPLE_RATE
from seld.rooms.room import SPEED_OF_SOUND, Motion, diffuse_background, diffuse_noise, to_and_fro
from seld.spatial import FOA_CHANNELS, foa_gains, to_unit, to_vector

EARLY_TAPS = 1344
WALL_CLEARANCE = 0.15
SOURCE_HEIGHTS = (0.1, 2.1)
TAIL_ONSET_SECONDS = 0.04

# How often each image is mirrored along each axis, up to three reflections in all.
_MIRRORINGS = np.array([n for n in product(range(-3, 4), repeat=3) if sum(map(abs, n)) <= 3])
_BAND_CENTRES = np.log([250, 1500, 8000])


@dataclass(frozen=True, eq=False)
class Shoebox:
    """A spot is a position."""

    size: np.ndarray
    array: np.ndarray  # from the room's corner
    turn: np.ndarray  # from the array's axes to the walls'
    reflection: np.ndarray  # of the walls across each axis
    tail: np.ndarray  # (4, samples); the same wherever the source is

    @classmethod
    def draw(cls, rng: np.random.Generator, rt60_range: tuple[float, float]) -> Shoebox:
        size = rng.uniform([4, 3.5, 2.5], [12, 9, 4])
        array = np.append(size[:2] * rng.uniform(0.3, 0.7, 2), rng.uniform(1.0, 1.7))
        heading = rng.uniform(0, 360)
        turn = np.stack([to_vector(heading, 0), to_vector(heading + 90, 0), [0, 0, 1]])
        rt60 = rng.uniform(*rt60_range)
        surface = 2 * (size * np.roll(size, 1)).sum()
        absorption = 1 - np.exp(-0.161 * size.prod() / (surface * rt60))  # Eyring
        specular_share = rng.uniform(0.3, 0.8, 3)
        reverberant_energy = 16 * np.pi * (1 - absorption) / (surface * absorption)
        return cls(
            size,
            array,
            turn,
            np.sqrt((1 - absorption) * specular_share),
            _tail(rng, rt60, reverberant_energy),
        )

    def draw_spots(self, rng: np.random.Generator, motion: Motion, frames: int) -> np.ndarray:
        """A moving source goes to and fro on a line, and around the array if that nears it."""
        origin = self._draw_position(rng, motion.reach)
        if rng.random() >= motion.moving_share:
            return origin[None]
        stride = self._draw_position(rng, motion.reach) - origin
        along = to_and_fro(motion.draw_walk(rng, frames), float(np.linalg.norm(stride)))
        line = origin + stride * along[:, None]
        nearest = min(motion.reach[0], float(np.linalg.norm(origin)))
        return to_unit(line) * np.maximum(np.linalg.norm(line, axis=1, keepdims=True), nearest)

    def positions(self, spots: np.ndarray) -> np.ndarray:
        return spots

    def background(self, rng: np.random.Generator, samples: int) -> np.ndarray:
        return diffuse_background(rng, samples)

    def responses(self, spots: np.ndarray, reflected_gain: float) -> np.ndarray:
        source = (spots @ self.turn + self.array)[:, None]
        mirrored = np.where(_MIRRORINGS % 2, self.size - source, source)
        images = (_MIRRORINGS * self.size + mirrored - self.array) @ self.turn.T
        paths = np.linalg.norm(images, axis=-1)
        detours = paths - np.linalg.norm(spots, axis=-1, keepdims=True)
        taps = np.rint(detours / SPEED_OF_SOUND * SAMPLE_RATE).astype(int)
        losses = (self.reflection ** abs(_MIRRORINGS)).prod(axis=1)
        losses[_MIRRORINGS.any(axis=1)] *= reflected_gain
        gains = foa_gains(images / paths[..., None]) * (losses / paths)[..., None]

        responses = np.zeros((len(spots), FOA_CHANNELS, EARLY_TAPS), np.float32)
        rows, kept = np.nonzero(taps < EARLY_TAPS)
        np.add.at(responses.swapaxes(1, 2), (rows, taps[rows, kept]), gains[rows, kept])
        return responses

    def _draw_position(self, rng: np.random.Generator, reach: tuple[float, float]) -> np.ndarray:
        distance = np.exp(rng.uniform(*np.log(reach)))
        rise = rng.uniform(*SOURCE_HEIGHTS) - self.array[2]
        elevation = np.degrees(np.arcsin(np.clip(rise / distance, -0.9, 0.9)))
        direction = to_vector(rng.uniform(-180, 180), elevation)
        along_walls = direction @ self.turn
        room_left = np.where(along_walls > 0, self.size - self.array, self.array) - WALL_CLEARANCE
        return direction * min(distance, (room_left / np.maximum(abs(along_walls), 1e-9)).min())


def _tail(rng: np.random.Generator, rt60: float, energy: float) -> np.ndarray:
    """Noise in three bands, of which the lowest dies slowest."""
    band_rt60 = rt60 * np.array([rng.uniform(1, 1.3), 1, rng.uniform(0.5, 0.9)])
    samples = fft.next_fast_len(int(band_rt60[0] * SAMPLE_RATE), real=True)
    time = np.arange(samples) / SAMPLE_RATE
    pitch = np.log(fft.rfftfreq(samples, 1 / SAMPLE_RATE) + 1)
    spectrum = fft.rfft(diffuse_noise(rng, samples))
    tail = sum(
        fft.irfft(spectrum * np.interp(pitch, _BAND_CENTRES, band), samples)
        * 1e-3 ** (time / decay)
        for band, decay in zip(np.eye(3), band_rt60, strict=True)
    )
    # Scaled as if it began at once: what the slow onset takes away, the image sources supply.
    tail *= np.sqrt(energy / np.square(1e-3 ** (time / rt60)).sum())
    return (tail * np.minimum(time / TAIL_ONSET_SECONDS, 1)).astype(np.float32)
