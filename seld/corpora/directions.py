"""Holding labelled directions against those that the audio's own intensity gives."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import permutations, product

import numpy as np

from seld.events.table import FRAMES_PER_SECOND, Events
from seld.io.foa import HOW_TO_DECLARE, Foa
from seld.io.listening import SNIPPETS, level_problem, listen
from seld.spatial import angle_between, to_angles, to_unit

CELL_DEGREES = 20  # a source counts once in each such cell, however long it stays there
MIN_SIGHTINGS, MIN_SIGHTINGS_A_ROOM, MIN_SIGHTINGS_UNRELATED = 6, 12, 30
CLOSE_DEGREES, FITTING_DEGREES, UNRELATED_DEGREES = 8, 30, 65  # median errors
MIN_GAIN_DEGREES, MIN_STANDARD_ERRORS = 8, 4
AS_GOOD_DEGREES = 2

# What the labels' x, y and z are heard as.
_CAUSES = {
    "x -y z": "left and right are mirrored; azimuth must grow to the left",
    "x y -z": "up and down are mirrored; elevation must grow upwards",
    "-x y z": "front and back are mirrored; azimuth 0 must be the front",
    "z x y": f"the channels are in FuMa's order, W, X, Y, Z; declare fuma {HOW_TO_DECLARE}",
    "y z x": "the channels are in ACN order already; do not declare fuma",
    "y x z": "the X and Y channels are exchanged, or azimuth runs clockwise from the left",
    "x z y": "the Y and Z channels are exchanged; the order must be W, Y, Z, X",
    "z y x": "the X and Z channels are exchanged; the order must be W, Y, Z, X",
    "-y x z": "the audio is turned; add 90 degrees to the azimuth",
    "-x -y z": "the audio is turned; add 180 degrees to the azimuth",
    "y -x z": "the audio is turned; take 90 degrees from the azimuth",
    "x -y -z": "the microphone was upside down; negate azimuth and elevation",
}
_ARRANGEMENTS = [
    " ".join(map(str.__add__, signs, axes, strict=True))
    for axes in permutations("xyz")
    for signs in product(("", "-"), repeat=3)
]


def sightings(sound: Foa, events: Events) -> np.ndarray:
    """A row for each source and place where it sounds alone: labelled x, y, z; heard; level."""
    solo = events[np.bincount(events.frame)[events.frame] == 1]
    solo = solo[np.arange(0, len(solo), max(1, -(-len(solo) // SNIPPETS)))]
    clear, heard, levels = listen(sound, (solo.frame / FRAMES_PER_SECOND).tolist())
    solo, places = solo[clear], defaultdict(list)
    cells = np.rint(np.column_stack(to_angles(solo.direction)) / CELL_DEGREES)
    keys = np.column_stack([solo.class_id, solo.source, cells]).tolist()
    for key, row in zip(keys, np.column_stack([solo.direction, heard, levels]), strict=True):
        places[tuple(key)].append(row)
    return np.array([np.mean(rows, axis=0) for rows in places.values()]).reshape(-1, 7)


def direction_problems(rooms: Mapping[str, np.ndarray], is_declared: bool) -> list[str]:
    """From each room's sightings. Single rooms are named only where some others are right."""

    def problem(rows: np.ndarray) -> str | None:
        return _misarranged(rows) or (None if is_declared else level_problem(rows[:, 6]))

    everywhere = np.concatenate([np.zeros((0, 7)), *rooms.values()])
    judged = {r: problem(rows) for r, rows in rooms.items() if len(rows) >= MIN_SIGHTINGS_A_ROOM}
    faulty = [f"{room}: {found}" for room, found in judged.items() if found]
    overall = len(everywhere) >= MIN_SIGHTINGS and (problem(everywhere) or _unrelated(everywhere))
    if overall and not 0 < 2 * len(faulty) <= len(judged):
        return [f"all rooms: {overall}"]
    return faulty


def _misarranged(rows: np.ndarray) -> str | None:
    labelled, heard = to_unit(rows[:, :3]), to_unit(rows[:, 3:6])
    errors = {name: angle_between(_arranged(labelled, name), heard) for name in _ARRANGEMENTS}
    best = min(errors, key=lambda n: errors[n].mean() - AS_GOOD_DEGREES * (n in _CAUSES))
    gains = errors["x y z"] - errors[best]
    fits_closely = np.median(errors[best]) <= CLOSE_DEGREES  # which chance seldom does
    doubt = MIN_STANDARD_ERRORS / (1 + fits_closely) * gains.std(ddof=1) / np.sqrt(len(gains))
    needed = max(MIN_GAIN_DEGREES, doubt)
    if best == "x y -z" and np.cov(labelled[:, 2], heard[:, 2])[0, 1] >= 0:
        needed = max(needed, FITTING_DEGREES)  # a floor alone pulls every direction down
    if gains.mean() >= needed and np.median(errors[best]) <= FITTING_DEGREES:
        cause = _CAUSES.get(best, f"x, y and z are heard as {best}; the order must be W, Y, Z, X")
        return f"{_apart(errors['x y z'])}, but {np.median(errors[best]):.0f} if {cause}"
    return None


def _unrelated(rows: np.ndarray) -> str | None:
    labelled = to_unit(rows[:, :3])
    errors = angle_between(labelled, to_unit(rows[:, 3:6]))
    if len(rows) < MIN_SIGHTINGS_UNRELATED or np.median(errors) < UNRELATED_DEGREES:
        return None
    if abs(np.array(to_angles(labelled))).max() <= 2 * np.pi:
        return f"{_apart(errors)}; the angles look like radians, but must be degrees"
    return f"{_apart(errors)}; is W the first channel, and are these the recordings' own labels?"


def _apart(errors: np.ndarray) -> str:
    return f"sounds come from a median {np.median(errors):.0f} degrees off their labels"


def _arranged(vectors: np.ndarray, name: str) -> np.ndarray:
    axes = name.split()
    return vectors[:, ["xyz".index(axis[-1]) for axis in axes]] * [3 - 2 * len(a) for a in axes]
