"""One room's measurements, as they lie in someone's files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seld.errors import SeldError

LONGEST_SECONDS = 4  # of a response, with the delay before it; the rest is not read
_DAMAGE = (OSError, KeyError, IndexError, ValueError, TypeError, NotImplementedError)


@dataclass(frozen=True)
class Measurements:
    # Each way to read the stated positions, (responses, 3), the likeliest first. The direct
    # sound decides between them.
    readings: Sequence[np.ndarray]
    response: Callable[[int], np.ndarray]  # first-order, (4, samples) at 24 kHz, in any order
    where: Callable[[int], str]  # for messages


@dataclass(frozen=True)
class Survey(ABC):
    """Finding one opens none of its files."""

    name: str
    origin: Path  # the file that states the positions, or stands for them
    files: tuple[Path, ...] = ()  # all others
    noise: Path | None = None  # the room's own background, in FOA

    @abstractmethod
    def open(self) -> AbstractContextManager[Measurements]: ...


@contextmanager
def expecting(path: Path, form: str) -> Iterator[None]:
    """Libraries for MATLAB and HDF5 files report a surprise by any of several errors."""
    try:
        yield
    except _DAMAGE as error:
        raise SeldError(f"{path}: not {form}, or damaged ({error})") from None
