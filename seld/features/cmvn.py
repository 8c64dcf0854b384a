"""Global mean and variance statistics, in Kaldi's form.

Row 0 holds each column's sum and then the number of rows; row 1 the sums of squares, and 0.
"""

from collections.abc import Iterable

import numpy as np

from seld.features.audio import swap_columns
from seld.features.settings import AudioFeatureSettings
from seld.spatial import Swap

MIN_DEVIATION = 1e-6


def accumulate(blocks: Iterable[np.ndarray], columns: int) -> np.ndarray:
    stats = np.zeros((2, columns + 1))
    for block in blocks:
        block = block.astype(np.float64)
        stats[0] += np.append(block.sum(axis=0), len(block))
        stats[1, :-1] += np.einsum("ij,ij->j", block, block)
    return stats


def swapped(stats: np.ndarray, swap: Swap, settings: AudioFeatureSettings) -> np.ndarray:
    """The statistics that the same audio features would have after a swap."""
    columns, signs = swap_columns(swap, settings)
    moments = stats[:, columns]
    moments[0] *= signs
    return np.hstack([moments, stats[:, -1:]])


def mean_and_deviation(stats: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, mean_square = stats[:, :-1] / stats[0, -1]
    return mean, np.sqrt(np.maximum(mean_square - mean**2, MIN_DEVIATION**2))
