"""A scene's Ambisonic audio."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal

from seld.io.audio import FRAME_SAMPLES
from seld.simulation.room import Room, diffuse_noise
from seld.simulation.scene import Scene, Source
from seld.spatial import FOA_CHANNELS

HEADROOM = 0.99
HALF_FRAME = FRAME_SAMPLES // 2
_CROSSFADE = signal.windows.hann(2 * FRAME_SAMPLES, sym=False).astype(np.float32)


def render_audio(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    """Of shape (samples, 4)."""
    length = scene.frames * FRAME_SAMPLES
    mix = _background(rng, length) * np.float32(scene.background_level)
    into_room = np.zeros(length, np.float32)
    for source in scene.sources:
        start = source.start * FRAME_SAMPLES
        early = _spatialise(source, scene.room)[:, : length - start]
        mix[:, start : start + early.shape[1]] += early
        into_room[start : start + len(source.samples)] += source.samples * source.reflected_gain
    # All sources share the tail, so the long convolution is done once.
    mix += signal.oaconvolve(into_room[None], scene.room.tail, axes=1)[:, :length]
    return np.ascontiguousarray(mix.T) / np.float32(max(1, abs(mix).max() / HEADROOM))


def _spatialise(source: Source, room: Room) -> np.ndarray:
    """Each frame goes through the response at its own position, and fades into its neighbours."""
    frames = len(source.sounding)
    blocks = sliding_window_view(np.pad(source.samples, HALF_FRAME), 2 * FRAME_SAMPLES)
    windows = np.tile(_CROSSFADE, (frames, 1))
    windows[0, :FRAME_SAMPLES] = windows[-1, FRAME_SAMPLES:] = 1
    responses = room.early_responses(source.positions, source.reflected_gain)
    size = fft.next_fast_len(2 * FRAME_SAMPLES + responses.shape[-1] - 1, real=True)
    spectra = fft.rfft(blocks[::FRAME_SAMPLES] * windows, size)[:, None] * fft.rfft(responses, size)

    output = np.zeros((FOA_CHANNELS, (frames - 1) * FRAME_SAMPLES + size), np.float32)
    for frame, block in enumerate(fft.irfft(spectra, size)):
        output[:, frame * FRAME_SAMPLES :][:, :size] += block
    return output[:, HALF_FRAME:]


def _background(rng: np.random.Generator, length: int) -> np.ndarray:
    """Diffuse noise with an RMS of 1 in W, anywhere from nearly white to a low rumble."""
    pole = 1 - 10 ** rng.uniform(-2, -0.3)
    forward, back = np.array([[np.sqrt(1 - pole**2), 0], [1, -pole]], np.float32)
    return signal.lfilter(forward, back, diffuse_noise(rng, length))
