"""The CSV forms of labels and predictions. Column orders and centimetres exist only here."""

import re
from pathlib import Path

import numpy as np

from seld.errors import SeldError
from seld.events.numbers import NumberTable, read_numbers
from seld.events.table import FRAMES_PER_SECOND, Events
from seld.spatial import to_angles, to_unit, to_vector

FORMS = {
    "starss23": ("frame", "class", "source", "azimuth", "elevation", "cm"),
    "metres": ("frame", "class", "source", "azimuth", "elevation", "metres"),
    "starss22": ("frame", "class", "source", "azimuth", "elevation"),
    "submission": ("frame", "class", "azimuth", "elevation", "cm"),
    "cartesian": ("frame", "class", "source", "x", "y", "z", "metres"),
}
MAX_FRAME = 7 * 24 * 3600 * FRAMES_PER_SECOND
MAX_CLASSES = 10_000
MAX_OVERHANG_SECONDS = 5  # some of STARSS23's labels outlast their audio by 3 s
# A median distance below this is no number of centimetres, and above it no number of metres.
UNIT_BOUNDARY = 20

_RANGES = {
    "frame": (0, MAX_FRAME),
    "source": (0, 2**31),
    "azimuth": (-180, 360),
    "elevation": (-90, 90),
    "cm": (0, 100_000),
    "metres": (0, 1000),
    **dict.fromkeys("xyz", (-UNIT_BOUNDARY, UNIT_BOUNDARY)),
}
_WHOLE = ("frame", "class", "source")
_HEADINGS = {
    "frame": r"frame.*",
    "class": r"(active|event|sound)?class.*",
    "source": r"(source|track)(id|idx|index|number.*)?(int)?",
    "azimuth": r"az(i|imuth)?(deg|degrees|int)?",
    "elevation": r"el(e|ev|evation)?(deg|degrees|int)?",
    "cm": r"(dist(ance)?)?(cm|centimet(re|er)s)",
    "metres": r"(dist(ance)?)?(m|met(re|er)s)",
    "distance": r"dist(ance)?(int)?",
    **{axis: axis for axis in "xyz"},
}


def read_labels(path: Path, classes: int = MAX_CLASSES, form: str | None = None) -> Events:
    return _read(path, classes, form, "starss22", are_labels=True)


def read_predictions(
    path: Path, classes: int = MAX_CLASSES, form: str | None = None, expect_distance: bool = True
) -> Events:
    usual = "submission" if expect_distance else "starss22"
    return _read(path, classes, form, usual, are_labels=False)


def require_within(events: Events, seconds: float, path: Path | None) -> None:
    if (labelled := events.last_frame / FRAMES_PER_SECOND) > seconds + MAX_OVERHANG_SECONDS:
        raise SeldError(
            f"{path}: runs to {labelled:.1f} s, but its recording lasts {seconds:.1f} s; "
            "label frames are 100 ms long"
        )


def to_csv(events: Events, form: str = "starss23") -> str:
    azimuth, elevation = to_angles(events.direction)
    columns = {
        "frame": events.frame,
        "class": events.class_id,
        "source": events.source,
        "azimuth": np.rint(azimuth).astype(int),
        "elevation": np.rint(elevation).astype(int),
        "metres": events.distance.round(4),
        "cm": np.rint(100 * np.nan_to_num(events.distance)).astype(int),
        **dict(zip("xyz", events.direction.T.round(6), strict=True)),
    }
    names = FORMS["starss22" if events.lacks_distance else form]
    rows = zip(*(columns[name].tolist() for name in names), strict=True)
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def _read(path: Path, classes: int, form: str | None, usual: str, are_labels: bool) -> Events:
    table = read_numbers(path, is_needed=column_named)
    if not len(table.values):
        if table.header and "frame" not in map(column_named, table.header):
            raise SeldError(f"{path}:1: holds text, but no rows of events")
        return Events.empty()

    # Five columns can fit two forms. The one that is usual for the file's role is tried first.
    candidates = [FORMS[form]] if form else _from_header(table) or list(FORMS.values())
    candidates.sort(key=lambda names: names != FORMS[usual])
    rows, width = table.values.shape
    # A pandas index may come without a header. In a narrower file it could be the frames.
    is_indexed = width > 6 and np.array_equal(table.values[:, 0], np.arange(rows))
    widths = [width, width - 1] if is_indexed and len(table.header) < width else [width]
    faults = []
    for names in (names for size in widths for names in candidates if len(names) == size):
        columns = dict(zip(names, table.values.T[-len(names) :], strict=True))
        fault = _range_fault(table, columns, classes, are_labels)
        fault = fault or (None if form else _unit_fault(table, columns))
        if not fault:
            return _to_events(columns)
        faults.append(fault)
    expected = ",".join(FORMS[form or "starss23"])
    width_fault = table.fault(0, f"{table.values.shape[1]} columns; expected {expected}")
    raise faults[0] if faults else width_fault


