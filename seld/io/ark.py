"""Kaldi's binary matrices: written as a stream, and read a few rows at a time."""

import os
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from seld.errors import SeldError

_HEADER = struct.Struct("<2s3sbibi")  # binary mark, type, and the two sizes with their widths
_TYPES: dict[bytes, np.dtype] = {b"FM ": np.dtype("<f4"), b"DM ": np.dtype("<f8")}
_MAX_KEY_BYTES = 4096


@dataclass(frozen=True, slots=True)
class Matrix:
    """A matrix on disk. It holds no open file, so a corpus of them costs almost nothing."""

    path: Path
    offset: int
    rows: int
    columns: int
    dtype: np.dtype

    @classmethod
    def at(cls, path: Path, offset: int = 0) -> Matrix:
        with path.open("rb") as file:
            header = os.pread(file.fileno(), _HEADER.size, offset).ljust(_HEADER.size)
        mark, kind, _, rows, _, columns = _HEADER.unpack(header)
        if mark != b"\0B" or kind not in _TYPES or rows < 0 or columns < 0:
            raise SeldError(f"{path}: no uncompressed Kaldi matrix at byte {offset}")
        matrix = cls(path, offset, rows, columns, _TYPES[kind])
        if matrix.byte_of(rows) > path.stat().st_size:
            raise SeldError(f"{path}: truncated; delete it and dump the features again")
        return matrix

    @property
    def scp_entry(self) -> str:
        return f"{self.path.absolute()}:{self.offset}"

    def byte_of(self, row: int) -> int:
        return self.offset + _HEADER.size + row * self.columns * self.dtype.itemsize

    def read(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        rows = min(self.rows if stop is None else stop, self.rows) - start
        return self.read_into(np.empty((rows, self.columns), self.dtype), start)

    def read_into(self, rows: np.ndarray, start: int) -> np.ndarray:
        with self.path.open("rb") as file:
            file.seek(self.byte_of(start))
            if file.readinto(rows.data) < rows.nbytes:
                raise SeldError(f"{self.path}: truncated; delete it and dump the features again")
        return rows

    def blocks(self, rows: int = 1000) -> Iterator[np.ndarray]:
        return (self.read(start, start + rows) for start in range(0, self.rows, rows))


def write_matrix(file: BinaryIO, blocks: Iterable[np.ndarray], key: str | None = None) -> None:
    """Append a matrix whose rows come in blocks. Without a key, it is bare, as global CMVN is."""
    if key is not None:
        file.write(f"{key} ".encode())
    start, kind, rows, columns = file.tell(), b"FM ", 0, 0
    file.seek(start + _HEADER.size)
    for block in blocks:
        kind = b"DM " if block.dtype == np.float64 else b"FM "
        file.write(np.ascontiguousarray(block, _TYPES[kind]).data)
        rows, columns = rows + len(block), block.shape[1]
    end = max(file.tell(), start + _HEADER.size)
    file.seek(start)
    file.write(_HEADER.pack(b"\0B", kind, 4, rows, 4, columns))
    file.seek(end)


def index_ark(path: Path) -> dict[str, Matrix]:
    matrices, position = {}, 0
    with path.open("rb") as file:
        while text := os.pread(file.fileno(), _MAX_KEY_BYTES, position):
            key = text.partition(b" ")[0]
            matrix = matrices[key.decode(errors="replace")] = Matrix.at(
                path, position + len(key) + 1
            )
            position = matrix.byte_of(matrix.rows)
    return matrices
