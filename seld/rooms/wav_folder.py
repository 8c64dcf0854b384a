"""A folder of Ambisonic responses, with a CSV file of their positions."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

import numpy as np

from seld.errors import SeldError
from seld.events.forms import UNIT_BOUNDARY, column_named
from seld.io.audio import AUDIO_SUFFIXES, read_channels
from seld.rooms.survey import LONGEST_SECONDS, Measurements, Survey
from seld.spatial import FOA_CHANNELS, is_ambisonic, to_vector
from seld.text import read_text

_EXPECTED = "file,azimuth,elevation,distance_cm (or distance_m), or file,x,y,z in metres"
_UNITS = ("cm", "metres", "distance")
_RANGES = {"azimuth": (-360, 360), "elevation": (-90, 90)}


def find(files: Sequence[Path]) -> Iterator[Survey]:
    """A folder's only CSV file, or the one named positions.csv."""
    tables = [path for path in files if path.suffix.lower() == ".csv"]
    for folder in sorted({table.parent for table in tables}):
        here = [table for table in tables if table.parent == folder]
        named = [table for table in here if table.stem.lower() == "positions"] or here
        inner = [table.parent for table in tables if folder in table.parent.parents]
        sounds = tuple(
            path
            for path in files
            if path.suffix.lower() in AUDIO_SUFFIXES
            and path.is_relative_to(folder)
            and not any(map(path.is_relative_to, inner))
        )
        if sounds and len(named) > 1:
            raise SeldError(f"{folder}: has several CSV files; name the right one positions.csv")
        if sounds:
            yield _WavFolder("_".join(folder.resolve().name.split()), named[0], sounds)


class _WavFolder(Survey):
    @contextmanager
    def open(self) -> Iterator[Measurements]:
        rows = _read_rows(self.origin)
        paths = [self._file(line, row["file"]) for line, row in rows.items()]

        def response(index: int) -> np.ndarray:
            signals = read_channels(paths[index], LONGEST_SECONDS).T
            if not is_ambisonic(len(signals)):
                raise SeldError(f"{paths[index]}: {len(signals)} channels are not Ambisonics")
            return signals[:FOA_CHANNELS]

        yield Measurements([self._positions(rows)], response, lambda index: paths[index].name)

    def _file(self, line: int, name: str) -> Path:
        if (exact := self.origin.parent / name).is_file():
            return exact
        wanted = PureWindowsPath(name.casefold()).parts  # which takes either kind of slash
        found = [
            path
            for path in self.files
            for form in (path, path.with_suffix(""))
            if tuple(map(str.casefold, form.parts[-len(wanted) :])) == wanted
        ]
        if len(found) != 1:
            raise SeldError(f"{self.origin}:{line}: '{name[:80]}' names {len(found)} audio files")
        return found[0]

    def _positions(self, rows: dict[int, dict[str, str]]) -> np.ndarray:
        def column(name: str) -> np.ndarray:
            return np.array([self._number(line, name, row[name]) for line, row in rows.items()])

        first_line, names = next(iter(rows.items()))
        if "azimuth" not in names:
            return np.stack([column(axis) for axis in "xyz"], axis=1)
        unit = next(name for name in _UNITS if name in names)
        distance = column(unit)
        looks_like_cm = np.median(distance) >= UNIT_BOUNDARY
        if unit != "distance" and looks_like_cm != (unit == "cm"):
            raise SeldError(f"{self.origin}:{first_line}: these distances cannot be in {unit}")
        metres = distance / 100 if looks_like_cm else distance
        return to_vector(column("azimuth"), column("elevation")) * metres[:, None]

    def _number(self, line: int, name: str, text: str) -> float:
        low, high = _RANGES.get(name, (-1000, 1000) if name in "xyz" else (0, 100_000))
        try:
            if (
                low
                <= (value := float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-")))
                <= high
            ):
                return value
        except ValueError:
            pass
        raise SeldError(f"{self.origin}:{line}: {name} '{text[:40]}' is not from {low} to {high}")


def _read_rows(path: Path) -> dict[int, dict[str, str]]:
    """By line number. Any title above the header is passed over."""
    lines = read_text(path).split("\n")
    start = next((n for n, line in enumerate(lines) if _is_header(_split_header(line)[1])), None)
    if start is None:
        raise SeldError(f"{path}:1: expected a header of {_EXPECTED}")
    separator, names = _split_header(lines[start])
    rows, needed = {}, max(place for place, name in enumerate(names, 1) if name)
    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            number = start + 1 + reader.line_num
            if any(cells := [cell.strip() for cell in cells]):
                if len(cells) < needed or any(cells[len(names) :]):
                    raise csv.Error(f"{len(cells)} columns, but the header has {len(names)}")
                rows[number] = dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise SeldError(f"{path}:{start + 1 + reader.line_num}: {error}") from None
    if not rows:
        raise SeldError(f"{path}: lists no responses")
    return rows


def _split_header(line: str) -> tuple[str, list[str]]:
    separator = next((mark for mark in ";\t," if mark in line), ",")
    return separator, [_column(heading.strip(' "').lower()) for heading in line.split(separator)]


def _is_header(names: list[str]) -> bool:
    if "azimuth" not in names:
        return {"file", "x", "y", "z"} <= set(names)
    return {"file", "elevation"} <= set(names) and any(unit in names for unit in _UNITS)


def _column(heading: str) -> str:
    is_file = re.fullmatch(r"(file|wav|path|rir|ir)([ _]?(name|file|path))?", heading)
    return "file" if is_file else column_named(heading) or ""
