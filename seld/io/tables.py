"""Kaldi's text tables, a key and a value a line, and the class list."""

from bisect import bisect_left
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from seld.errors import SeldError
from seld.io.files import write_text
from seld.text import read_text

CLASS_LIST = "classes.txt"


def read_table[Value](
    path: Path, parse: Callable[[str], Value], keys: Sequence[Container[str]] = ()
) -> dict[str, Value]:
    """`parse` refuses a value with a ValueError that says what it should be."""
    table: dict[str, Value] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        match line.strip().split(maxsplit=1):
            case [key]:
                raise SeldError(f"{path}:{number}: '{key[:80]}' has no value after it")
            case [key, _] if key in table:
                raise SeldError(f"{path}:{number}: '{key}' is listed twice")
            case [key, _] if keys and not any(key in known for known in keys):
                raise SeldError(f"{path}:{number}: '{key}' is not in wav.scp or segments")
            case [key, value]:
                try:
                    table[key] = parse(value)
                except ValueError as wanted:
                    raise SeldError(f"{path}:{number}: '{value[:80]}' is not {wanted}") from None
    return table


def write_table(path: Path, table: Mapping[str, object]) -> None:
    """Code-point order is the byte order that Kaldi's `LC_ALL=C sort` expects."""
    write_text(path, "".join(f"{key} {table[key]}\n" for key in sorted(table)))


class SortedTable:
    """One that `write_table` wrote, held as its bytes: a million lines make no million objects."""

    def __init__(self, path: Path) -> None:
        self.path, self._text = path, path.read_bytes()
        ends = np.flatnonzero(np.frombuffer(self._text, np.uint8) == ord("\n")) + 1
        self._starts = np.append(0, ends)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, row: int) -> tuple[str, str]:
        line = self._text[self._starts[row] : self._starts[row + 1] - 1]
        key, _, value = line.decode().partition(" ")
        return key, value

    def get(self, key: str) -> str | None:
        row = bisect_left(self, (key, ""))
        return self[row][1] if row < len(self) and self[row][0] == key else None

    def values(self) -> Iterator[str]:
        return (self[row][1] for row in range(len(self)))


def read_classes(path: Path) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, read_text(path).split("\n"))))


def write_classes(folder: Path, classes: Sequence[str]) -> None:
    write_text(folder / CLASS_LIST, "".join(f"{name}\n" for name in classes))
