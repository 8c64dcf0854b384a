"""Streams of arrays that are cut along their first axis."""

from collections.abc import Iterable, Iterator

import numpy as np


def in_blocks_of(size: int, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The same rows, cut again. Only the last block may be shorter."""
    pending, rows = [], 0
    for block in blocks:
        pending.append(block)
        rows += len(block)
        if rows >= size:
            joined = np.concatenate(pending) if len(pending) > 1 else block
            rows %= size
            whole = len(joined) - rows
            yield from (joined[start : start + size] for start in range(0, whole, size))
            pending = [joined[whole:]] if rows else []
    if rows:
        yield np.concatenate(pending)