def column_named(heading: str) -> str | None:
    letters = re.sub(r"[^a-z]", "", heading)
    return next((name for name, known in _HEADINGS.items() if re.fullmatch(known, letters)), None)


def _from_header(table: NumberTable) -> list[tuple[str, ...]]:
    """The column orders that the header allows, if every heading is a known one."""
    names = [column_named(heading) or "" for heading in table.header]
    if len(names) != table.values.shape[1] or not all(names):
        return []
    orders = [
        tuple(unit if name == "distance" else name for name in names) for unit in ("cm", "metres")
    ]
    has_direction = {"azimuth", "elevation"} <= set(names) or set("xyz") <= set(names)
    if not (has_direction and {"frame", "class"} <= set(names) and len(set(names)) == len(names)):
        raise table.fault(0, "the header must name frame, class and a direction, once each")
    return orders


def _range_fault(
    table: NumberTable, columns: dict[str, np.ndarray], classes: int, are_labels: bool
) -> SeldError | None:
    for name, values in columns.items():
        low, high = (0, classes - 1) if name == "class" else _RANGES[name]
        checks = {f"is not in the range {low} to {high}": (values >= low) & (values <= high)}
        if name in _WHOLE:
            checks["is not a whole number"] = values == np.rint(values)
        if are_labels and name in ("cm", "metres"):
            checks["is no distance for a label"] = values > 0
        for complaint, passed in checks.items():
            if not passed.all():
                row = int(passed.argmin())
                return table.fault(row, f"{name} {values[row]:g} {complaint}")
    if "x" in columns and not (pointing := np.any([columns[a] for a in "xyz"], axis=0)).all():
        return table.fault(int(pointing.argmin()), "x, y and z are all 0, which is no direction")
    return None


def _unit_fault(table: NumberTable, columns: dict[str, np.ndarray]) -> SeldError | None:
    advice = "convert them, or name their true unit in a header, as in frame,class,az,el,metres"
    if "cm" in columns and (median := np.median(columns["cm"])) < UNIT_BOUNDARY:
        return table.fault(0, f"a median distance of {median:g} cm looks like metres; {advice}")
    if "metres" in columns:
        metres = columns["metres"]
        if (median := np.median(metres)) >= UNIT_BOUNDARY:
            return table.fault(0, f"a median distance of {median:g} m looks like cm; {advice}")
        named = "x" in columns or "metres" in map(column_named, table.header)
        if not named and (metres == np.rint(metres)).all():
            return table.fault(0, f"whole numbers this small may be cm or metres; {advice}")
    return None


def _to_events(columns: dict[str, np.ndarray]) -> Events:
    frame = columns["frame"].astype(np.int64)
    if "x" in columns:
        direction = to_unit(np.stack([columns[axis] for axis in "xyz"], axis=1))
    else:
        direction = to_vector(columns["azimuth"], columns["elevation"])
    distance = columns["cm"] / 100 if "cm" in columns else columns.get("metres")
    return Events(
        frame,
        columns["class"].astype(np.int64),
        columns.get("source", 0 * frame).astype(np.int64),
        direction,
        np.full(len(frame), np.nan) if distance is None else distance,
    ).in_order()
