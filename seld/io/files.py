"""Finding files, and writing them so that no reader ever sees half of one."""

import fcntl
import json
import os
import re
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seld.errors import SeldError
from seld.text import read_text


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex[:12]}.partial{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Like `atomic_path`, for a new folder. If another process makes it first, that one stays."""
    partial = path.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    partial.mkdir(parents=True)
    try:
        yield partial
        if not path.exists():
            partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def link_or_copy(source: Path, target: Path) -> None:
    """The target keeps the source's time of change, and so its stamp."""
    with atomic_path(target) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:  # not every file system has hard links
            shutil.copy2(source, partial)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=1, allow_nan=False, ensure_ascii=False) + "\n")


def write_record(path: Path, version: int, **fields: Any) -> None:
    """Write the JSON file that describes a stored result."""
    write_json(path, {"format": version, **fields})


def read_record(path: Path, version: int) -> dict[str, Any]:
    """What `write_record` wrote, or nothing if there is no such file."""
    if not path.exists():
        return {}
    try:
        record = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise SeldError(f"{path}:{error.lineno}: damaged; delete it and run again") from None
    except RecursionError, ValueError:
        raise SeldError(f"{path}: damaged; delete it and run again") from None
    require_format(path, record.pop("format", None) if isinstance(record, dict) else None, version)
    return record


def require_format(path: Path, found: object, version: int) -> None:
    if str(found) != str(version):
        raise SeldError(f"{path}: has format {found}, but this release of seld reads {version}")


@contextmanager
def exclusive(path: Path, work: str) -> Iterator[None]:
    """Hold a lock that ends with the process, however that ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        lock(file.fileno(), path.parent, work)
        yield


def lock(descriptor: int, folder: Path, work: str) -> None:
    """The lock lasts until every copy of the descriptor is closed, a parent process's too."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise SeldError(f"{folder}: another process is already {work}") from None


def require_space(folder: Path, needs: Mapping[str, float]) -> None:
    """`needs` gives the bytes for each purpose. The folder need not exist yet."""
    folder = folder.resolve()
    free = shutil.disk_usage(next(filter(Path.exists, [folder, *folder.parents]))).free
    if sum(needs.values()) > free:
        listed = ", ".join(f"{size / 1e9:.1f} GB for {use}" for use, size in needs.items() if size)
        raise SeldError(f"{folder}: only {free / 1e9:.1f} GB is free, and this needs {listed}")


def is_litter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def find_files(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """Search recursively, through links, in any letter case, and past hidden files."""
    if not folder.is_dir():
        raise SeldError(f"{folder}: no such folder")
    found, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not is_litter(name))
        home = Path(parent)
        wanted = (
            names if suffixes is None else (n for n in names if n.lower().endswith((*suffixes,)))
        )
        found += [home / name for name in wanted if not is_litter(name)]
    return sorted(found, key=lambda path: path.parts)


def name_of(path: Path) -> str:
    """A recording's name: its file's, without the white space that Kaldi's tables forbid."""
    return "_".join(path.stem.split())


def room_in(name: str) -> str | None:
    """'room4', for fold3_room4_mix001."""
    found = re.search(r"room[^_\W]+", name.lower())
    return found[0] if found else None


def by_name(paths: Iterable[Path]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for path in paths:
        if (other := named.setdefault(name_of(path), path)) != path:
            raise SeldError(f"{path}: has the same name as {other}; rename or remove one")
    return named
