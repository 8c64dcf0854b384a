"""A CSV file of numbers, as people and spreadsheets save one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress, count, repeat, zip_longest
from pathlib import Path

import numpy as np

from seld.errors import SeldError
from seld.text import read_text

MAX_LINE_LENGTH = 100_000
MAX_TITLE_LINES = 1000
_PADDING = ' \t,;"'
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.I | re.ASCII)


@dataclass(frozen=True)
class NumberTable:
    path: Path
    header: list[str]  # the last line of text above the numbers, in lower case
    values: np.ndarray
    line_numbers: list[int]

    def fault(self, row: int, message: str) -> SeldError:
        return SeldError(f"{self.path}:{self.line_numbers[row]}: {message}")


def read_numbers(path: Path, is_needed: Callable[[str], object]) -> NumberTable:
    """Take any separator, and pass over titles, empty rows, a pandas index and columns of remarks.

    A column with a heading that `is_needed` is never taken for remarks.
    """
    lines = read_text(path).replace("\N{MINUS SIGN}", "-").split("\n")
    if len(longest := max(lines, key=len)) > MAX_LINE_LENGTH:
        place = f"{path}:{lines.index(longest) + 1}"
        raise SeldError(f"{place}: over {MAX_LINE_LENGTH} characters; expected one event a line")
    contents = list(map(str.strip, lines, repeat(_PADDING)))
    rows, line_numbers = list(compress(lines, contents)), list(compress(count(1), contents))
    top = rows[: MAX_TITLE_LINES + 1]
    first = next((n for n, row in enumerate(top) if _holds_data(row)), len(rows))
    if first > MAX_TITLE_LINES:
        raise SeldError(f"{path}:1: no row of numbers in the first {MAX_TITLE_LINES} lines")
    header = [cell.lower() for cell in _cells(rows[first - 1])] if first else []
    rows, line_numbers = list(map(str.rstrip, rows[first:], repeat(" \t,;"))), line_numbers[first:]
    if not rows:
        return NumberTable(path, header, np.zeros((0, 0)), [])

    separator = _separator(rows[0])
    if separator != ",":
        rows = [row.replace(",", ".") for row in rows]  # decimal commas
    if separator and ' "' in rows[0]:
        rows = [row.replace(' "', '"') for row in rows]
    kept = _kept_columns(header, _cells(rows[0]), is_needed)
    try:
        values = np.loadtxt(
            rows, delimiter=separator, quotechar='"', comments=None, usecols=kept, ndmin=2
        )
    except ValueError:
        raise _locate_fault(path, rows, line_numbers, kept) from None
    return NumberTable(path, [header[n] for n in kept] if kept else header, values, line_numbers)


def _kept_columns(
    header: list[str], first_row: list[str], is_needed: Callable[[str], object]
) -> list[int] | None:
    """None for all of them."""
    has_index = header[:1] in ([""], ["index"], ["unnamed: 0"])
    if len(header) < len(first_row) or not (has_index or any(map(is_needed, header))):
        return None
    kept = [
        n
        for n, (heading, cell) in enumerate(zip_longest(header, first_row, fillvalue=""))
        if n >= has_index and (is_needed(heading) or _NUMBER.fullmatch(cell))
    ]
    return kept if len(kept) < len(header) else None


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


def _locate_fault(
    path: Path, rows: list[str], line_numbers: list[int], kept: list[int] | None
) -> SeldError:
    width, separator = len(_cells(rows[0])), _separator(rows[0])
    for row, line in zip(rows, line_numbers, strict=True):
        cells = _cells(row)
        if kept:
            cells = [cells[n] if n < len(cells) else "" for n in kept]
        elif len(cells) != width:
            return SeldError(f"{path}:{line}: {len(cells)} columns, but the first row has {width}")
        if _separator(row) != separator:
            return SeldError(f"{path}:{line}: the separator differs from the first row's")
        for cell in cells:
            if not _NUMBER.fullmatch(cell):
                return SeldError(f"{path}:{line}: '{cell[:40]}' is not a number")
    return SeldError(f"{path}: not a table of numbers; check its quotation marks")
