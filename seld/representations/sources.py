"""Labels as a dense array, which batches carry and every representation learns from."""

import numpy as np

from seld.events.table import Events

MAX_SOURCES = 3  # of one class in one frame


def source_positions(events: Events, frames: int, classes: int) -> np.ndarray:
    """(frames, classes, sources, 3) in metres, nearest first, and zeros where there is none.

    Where a class has more sources than places, the nearest are kept, for they are heard best.
    The order depends on the frame alone, so it is the same in every crop and under every swap.
    """
    events = events[np.lexsort((events.source, events.distance, events.class_id, events.frame))]
    ranks = events.ranks()
    kept, places = events[ranks < MAX_SOURCES], ranks[ranks < MAX_SOURCES]
    positions = np.zeros((frames, classes, MAX_SOURCES, 3), np.float32)
    positions[kept.frame, kept.class_id, places] = kept.direction * kept.distance[:, None]
    return positions
