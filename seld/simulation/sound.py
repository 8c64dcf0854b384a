"""A scene's Ambisonic audio."""

from itertools import pairwise

import numpy as np

from seld.io.audio import FRAME_SAMPLES
from seld.rooms.room import Room
from seld.simulation.convolution import Piece, add_convolved
from seld.simulation.scene import Scene, Source

HEADROOM = 0.99
HALF_FRAME = FRAME_SAMPLES // 2
STAYS_AT_ONCE = 16
_RISE = np.hanning(2 * FRAME_SAMPLES + 1)[:FRAME_SAMPLES].astype(np.float32)
_FALL = 1 - _RISE


def render_audio(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    """Of shape (samples, 4)."""
    room, length = scene.room, scene.frames * FRAME_SAMPLES
    mix = room.background(rng, length)
    mix *= scene.background_level
    for source in scene.sources:
        _add_source(mix, source, room)
    if room.tail is not None:  # all sources share it, so the long convolution is done once
        into_room = np.zeros(length, np.float32)
        for source in scene.sources:
            start = source.start * FRAME_SAMPLES
            into_room[start : start + len(source.samples)] += source.samples * source.reflected_gain
        add_convolved(mix, [Piece(0, into_room)], room.tail[None])
    if (peak := max(mix.max(), -mix.min())) > HEADROOM:
        mix *= HEADROOM / peak
    return mix.T


def _add_source(mix: np.ndarray, source: Source, room: Room) -> None:
    """Each stay at a spot has its own response, and fades into the next within 100 ms."""
    spots, frames = source.spots, len(source.sounding)
    moves = np.flatnonzero(np.diff(spots.reshape(len(spots), -1), axis=0).any(axis=1)) + 1
    stays = [
        (first, end)
        for first, end in pairwise([0, *moves.tolist(), frames])
        if source.sounding[max(first - 1, 0) : end + 1].any()
    ]
    for done in range(0, len(stays), STAYS_AT_ONCE):
        batch, pieces = stays[done : done + STAYS_AT_ONCE], []
        for number, (first, end) in enumerate(batch):
            start = max(0, first * FRAME_SAMPLES - HALF_FRAME)
            samples = source.samples[start : end * FRAME_SAMPLES + HALF_FRAME].copy()
            if first:
                samples[:FRAME_SAMPLES] *= _RISE
            if end < frames:
                samples[-FRAME_SAMPLES:] *= _FALL
            pieces.append(Piece(source.start * FRAME_SAMPLES + start, samples, number))
        visited = spots[[first for first, _ in batch]]
        add_convolved(mix, pieces, room.responses(visited, source.reflected_gain))
