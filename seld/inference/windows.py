"""Cutting a stream of features into windows, and joining the windows' outputs again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from seld.features.audio import ROWS_PER_FRAME, frames_in
from seld.io.blocks import in_blocks_of


@dataclass(frozen=True)
class Window:
    start: int
    audio: np.ndarray
    weights: np.ndarray  # of each frame's output, against other windows' for the same frame


def windows(audio: Iterable[np.ndarray], frames: int, overlap: bool) -> Iterator[Window]:
    """The last one reaches back to be as long as the others."""
    hop = -(-frames // (1 + overlap))
    size = hop * (1 + overlap) * ROWS_PER_FRAME
    recent: np.ndarray | None = None
    end = covered = 0

    def window(rows: np.ndarray) -> Window:
        count = frames_in(len(rows))
        if overlap:  # a frame is heard best in the middle
            return Window(end - count, rows, np.hanning(count + 2)[1:-1] ** 0.5)
        return Window(end - count, rows, np.arange(end - count, end) >= covered)

    for block in in_blocks_of(hop * ROWS_PER_FRAME, audio):
        if missing := -len(block) % ROWS_PER_FRAME:
            block = np.pad(block, ((0, missing), (0, 0)), "edge")
        recent = (
            block if recent is None or len(block) == size else np.vstack([recent, block])[-size:]
        )
        end += frames_in(len(block))
        if len(recent) == size:
            yield window(recent)
            covered = end
    if recent is not None and not covered:
        yield window(recent)


def joined(outputs: Iterable[tuple[Window, np.ndarray]]) -> Iterator[tuple[int, np.ndarray]]:
    """Stretches of frames that no later window reaches, each after its first frame's number."""
    start, sums, totals = 0, *np.zeros((2, 0, 1, 1), np.float32)
    for window, output in outputs:
        done, weights = window.start - start, window.weights.reshape(-1, 1, 1).astype(np.float32)
        if done:
            yield start, sums[:done] / totals[:done]
        shared, output = len(sums) - done, output * weights
        if shared:
            output[:shared] += sums[done:]
            weights[:shared] += totals[done:]
        start, sums, totals = window.start, output, weights
    if len(sums):
        yield start, sums / totals
