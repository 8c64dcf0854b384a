"""Unpacking downloads."""

import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from seld.errors import SeldError
from seld.io.files import atomic_path, is_litter, require_space
from seld.progress import progress


def unzip(archive: Path, folder: Path) -> None:
    """Writes only plain files, only inside the folder, and only those not yet there."""
    try:
        with zipfile.ZipFile(archive) as contents:
            wanted = []
            for member in contents.infolist():
                name = PurePosixPath(member.filename)
                if name.is_absolute() or ".." in name.parts:
                    raise SeldError(f"{archive}: '{name}' would land outside {folder}")
                target = folder / name
                present = target.is_file() and target.stat().st_size == member.file_size
                if not (present or member.is_dir() or any(map(is_litter, name.parts))):
                    wanted.append((member, target))
            require_space(folder, {archive.name: sum(member.file_size for member, _ in wanted)})
            for member, target in progress(wanted, f"unpacking {archive.name}"):
                with (
                    atomic_path(target) as partial,
                    contents.open(member) as source,
                    partial.open("wb") as output,
                ):
                    shutil.copyfileobj(source, output)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise SeldError(f"{archive}: not a sound zip file: {error}") from None
