"""A CSV file of numbers, as people and spreadsheets save one."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seld.errors import SeldError
from seld.text import read_text

_PADDING = ' \t,;"'
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)


@dataclass(frozen=True)
class NumberTable:
    path: Path
    header: list[str]  # the last line of text above the numbers, in lower case
    values: np.ndarray
    line_numbers: list[int]

    def fault(self, row: int, message: str) -> SeldError:
        return SeldError(f"{self.path}:{self.line_numbers[row]}: {message}")


def read_numbers(path: Path) -> NumberTable:
    """Take any separator, and pass over titles, comments, empty rows and a pandas index."""
    lines = read_text(path).split("\n")
    filled = [n for n, line in enumerate(lines) if line.strip(_PADDING)[:1] not in ("", "#")]
    first = next((i for i, n in enumerate(filled) if _holds_data(lines[n])), len(filled))
    header = [cell.lower() for cell in _cells(lines[filled[first - 1]])] if first else []
    line_numbers = [n + 1 for n in filled[first:]]
    if not line_numbers:
        return NumberTable(path, header, np.zeros((0, 0)), [])

    rows = [lines[n].rstrip(" \t,;") for n in filled[first:]]
    separator = _separator(rows[0])
    if separator != ",":
        rows = [row.replace(",", ".") for row in rows]  # decimal commas
    try:
        values = np.loadtxt(rows, delimiter=separator, quotechar='"', ndmin=2)
    except ValueError:
        raise _locate_fault(path, rows, line_numbers) from None
    if header[:1] in ([""], ["index"], ["unnamed: 0"]) and len(header) == values.shape[1]:
        header, values = header[1:], values[:, 1:]
    return NumberTable(path, header, values, line_numbers)


def _separator(line: str) -> str | None:
    return next((separator for separator in ";\t," if separator in line), None)


def _cells(line: str) -> list[str]:
    line = line.rstrip(" \t,;")
    return [cell.strip(' "') for cell in line.split(_separator(line))]


def _holds_data(line: str) -> bool:
    """A row with a typing error still counts as data, so that it is reported, not skipped."""
    cells = list(filter(None, _cells(line)))
    if cells == [str(column) for column in range(len(cells))]:
        return False  # pandas names columns 0, 1, 2, ...
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return numbers > 1 and 2 * numbers >= len(cells)


def _locate_fault(path: Path, rows: list[str], line_numbers: list[int]) -> SeldError:
    width, separator = len(_cells(rows[0])), _separator(rows[0])
    for row, line in zip(rows, line_numbers, strict=True):
        cells = _cells(row)
        if len(cells) != width:
            return SeldError(f"{path}:{line}: {len(cells)} columns, but the first row has {width}")
        if _separator(row) != separator:
            return SeldError(f"{path}:{line}: the separator differs from the first row's")
        for cell in cells:
            if not _NUMBER.fullmatch(cell):
                return SeldError(f"{path}:{line}: '{cell[:40]}' is not a number")
    return SeldError(f"{path}: not a table of numbers; check its quotation marks")
