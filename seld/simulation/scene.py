"""What sounds in a scene, when, and where."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import soxr
from scipy import fft

from seld.events.table import FRAMES_PER_SECOND, Events
from seld.io.audio import FRAME_SAMPLES, SAMPLE_RATE
from seld.simulation.bank import SoundBank, frame_levels, sounding_frames, whole_frames
from seld.simulation.room import Room
from seld.simulation.settings import SceneSettings
from seld.spatial import to_unit

FADE_SAMPLES = 120
REPEAT_PAUSE_FRAMES = (0, 3, 4, 5)  # none so short that it would be labelled
DIRECTIVITY_FACTORS = (1, 3)  # a talker's is about 2: it excites the room half as much
_COLOURING_PITCHES = np.log(np.geomspace(100, SAMPLE_RATE / 2, 8))


@dataclass(frozen=True, eq=False)
class Source:
    class_id: int
    start: int  # the first frame
    samples: np.ndarray  # as heard at 1 m in free field; silent wherever `sounding` is false
    sounding: np.ndarray  # for each frame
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
    def draw(cls, rng: np.random.Generator, bank: SoundBank, settings: SceneSettings) -> "Scene":
        room = Room.draw(rng, settings.rt60)
        sources = [
            _draw_source(rng, bank, room, settings, start, frames)
            for _ in range(settings.max_overlap)
            for start, frames in _draw_layer(rng, settings)
        ]
        background_level = 10 ** (rng.uniform(*settings.background_level) / 20)
        return cls(settings.seconds * FRAMES_PER_SECOND, room, sources, background_level)

    def events(self) -> Events:
        parts = []
        for number, source in enumerate(self.sources):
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


def _draw_layer(rng: np.random.Generator, settings: SceneSettings) -> Iterator[tuple[int, int]]:
    """The first frames and lengths of events that follow each other."""
    end = settings.seconds * FRAMES_PER_SECOND
    mean_gap = np.mean(settings.event_seconds) * (1 / settings.density - 1) * FRAMES_PER_SECOND
    start = int(rng.exponential(mean_gap) * rng.random())
    while start < end:
        frames = round(rng.uniform(*settings.event_seconds) * FRAMES_PER_SECOND)
        yield start, min(frames, end - start)
        start += frames + int(rng.exponential(mean_gap))


def _draw_source(
    rng: np.random.Generator,
    bank: SoundBank,
    room: Room,
    settings: SceneSettings,
    start: int,
    frames: int,
) -> Source:
    class_id, clip = bank.draw(rng)
    samples = _fill(rng, clip, frames, settings.resampling)
    sounding = sounding_frames(frame_levels(samples))
    samples = _colour(rng, samples, settings.colouring_db) * _gate(sounding)
    if sounding.any():
        level = 10 ** (rng.uniform(*settings.level_at_1m) / 20)
        samples *= level / np.sqrt(np.square(frame_levels(samples)[sounding]).mean())
    positions = _draw_path(rng, room, settings, frames)
    reflected_gain = rng.uniform(*DIRECTIVITY_FACTORS) ** -0.5
    return Source(class_id, start, samples, sounding, positions, reflected_gain)


def _fill(rng: np.random.Generator, clip: np.ndarray, frames: int, resampling: float) -> np.ndarray:
    """An excerpt of a long clip, or a short one repeated, so that all classes sound as long."""
    length, speed = frames * FRAME_SAMPLES, 1 + rng.uniform(-resampling, resampling)
    needed = int(length * speed)
    offset = rng.integers(max(len(clip) - needed, 0) + 1)
    excerpt = soxr.resample(clip[offset : offset + needed], SAMPLE_RATE * speed, SAMPLE_RATE, "LQ")
    pause = int(rng.choice(REPEAT_PAUSE_FRAMES)) * FRAME_SAMPLES
    return np.resize(np.pad(whole_frames(excerpt), (0, pause)), length)


def _colour(rng: np.random.Generator, samples: np.ndarray, spread_db: float) -> np.ndarray:
    length = fft.next_fast_len(len(samples) + FRAME_SAMPLES, real=True)
    pitch = np.log(fft.rfftfreq(length, 1 / SAMPLE_RATE) + 1)
    knots = 10 ** (rng.normal(0, spread_db, len(_COLOURING_PITCHES)) / 20)
    gains = np.interp(pitch, _COLOURING_PITCHES, knots).astype(np.float32)
    return fft.irfft(fft.rfft(samples, length) * gains, length)[: len(samples)]


def _gate(sounding: np.ndarray) -> np.ndarray:
    """1 in sounding frames and 0 elsewhere, with short fades inside the sounding ones."""
    gate = np.repeat(sounding[:, None], FRAME_SAMPLES, axis=1).astype(np.float32)
    fade = np.linspace(0, 1, FADE_SAMPLES)
    steps = np.diff(sounding.astype(int), prepend=0, append=0)
    gate[steps[:-1] > 0, :FADE_SAMPLES] = fade
    gate[steps[1:] < 0, -FADE_SAMPLES:] = fade[::-1]
    return gate.ravel()


def _draw_path(
    rng: np.random.Generator, room: Room, settings: SceneSettings, frames: int
) -> np.ndarray:
    """A moving source goes to and fro on a line, and around the array where the line nears it."""
    origin = room.draw_position(rng, settings.distance)
    if rng.random() >= settings.moving_share:
        return origin[None]
    stride = room.draw_position(rng, settings.distance) - origin
    speed = rng.uniform(0.2, 1) * settings.max_speed
    laps = np.arange(frames) / FRAMES_PER_SECOND * speed / np.linalg.norm(stride)
    line = origin + stride * (1 - abs(laps % 2 - 1))[:, None]
    nearest = min(settings.distance[0], float(np.linalg.norm(origin)))
    return to_unit(line) * np.maximum(np.linalg.norm(line, axis=1, keepdims=True), nearest)
