"""One recording's counts. They add up, so any subset of recordings is scored from their sum."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from seld.events.table import FRAMES_PER_SECOND, Events
from seld.metrics.matching import match
from seld.spatial import angle_between

# The official scorer's rounding fails a match at exactly 20 degrees, common with whole degrees.
MAX_ANGLE = 20 - 1e-9
MAX_RELATIVE_DISTANCE_ERROR = 1


class Row(IntEnum):
    """The rows of a tally. Its columns are the classes."""

    REFERENCES = 0
    MATCHES = 1
    HITS = 2  # matches within both limits
    EXTRAS = 3
    MISSES = 4
    ANGLE = 5  # this and the next two are sums over the matches
    DISTANCE_ERROR = 6
    RELATIVE_DISTANCE_ERROR = 7
    ERRORS = 8  # substitutions, deletions and insertions; they have no class, so are in column 0


@dataclass(frozen=True)
class Rules:
    classes: int
    distance: bool = True
    segments: bool = False  # the 1 s segments of the challenges before 2024
    whole_recording: bool = False  # the official scorer stops before the last labelled frame


def tally(reference: Events, prediction: Events, rules: Rules) -> np.ndarray:
    """A cell is one class in one segment; scoring by frame is scoring segments of one frame."""
    length, classes = FRAMES_PER_SECOND if rules.segments else 1, rules.classes
    if reference and not rules.whole_recording:
        stop = -(-reference.last_frame // length) * length
        reference, prediction = reference.between(0, stop), prediction.between(0, stop)
    reference, prediction = reference.in_order(), prediction.in_order()

    both = Events.concatenate([reference, prediction])
    cells, cell_of = np.unique(both.frame // length * classes + both.class_id, return_inverse=True)
    ref_cell, pred_cell = np.split(cell_of, [len(reference)])
    ref_rank = reference.ranks()
    refs = _most_sources(ref_cell, ref_rank, len(cells))
    preds = _most_sources(pred_cell, prediction.ranks(), len(cells))

    ref_rows, pred_rows = match(reference, prediction, classes)
    angle = angle_between(reference.direction[ref_rows], prediction.direction[pred_rows])
    error = relative_error = np.zeros(len(ref_rows))
    if rules.distance:
        error = np.abs(reference.distance[ref_rows] - prediction.distance[pred_rows])
        relative_error = error / reference.distance[ref_rows]

    # Within a cell, the n-th reference of every frame forms one track, judged by its mean error.
    depth = int(refs.max(initial=1))
    tracks, track_of = np.unique(
        ref_cell[ref_rows] * depth + ref_rank[ref_rows], return_inverse=True
    )
    angle, error, relative_error = (
        np.bincount(track_of, values) / np.bincount(track_of)
        for values in (angle, error, relative_error)
    )
    hit = (angle <= MAX_ANGLE) & (relative_error <= MAX_RELATIVE_DISTANCE_ERROR)
    matches, hits, *sums = (
        np.bincount(tracks // depth, values, len(cells))
        for values in (np.ones(len(tracks)), hit, angle, error, relative_error)
    )

    # The official rule where both sound in a segment, but never at once: a miss a prediction.
    apart = (refs > 0) & (preds > 0) & (matches == 0)
    extras = np.where(apart, 0, np.maximum(preds - refs, 0))
    misses = np.where(apart, preds, np.maximum(refs - preds, 0))

    counts = np.zeros((len(Row), classes))
    for row, values in enumerate((refs, matches, hits, extras, misses, *sums)):
        counts[row] = np.bincount(cells % classes, values, classes)
    segment_of = np.unique(cells // classes, return_inverse=True)[1]
    wrong = np.bincount(segment_of, extras + matches - hits)
    counts[Row.ERRORS, 0] = np.maximum(wrong, np.bincount(segment_of, misses)).sum()
    return counts


def _most_sources(cell_of: np.ndarray, ranks: np.ndarray, cells: int) -> np.ndarray:
    most = np.zeros(cells, dtype=np.int64)
    np.maximum.at(most, cell_of, ranks + 1)
    return most
