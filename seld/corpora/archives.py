"""Unpacking downloads."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Collection, Sequence
from pathlib import Path, PurePosixPath

from seld.corpora.split_zip import open_zip
from seld.errors import SeldError
from seld.io.files import atomic_path, is_litter, require_space
from seld.progress import progress

# Where a member goes inside the folder, or None if it is not wanted.
Placement = Callable[[PurePosixPath], PurePosixPath | None]


def parts_of(name: str, available: Collection[str], origin: str) -> list[str]:
    """In order: a.zip alone; a.z01, a.z02, ..., a.zip; or a.zip.001, a.zip.002, ..."""
    numbered = re.compile(re.escape(name.removesuffix("ip")) + r"(?:ip\.)?(\d{2,3})")
    parts = {int(found[1]): found[0] for found in map(numbered.fullmatch, available) if found}
    if gaps := set(range(1, max(parts, default=0))) - parts.keys():
        raise SeldError(f"{origin}: has no part {min(gaps)} of {name}")
    ordered = [parts[number] for number in sorted(parts)]
    if ordered and ordered[0].startswith(name):
        return ordered
    if name not in available:
        raise SeldError(f"{origin}: has no {name}")
    return [*ordered, name]


def unzip(parts: Sequence[Path], folder: Path, place: Placement = PurePosixPath) -> None:
    """Writes only plain files, only inside the folder, and only those not yet there."""
    last = parts[-1]
    try:
        with open_zip(parts) as (contents, members):
            wanted = []
            for member in members:
                name = PurePosixPath(member.filename)
                _refuse_escape(last, name, folder)
                is_file = name.parts and not member.is_dir()
                if not is_file or any(map(is_litter, name.parts)) or not (new := place(name)):
                    continue
                _refuse_escape(last, new, folder)
                target = folder / new
                if not (target.is_file() and target.stat().st_size == member.file_size):
                    wanted.append((member, target))
            require_space(folder, {last.name: sum(member.file_size for member, _ in wanted)})
            for member, target in progress(wanted, f"unpacking {last.name}"):
                with (
                    atomic_path(target) as partial,
                    contents.open(member) as source,
                    partial.open("wb") as output,
                ):
                    shutil.copyfileobj(source, output)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise SeldError(f"{last}: cannot be unpacked: {error}") from None


def _refuse_escape(archive: Path, name: PurePosixPath, folder: Path) -> None:
    if name.is_absolute() or ".." in name.parts:
        raise SeldError(f"{archive}: '{name}' would land outside {folder}")
