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
_NEVER = 2**40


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

    @property
    def length(self) -> int:
        return FRAMES_PER_SECOND if self.segments else 1


def tally(reference: Events, prediction: Events, rules: Rules) -> np.ndarray:
    """As the official scorer does, which stops before the last labelled frame."""
    return _tally_between(reference, prediction, 0, _official_end(reference, rules), rules)


def tally_the_rest(reference: Events, prediction: Events, rules: Rules) -> np.ndarray:
    """What `tally` leaves out of the whole recording."""
    return _tally_between(reference, prediction, _official_end(reference, rules), _NEVER, rules)


def _official_end(reference: Events, rules: Rules) -> int:
    return -(-reference.last_frame // rules.length) * rules.length if reference else _NEVER


def _tally_between(
    reference: Events, prediction: Events, start: int, stop: int, rules: Rules
) -> np.ndarray:
    """A cell is one class in one segment; scoring by frame is scoring segments of one frame."""
    length, classes = rules.length, rules.classes
    reference, prediction = (e.between(start, stop).in_order() for e in (reference, prediction))

    both = [
        events.frame // length * classes + events.class_id for events in (reference, prediction)
    ]
    cells, cell_of = np.unique(np.concatenate(both), return_inverse=True)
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
