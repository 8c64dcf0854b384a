"""Scoring prediction files against reference files."""

import logging
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from seld.errors import SeldError, some_of
from seld.events.forms import read_labels, read_predictions
from seld.events.table import Events
from seld.io.files import by_name, find_files, room_in
from seld.metrics.scores import jackknife_intervals, macro_scores, micro_scores, scores_by_class
from seld.metrics.tally import Row, Rules, tally, tally_the_rest

log = logging.getLogger(__name__)

SCORES_FORMAT = 1
MAX_OVERLAP = 100  # sources of one class in one frame
_NO_DISTANCES = "has no distances, unlike the references; try --no-distance"


@dataclass(frozen=True)
class ScoringOptions:
    micro: bool = False
    segments: bool = False
    distance: bool = True  # where the references have it
    jackknife: bool = False
    reference_form: str | None = None
    prediction_form: str | None = None


def csv_files(references: Path, predictions: Path) -> tuple[dict[str, Path], dict[str, Path]]:
    """Those of each folder, by name."""
    labelled, predicted = (by_name(find_files(f, [".csv"])) for f in (references, predictions))
    if not labelled:
        raise SeldError(f"{references}: holds no .csv files")
    return labelled, predicted


def evaluate(
    references: Mapping[str, Path],
    predictions: Mapping[str, Path],
    classes: Sequence[str],
    options: ScoringOptions,
    rooms: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """The content of scores.json. Without `rooms`, a room is the 'room12' in a file's name."""
    if missing := sorted(references.keys() - predictions.keys()):
        raise SeldError(
            f"no prediction file for {some_of([references[name] for name in missing])}; "
            "a recording where nothing was detected needs an empty file"
        )
    if left_out := sorted(predictions.keys() - references.keys()):
        log.info("left out, for they have no reference: %s", ", ".join(left_out))

    names = sorted(references)
    # One at a time, so that memory does not grow with their number.
    read = lru_cache(1)(lambda n: read_labels(references[n], len(classes), options.reference_form))
    first = next(filter(read, names), names[0])
    has_distance = bool(read(first)) and not read(first).lacks_distance
    wants_distance = options.distance and not options.segments
    rules = Rules(len(classes), distance := wants_distance and has_distance, options.segments)
    official, whole = [], []
    for name in names:
        labels, form = read(name), options.prediction_form
        predicted = read_predictions(predictions[name], len(classes), form, has_distance)
        if wants_distance and not has_distance and labels and not labels.lacks_distance:
            raise SeldError(f"{references[first]}: {_NO_DISTANCES}")
        _check(references[name], labels, rules)
        _check(predictions[name], predicted, rules)
        official.append(tally(labels, predicted, rules))
        whole.append(official[-1] + tally_the_rest(labels, predicted, rules))

    average = micro_scores if options.micro else macro_scores
    total = np.sum(official, axis=0)
    by_room = defaultdict(list)
    for name, counts in zip(names, official, strict=True):
        by_room[rooms[name] if rooms else room_in(name) or "other"].append(counts)
    overall = average(total, rules)
    result = {
        "format": SCORES_FORMAT,
        **overall,
        "files": len(names),
        "average": "micro" if options.micro else "macro",
        "resolution": "1 s segments" if options.segments else "frames",
        "distance": distance,
        "whole_recording": average(np.sum(whole, axis=0), rules),
        "classes": list(classes),
        "per_class": {
            "references": total[Row.REFERENCES].astype(int),
            **scores_by_class(total, rules),
        },
        # A room seldom holds every class, and a macro average would charge it for the rest.
        "per_room": {
            room: {"files": len(tallies), **micro_scores(np.sum(tallies, axis=0), rules)}
            for room, tallies in by_room.items()
        },
        "predictions_without_reference": left_out,
    }
    if options.jackknife and len(names) > 1:
        partial = [average(total - counts, rules) for counts in official]
        result["jackknife_95"] = {
            key: jackknife_intervals(value, np.array([scores[key] for scores in partial]))
            for key, value in overall.items()
        }
    return _plain(result)


def _check(path: Path, events: Events, rules: Rules) -> None:
    if rules.distance and events.lacks_distance:
        raise SeldError(f"{path}: {_NO_DISTANCES}")
    if (crowded := events.frame[events.ranks() >= MAX_OVERLAP]).size:
        raise SeldError(f"{path}: over {MAX_OVERLAP} sources of one class in frame {crowded[0]}")


def _plain(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and math.isnan(value) else value
