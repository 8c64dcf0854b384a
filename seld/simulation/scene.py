"""What sounds in a scene, when, and where."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import soxr
from scipy import fft

from seld.events.table import FRAMES_PER_SECOND, Events
from seld.io.audio import FRAME_SAMPLES, SAMPLE_RATE
from seld.rooms.room import Motion, Room
from seld.simulation import sox
from seld.simulation.bank import SoundBank, frame_levels, sounding_frames, whole_frames
from seld.simulation.convolution import Piece, add_convolved
from seld.simulation.settings import SceneSettings
from seld.spatial import to_unit

FADE_SAMPLES = 120
REPEAT_PAUSE_FRAMES = (0, 3, 4, 5)  # none so short that it would be labelled
DIRECTIVITY_FACTORS = (1, 3)  # a talker's is about 2: it excites the room half as much
COLOURING_TAPS = 1024
_FILTER_PITCHES = np.log(fft.rfftfreq(COLOURING_TAPS, 1 / SAMPLE_RATE) + 1)
_COLOURING_PITCHES = np.log(np.geomspace(100, SAMPLE_RATE / 2, 8))
_DrawClip = Callable[[np.random.Generator], tuple[int | None, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Source:
    class_id: int | None  # None for an interferer, which gets no label
    start: int  # the first frame
    samples: np.ndarray  # as heard at 1 m in free field; silent wherever `sounding` is false
    sounding: np.ndarray  # for each frame
    spots: np.ndarray  # the room's own names for the positions
    positions: np.ndarray  # at the middle of each frame; just one if the source is still
    reflected_gain: float

    @property
    def path(self) -> np.ndarray:
        return np.broadcast_to(self.positions, (len(self.sounding), 3))


@dataclass(frozen=True, eq=False)
class Scene:
    frames: int
    room: Room
    sources: list[Source]
    background_level: float

    @classmethod
    def draw(
        cls, rng: np.random.Generator, bank: SoundBank, room: Room, settings: SceneSettings
    ) -> Scene:
        layers: list[tuple[_DrawClip, float]] = [
            (bank.draw, settings.density)
        ] * settings.max_overlap
        if bank.interferers and settings.interferer_density:
            layers.append((bank.draw_interferer, settings.interferer_density))
        sources = [
            _draw_source(rng, draw_clip, room, settings, start, frames)
            for draw_clip, density in layers
            for start, frames in _draw_layer(rng, settings, density)
        ]
        background_level = 10 ** (rng.uniform(*settings.background_level) / 20)
        return cls(settings.seconds * FRAMES_PER_SECOND, room, sources, background_level)

    def events(self) -> Events:
        parts = []
        for number, source in enumerate(self.sources):
            if source.class_id is None:
                continue
            frames = np.flatnonzero(source.sounding)
            positions, each = source.path[frames], np.ones_like(frames)
            parts.append(
                Events(
                    source.start + frames,
                    source.class_id * each,
                    number * each,
                    to_unit(positions),
                    np.linalg.norm(positions, axis=1),
                )
            )
        return Events.concatenate(parts).in_order()


def _draw_layer(
    rng: np.random.Generator, settings: SceneSettings, density: float
) -> Iterator[tuple[int, int]]:
    """The first frames and lengths of events that follow each other."""
    end = settings.seconds * FRAMES_PER_SECOND
    mean_gap = np.mean(settings.event_seconds) * (1 / density - 1) * FRAMES_PER_SECOND
    start = int(rng.exponential(mean_gap) * rng.random())
    while start < end:
        frames = round(rng.uniform(*settings.event_seconds) * FRAMES_PER_SECOND)
        yield start, min(frames, end - start)
        start += frames + int(rng.exponential(mean_gap))


def _draw_source(
    rng: np.random.Generator,
    draw_clip: _DrawClip,
    room: Room,
    settings: SceneSettings,
    start: int,
    frames: int,
) -> Source:
    class_id, clip = draw_clip(rng)
    samples = _fill(rng, clip, frames, settings)
    sounding = sounding_frames(frame_levels(samples))
    samples = _colour(rng, samples, settings.colouring_db) * _gate(sounding)
    if sounding.any():
        level = 10 ** (rng.uniform(*settings.level_at_1m) / 20)
        samples *= level / np.sqrt(np.square(frame_levels(samples)[sounding]).mean())
    motion = Motion(settings.distance, settings.moving_share, settings.max_speed)
    spots = room.draw_spots(rng, motion, frames)
    reflected_gain = rng.uniform(*DIRECTIVITY_FACTORS) ** -0.5
    return Source(class_id, start, samples, sounding, spots, room.positions(spots), reflected_gain)


def _fill(
    rng: np.random.Generator, clip: np.ndarray, frames: int, settings: SceneSettings
) -> np.ndarray:
    """An excerpt of a long clip, or a short one repeated, so that all classes sound as long."""
    length, speed = (
        frames * FRAME_SAMPLES,
        1 + rng.uniform(-settings.resampling, settings.resampling),
    )
    tempo = 1 + rng.uniform(-settings.tempo, settings.tempo) if settings.uses_sox else 1
    needed = int(length * speed * tempo)
    offset = rng.integers(max(len(clip) - needed, 0) + 1)
    excerpt = clip[offset : offset + needed]
    if settings.uses_sox:
        excerpt = sox.shifted(excerpt, rng.uniform(-1, 1) * settings.pitch_semitones, tempo)
    if settings.resampling:
        excerpt = soxr.resample(excerpt, SAMPLE_RATE * speed, SAMPLE_RATE, "LQ")
    pause = int(rng.choice(REPEAT_PAUSE_FRAMES)) * FRAME_SAMPLES
    return np.resize(np.pad(whole_frames(excerpt), (0, pause)), length)


def _colour(rng: np.random.Generator, samples: np.ndarray, spread_db: float) -> np.ndarray:
    """A random, smooth equalisation, with no delay."""
    knots = 10 ** (rng.normal(0, spread_db, len(_COLOURING_PITCHES)) / 20)
    gains = np.interp(_FILTER_PITCHES, _COLOURING_PITCHES, knots)
    taps = fft.fftshift(fft.irfft(gains.astype(np.float32)))
    coloured = np.zeros((1, COLOURING_TAPS // 2 + len(samples)), np.float32)
    add_convolved(coloured, [Piece(0, samples)], taps[None, None])
    return coloured[0, COLOURING_TAPS // 2 :]


def _gate(sounding: np.ndarray) -> np.ndarray:
    """1 in sounding frames and 0 elsewhere, with short fades inside the sounding ones."""
    gate = np.repeat(sounding[:, None], FRAME_SAMPLES, axis=1).astype(np.float32)
    fade = np.linspace(0, 1, FADE_SAMPLES)
    steps = np.diff(sounding.astype(int), prepend=0, append=0)
    gate[steps[:-1] > 0, :FADE_SAMPLES] = fade
    gate[steps[1:] < 0, -FADE_SAMPLES:] = fade[::-1]
    return gate.ravel()
