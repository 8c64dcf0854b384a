"""From rows for each frame to events with an onset and an offset."""

import csv
import io
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seld.events.table import FRAMES_PER_SECOND, Events
from seld.metrics.matching import match
from seld.spatial import angle_between, to_angles

MAX_STEP_DEGREES = 30  # from one frame to the next; beyond it, another source has begun
_FORMULA_STARTS = ("=", "+", "-", "@")


class Event(NamedTuple):
    onset: float  # seconds
    offset: float
    class_name: str
    azimuth: float  # degrees; these three are means over the event
    elevation: float
    distance: float  # metres; NaN from a model that has not learnt it


def event_list(frames: Events, classes: Sequence[str]) -> list[Event]:
    """In the order of their onsets."""
    frames = frames.in_order()
    earlier, later = match(frames.shifted(1), frames, len(classes))
    goes_on = angle_between(frames.direction[earlier], frames.direction[later]) <= MAX_STEP_DEGREES
    first = np.arange(len(frames))
    first[later[goes_on]] = earlier[goes_on]
    while (first != first[first]).any():
        first = first[first]
    firsts, event_of, lengths = np.unique(first, return_inverse=True, return_counts=True)
    sums = np.zeros((len(firsts), 4))
    np.add.at(sums, event_of, np.column_stack([frames.direction, frames.distance]))
    onsets, names = frames.frame[firsts], [classes[c] for c in frames.class_id[firsts]]
    times = (np.stack([onsets, onsets + lengths]) / FRAMES_PER_SECOND).tolist()
    places = np.stack([*to_angles(sums[:, :3]), sums[:, 3] / lengths]).tolist()
    return list(map(Event, times[0], times[1], names, *places, strict=True))


def event_list_csv(events: Sequence[Event]) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["onset_s", "offset_s", "class", "azimuth", "elevation", "distance_m"])
    for onset, offset, name, azimuth, elevation, distance in events:
        # A spreadsheet would run such a name as a formula.
        name = f"'{name}" if name.lstrip().startswith(_FORMULA_STARTS) else name
        metres = "" if math.isnan(distance) else f"{distance:.2f}"
        writer.writerow([onset, offset, name, round(azimuth), round(elevation), metres])
    return text.getvalue()
