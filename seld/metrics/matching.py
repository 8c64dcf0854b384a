"""Pairing predictions with references of the same frame and class, at the least total angle."""

import math
from itertools import permutations

import numpy as np

from seld.events.table import Events
from seld.spatial import angle_between

MAX_ENUMERATED = 120  # pairings; larger problems go to SciPy, one at a time


def match(reference: Events, prediction: Events, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The paired rows of each table. Both must be `in_order`."""
    ref_cells, ref_first, ref_count = _cells(reference, classes)
    pred_cells, pred_first, pred_count = _cells(prediction, classes)
    _, in_ref, in_pred = np.intersect1d(ref_cells, pred_cells, True, return_indices=True)
    ref_first, ref_count = ref_first[in_ref], ref_count[in_ref]
    pred_first, pred_count = pred_first[in_pred], pred_count[in_pred]

    pairs = [np.zeros((2, 0), dtype=np.int64)]
    # Cells with the same numbers of sources are solved together.
    for refs, preds in set(zip(ref_count.tolist(), pred_count.tolist(), strict=True)):
        alike = (ref_count == refs) & (pred_count == preds)
        ref_start, pred_start = ref_first[alike, None], pred_first[alike, None]
        angles = angle_between(
            reference.direction[ref_start + np.arange(refs)][:, :, None],
            prediction.direction[pred_start + np.arange(preds)][:, None],
        )
        if refs <= preds:
            ref_places, pred_places = np.arange(refs), _cheapest_columns(angles)
        else:
            ref_places, pred_places = _cheapest_columns(angles.swapaxes(1, 2)), np.arange(preds)
        pairs.append(np.stack([ref_start + ref_places, pred_start + pred_places]).reshape(2, -1))
    ref_rows, pred_rows = np.concatenate(pairs, axis=1)
    return ref_rows, pred_rows


def _cells(events: Events, classes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cells = events.frame * classes + events.class_id
    return np.unique(cells, return_index=True, return_counts=True)


def _cheapest_columns(costs: np.ndarray) -> np.ndarray:
    """The best column for each row, in a stack of matrices that are no taller than wide."""
    _, rows, columns = costs.shape
    if math.perm(columns, rows) > MAX_ENUMERATED:
        from scipy.optimize import linear_sum_assignment  # its import outlasts most scoring

        return np.stack([linear_sum_assignment(cost)[1] for cost in costs])
    choices = np.array(list(permutations(range(columns), rows)))
    return choices[costs[:, np.arange(rows), choices].sum(axis=2).argmin(axis=1)]
