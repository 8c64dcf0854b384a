"""What a WAV file's header says, and libsndfile keeps to itself."""

import struct
from pathlib import Path
from typing import NamedTuple

_UNKNOWN_LENGTH = 0x7FFF0000  # programs that write WAV to a pipe claim at least this many bytes
_B_FORMAT = bytes.fromhex("2107d3118644c8c1ca000000")  # ends the sub-format of an .amb file
_MAX_CHUNKS = 1000


class WavHeader(NamedTuple):
    missing_bytes: int = 0
    is_fuma: bool = False


def read_wav_header(path: Path) -> WavHeader:
    """Any other kind of file has nothing to say."""
    long_size, is_fuma = 0, path.suffix.lower() == ".amb"  # SoX marks only some depths
    with path.open("rb") as file:
        is_wav = file.read(12)[:4] in (b"RIFF", b"RF64")
        for _ in range(_MAX_CHUNKS * is_wav):
            if len(header := file.read(8)) < 8:
                break
            (chunk, size), start = struct.unpack("<4sI", header), file.tell()
            if chunk == b"ds64":  # RF64 keeps the sizes of the file and of its data here
                long_size = int.from_bytes(file.read(16)[8:], "little")
            elif chunk == b"fmt ":
                is_fuma |= file.read(min(size, 40))[28:] == _B_FORMAT
            elif chunk == b"data":
                size = long_size or (size if size < _UNKNOWN_LENGTH else 0)
                return WavHeader(max(0, start + size - path.stat().st_size), is_fuma)
            file.seek(start + size + size % 2)
    return WavHeader()
