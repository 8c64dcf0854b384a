"""Overlap-add convolution of many pieces of sound, each with one of several responses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import fft

BLOCK_RESPONSES = 4  # a long piece is cut into blocks this many times the response's length
SHORTEST_BLOCK = 6000
BLOCKS_AT_ONCE = 8  # SciPy transforms four rows in the time of one


class Piece(NamedTuple):
    start: int
    samples: np.ndarray
    response: int = 0


def add_convolved(mix: np.ndarray, pieces: Sequence[Piece], responses: np.ndarray) -> None:
    """The mix is (channels, samples), and the responses (responses, channels, taps)."""
    taps, longest = responses.shape[-1], max(len(piece.samples) for piece in pieces)
    block = min(longest, max(BLOCK_RESPONSES * taps, SHORTEST_BLOCK))
    size = fft.next_fast_len(block + taps - 1, real=True)
    step, spectra = size - taps + 1, fft.rfft(responses, size)
    blocks = [
        Piece(start + offset, samples[offset : offset + step], response)
        for start, samples, response in pieces
        for offset in range(0, len(samples), step)
    ]
    for first in range(0, len(blocks), BLOCKS_AT_ONCE):
        batch = blocks[first : first + BLOCKS_AT_ONCE]
        padded = np.zeros((len(batch), 1, size), np.float32)
        for row, piece in zip(padded, batch, strict=True):
            row[0, : len(piece.samples)] = piece.samples
        products = spectra[[piece.response for piece in batch]]
        products *= fft.rfft(padded)
        for piece, convolved in zip(batch, fft.irfft(products, size), strict=True):
            target = mix[:, piece.start : piece.start + size]
            target += convolved[:, : target.shape[1]]
