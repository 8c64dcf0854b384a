"""A zip file that comes in parts, read in place. Python's zipfile reads only whole ones.

`a.zip.001`, `a.zip.002`, ... are one file cut up. In `a.z01`, ..., `a.zip`, each offset counts
from the start of its own part (PKWARE's APPNOTE, sections 4.3.14 to 4.3.16 and 8).
"""

import io
import struct
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

_END = struct.Struct("<4s4H2LH")
_END64 = struct.Struct("<4sQ2H2L4Q")
_LOCATOR = struct.Struct("<4sLQL")
_END_MARK, _END64_MARK, _LOCATOR_MARK = b"PK\5\6", b"PK\6\6", b"PK\6\7"
_LONGEST_TAIL = _LOCATOR.size + _END.size + 2**16  # with a comment


@contextmanager
def open_zip(parts: Sequence[Path]) -> Iterator[tuple[ZipFile, list[ZipInfo]]]:
    """The archive, and members that it can open."""
    with ExitStack() as stack:
        files = [stack.enter_context(part.open("rb")) for part in parts]
        joined, is_spanned = _Joined(files), parts[0].suffix == ".z01"
        if is_spanned:
            joined = _Joined([*files, io.BytesIO(_directory_as_one_part(joined))])
        archive = stack.enter_context(ZipFile(io.BufferedReader(joined)))
        members = archive.infolist()
        yield archive, [_relocated(m, joined.starts) for m in members] if is_spanned else members


class _Joined(io.RawIOBase):
    def __init__(self, files: Sequence[BinaryIO]) -> None:
        self.files, self.position = files, 0
        *self.starts, self.size = accumulate(
            (file.seek(0, io.SEEK_END) for file in files), initial=0
        )

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (position := offset + (0, self.position, self.size)[whence]) < 0:
            raise OSError("before the start of the archive")
        self.position = position
        return position

    def readinto(self, buffer: Any) -> int:
        index = bisect_right(self.starts, self.position) - 1
        self.files[index].seek(self.position - self.starts[index])
        data = self.files[index].read(len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)

    def bytes_at(self, position: int, size: int) -> bytes:
        self.seek(position)
        data, size = b"", min(size, self.size - position)
        while len(data) < size:
            data += self.read(size - len(data)) or b""
        return data


def _directory_as_one_part(joined: _Joined) -> bytes:
    """The central directory again, with the closing records of an archive that is not split."""
    tail = joined.bytes_at(max(0, joined.size - _LONGEST_TAIL), _LONGEST_TAIL)
    before, mark, after = tail.rpartition(_END_MARK)
    try:
        _, _, part, _, count, size, offset, _ = _END.unpack_from(mark + after)
        if (locator := before[-_LOCATOR.size :]).startswith(_LOCATOR_MARK):
            _, part, offset, _ = _LOCATOR.unpack(locator)
            end64 = joined.bytes_at(joined.starts[part] + offset, _END64.size)
            *_, part, _, count, size, offset = _END64.unpack(end64)
        directory = joined.bytes_at(joined.starts[part] + offset, size)
    except struct.error, IndexError:
        raise BadZipFile("a part is missing or damaged") from None
    return (
        directory
        + _END64.pack(_END64_MARK, _END64.size - 12, 45, 45, 0, 0, count, count, size, joined.size)
        + _LOCATOR.pack(_LOCATOR_MARK, 0, joined.size + size, 1)
        + _END.pack(_END_MARK, 0, 0, 0xFFFF, 0xFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0)
    )


def _relocated(member: ZipInfo, starts: Sequence[int]) -> ZipInfo:
    """A new entry, since zipfile has noted in the old one where it took the member to end."""
    if member.volume >= len(starts):
        raise BadZipFile(f"part {member.volume + 1} is missing")
    moved = ZipInfo(member.orig_filename)
    for field in "compress_type", "flag_bits", "CRC", "compress_size", "file_size":
        setattr(moved, field, getattr(member, field))
    moved.header_offset = starts[member.volume] + member.header_offset
    return moved
