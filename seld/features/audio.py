"""Four log-mel spectra, then FOA's intensity along Y, Z and X, or MIC's six GCC-PHAT."""

import math
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from seld.features import gcc_phat
from seld.features.settings import AudioFeatureSettings
from seld.io.audio import FRAME_SAMPLES, SAMPLE_RATE
from seld.io.blocks import in_blocks_of
from seld.spatial import FOA_CHANNELS, Swap

HOP = 480  # half of the window
FFT_SIZE = 1024
ROWS_PER_FRAME = FRAME_SAMPLES // HOP
POWER_FLOOR = 1e-10  # fixed, so that a frame's features depend on that frame alone
ENERGY_FLOOR = 1e-8
PLANE_WAVE_INTENSITY = 0.032  # in any band: three quarters, over the bins' spacing in Hz
DECIBELS_A_LOG = 10 / math.log(10)
BLOCK_ROWS = 50
MEL_GROUPS = 8

_ENERGY_WEIGHTS = np.array([1, 1 / 3, 1 / 3, 1 / 3], np.float32)
_WINDOW = np.pad(np.hanning(2 * HOP + 1)[:-1], (0, FFT_SIZE - 2 * HOP)).astype(np.float32)


def audio_features(
    blocks: Iterable[np.ndarray], settings: AudioFeatureSettings
) -> Iterator[np.ndarray]:
    """Row t is centred on sample 480 t. There are floor(samples / 480) rows in all."""
    previous_hop = np.zeros((FOA_CHANNELS, HOP), np.float32)
    padded = np.zeros((FOA_CHANNELS, BLOCK_ROWS, FFT_SIZE), np.float32)
    for block in in_blocks_of(BLOCK_ROWS * HOP, blocks):
        if rows := len(block) // HOP:
            hops, windowed = (
                block[: rows * HOP].T.reshape(FOA_CHANNELS, rows, HOP),
                padded[:, :rows],
            )
            windowed[:, 0, :HOP] = previous_hop
            windowed[:, 1:, :HOP] = hops[:, :-1]
            windowed[:, :, HOP : 2 * HOP] = hops
            windowed *= _WINDOW
            previous_hop = hops[:, -1]
            yield _features(windowed, settings)


def swap_columns(swap: Swap, settings: AudioFeatureSettings) -> tuple[np.ndarray, np.ndarray]:
    """ACS on features: for each new column, the old one that it copies, and the sign."""
    bands = settings.mel_bands
    columns = np.arange(settings.channels * bands).reshape(-1, bands)
    if settings.format == "mic":
        pairs = FOA_CHANNELS * bands + gcc_phat.swapped_columns(swap, bands)
        return np.append(columns[swap.mic_channels], pairs), np.ones(columns.size, np.float32)
    channels, signs = swap.foa_channels
    sources = np.append(columns[channels], columns[channels[1:] + FOA_CHANNELS - 1])
    return sources, np.append(abs(signs), signs[1:]).repeat(bands)


def frames_in(rows: int) -> int:
    """The label frames that these feature rows reach into."""
    return -(-rows // ROWS_PER_FRAME)


def mel_filters(bands: int) -> np.ndarray:
    """Slaney's triangles of equal area, (bins, bands): linear up to 1 kHz, logarithmic above."""
    knee, mels_an_octave = 15, 27 / np.log2(6.4)
    mels = np.linspace(0, knee + mels_an_octave * np.log2(SAMPLE_RATE / 2000), bands + 2)
    edges = 1000 * np.where(mels < knee, mels / knee, 2 ** ((mels - knee) / mels_an_octave))
    bins = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
    corners = [edges[band : band + 3] for band in range(bands)]
    triangles = [np.interp(bins, hz, [0, 2 / (hz[2] - hz[0]), 0]) for hz in corners]
    return np.stack(triangles, axis=1).astype(np.float32)


@cache
def _mel_groups(bands: int) -> list[tuple[slice, np.ndarray]]:
    """The mel matrix is nearly all zeros: each group of bands needs only some of the bins."""
    groups = []
    for filters in np.array_split(mel_filters(bands).repeat(2, axis=0), MEL_GROUPS, axis=1):
        used = np.flatnonzero(filters.any(axis=1))
        bins = slice(used[0], used[-1] + 1)
        groups.append((bins, np.ascontiguousarray(filters[bins])))
    return groups


def _features(windowed: np.ndarray, settings: AudioFeatureSettings) -> np.ndarray:
    from scipy.fft import rfft  # eight times as fast as NumPy's, but slow to import

    spectra, bands = rfft(windowed), settings.mel_bands
    # Real and imaginary parts stay side by side. Their products are summed by the mel filters.
    parts = spectra.view(np.float32)
    if settings.format == "mic":
        power = _in_bands(np.square(parts), bands)
        features = np.concatenate([power, gcc_phat.gcc_phat(spectra, bands)])
    else:
        features = _in_bands(_power_and_intensity(parts), bands)
    levels = np.maximum(features[:FOA_CHANNELS], POWER_FLOOR)
    features[:FOA_CHANNELS] = DECIBELS_A_LOG * np.log(levels)  # log10 takes five times as long
    return features.swapaxes(0, 1).reshape(spectra.shape[1], -1)


def _power_and_intensity(parts: np.ndarray) -> np.ndarray:
    linear = np.empty((2 * FOA_CHANNELS - 1, *parts.shape[1:]), np.float32)
    squares = np.square(parts, out=linear[:FOA_CHANNELS])
    weights = _ENERGY_WEIGHTS @ squares.reshape(FOA_CHANNELS, -1)
    weights[::2] = weights[1::2] = 1 / (weights[::2] + weights[1::2] + ENERGY_FLOOR)
    weights *= parts[0].ravel()
    np.multiply(parts[1:], weights.reshape(parts.shape[1:]), out=linear[FOA_CHANNELS:])
    return linear


def _in_bands(linear: np.ndarray, bands: int) -> np.ndarray:
    flat = linear.reshape(-1, linear.shape[-1])
    mel = np.hstack([flat[:, used] @ filters for used, filters in _mel_groups(bands)])
    return mel.reshape(*linear.shape[:2], bands)
