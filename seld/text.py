"""Reading text files."""

from pathlib import Path

from seld.errors import SeldError

MAX_TEXT_BYTES = 256 * 2**20


def read_text(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    if path.stat().st_size > max_bytes:
        raise SeldError(f"{path}: larger than the limit of {max_bytes / 2**20:g} MiB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SeldError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
