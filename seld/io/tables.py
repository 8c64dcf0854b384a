"""Kaldi's text tables, a key and a value a line, and the class list."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from seld.errors import SeldError
from seld.io.files import write_text
from seld.text import read_text

CLASS_LIST = "classes.txt"


def read_table(path: Path) -> dict[str, str]:
    table: dict[str, str] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        match line.strip().split(maxsplit=1):
            case [key]:
                raise SeldError(f"{path}:{number}: '{key[:80]}' has no value after it")
            case [key, _] if key in table:
                raise SeldError(f"{path}:{number}: '{key}' is listed twice")
            case [key, value]:
                table[key] = value
    return table


def write_table(path: Path, table: Mapping[str, object]) -> None:
    """Code-point order is the byte order that Kaldi's `LC_ALL=C sort` expects."""
    write_text(path, "".join(f"{key} {table[key]}\n" for key in sorted(table)))


def read_classes(path: Path) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, read_text(path).split("\n"))))


def write_classes(folder: Path, classes: Sequence[str]) -> None:
    write_text(folder / CLASS_LIST, "".join(f"{name}\n" for name in classes))
