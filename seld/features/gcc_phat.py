"""GCC-PHAT between each pair of the MIC format's four capsules, lag by lag."""

from functools import cache
from itertools import combinations

import numpy as np

from seld.spatial import Swap

PAIRS = list(combinations(range(4), 2))
_SMALLEST = np.float32(1e-20)


def gcc_phat(spectra: np.ndarray, lags: int) -> np.ndarray:
    """From (4, rows, bins) to (pairs, rows, lags). A lag is positive if the second hears later."""
    phases = spectra * (1 / (abs(spectra) + _SMALLEST))
    first, second = map(list, zip(*PAIRS, strict=True))
    crossed = phases[first].conj() * phases[second]
    return crossed.view(np.float32) @ _inverse_transform(spectra.shape[-1], lags)


def swapped_columns(swap: Swap, lags: int) -> np.ndarray:
    """For each new pair and lag, the old column that it copies. A reversed pair runs backwards."""
    forwards, rows = np.arange(lags), []
    for pair in PAIRS:
        first, second = swap.mic_channels[list(pair)].tolist()
        order = forwards if first < second else (lags // 2 * 2 - forwards) % lags
        rows.append(lags * PAIRS.index((min(first, second), max(first, second))) + order)
    return np.array(rows)


@cache
def _inverse_transform(bins: int, lags: int) -> np.ndarray:
    """From interleaved real and imaginary parts to just the lags that are kept."""
    size = 2 * (bins - 1)
    angles = 2 * np.pi / size * np.outer(np.arange(bins), np.arange(lags) - lags // 2)
    waves = np.stack([np.cos(angles), -np.sin(angles)], axis=1) * 2 / size
    waves[[0, -1]] /= 2
    if lags % 2 == 0:  # the first lag has no opposite; as the mean of both, it survives a swap
        waves[:, 1, 0] = 0
    return waves.reshape(2 * bins, lags).astype(np.float32)
