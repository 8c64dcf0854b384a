"""A folder with a sub-folder for each class."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from seld.errors import SeldError, some_of
from seld.events.forms import MAX_CLASSES
from seld.io.files import find_files, is_litter

# The names that the DCASE generators' banks use.
_SYNONYMS = {"doorcupboard": "door", "musicinstrument": "musicalinstrument"}


@dataclass(frozen=True)
class ClassFolders:
    classes: tuple[str, ...]
    files: list[list[Path]]  # for each class; a class may have none
    extras: list[Path]

    @classmethod
    def scan(
        cls, folder: Path, classes: Sequence[str], suffixes: Collection[str], extra: str
    ) -> ClassFolders:
        """Sub-folders are named like `03_telephone`, `3` or `telephone`; `extra` is no class.

        Without a class list, unnumbered ones are numbered in alphabetical order.
        """
        folders = sub_folders(folder)
        is_reserved = extra not in map(_simplified, classes)
        apart = [path for path in folders if is_reserved and _simplified(path.name) == extra]
        folders = [path for path in folders if path not in apart]
        classes = tuple(classes) or _classes_of(folders)
        files: list[list[Path]] = [[] for _ in classes]
        for path in folders:
            if not (found := find_files(path, suffixes)):
                raise SeldError(f"{path}: holds no files that end in {' '.join(suffixes)}")
            files[_class_id(path, classes)] += found
        return cls(classes, files, [file for path in apart for file in find_files(path, suffixes)])


def sub_folders(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise SeldError(f"{folder}: no such folder")
    return sorted(path for path in folder.iterdir() if path.is_dir() and not is_litter(path.name))


def _number_and_name(folder: Path) -> tuple[int | None, str]:
    found = re.fullmatch(r"(\d+)(?:[-_. ]+(.*))?", folder.name)
    return (int(found[1]), found[2] or "") if found else (None, folder.name)


def _simplified(name: str) -> str:
    letters = re.sub(r"[\W_]", "", name).casefold()
    return _SYNONYMS.get(letters, letters)


def _classes_of(folders: list[Path]) -> tuple[str, ...]:
    parsed = [_number_and_name(folder) for folder in folders]
    numbered = {number: name for number, name in parsed if number is not None}
    if not numbered:
        return tuple(sorted((name for _, name in parsed), key=str.casefold))
    if len(numbered) < len(folders) or max(numbered) >= MAX_CLASSES:
        raise SeldError(
            f"{folders[0].parent}: give each sub-folder its own class number "
            f"below {MAX_CLASSES}, or give none a number"
        )
    return tuple(numbered.get(number) or f"class {number}" for number in range(max(numbered) + 1))


def _class_id(folder: Path, classes: tuple[str, ...]) -> int:
    number, name = _number_and_name(folder)
    named = [i for i, known in enumerate(classes) if _simplified(known) == _simplified(name)]
    if number is None and len(named) == 1:
        return named[0]
    if number is None or number >= len(classes):
        raise SeldError(
            f"{folder}: is none of the classes; start its name with a class number "
            f"from 0 to {len(classes) - 1}, or name it after one of {some_of(classes)}"
        )
    if named and number not in named:
        raise SeldError(f"{folder}: '{name}' is class {named[0]}, not {number}; rename it")
    return number
