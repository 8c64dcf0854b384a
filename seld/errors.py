"""The error that users are meant to see."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

LISTED_AT_MOST = 10


class SeldError(Exception):
    """A fault in the user's files or settings. Commands print it without a traceback."""


class Problems(list[str]):
    """Faults, gathered so that a user can mend them all before trying again."""

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except (SeldError, OSError) as error:
            self.append(described(error))

    def report(self, count: str = "problems") -> None:
        if len(distinct := dict.fromkeys(self)) > 1:
            raise SeldError("\n  ".join([f"{len(distinct)} {count}:", *distinct]))
        if distinct:
            raise SeldError(self[0])


def described(error: SeldError | OSError) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def some_of(names: Sequence[object]) -> str:
    """The first few names, for a message."""
    listed = ", ".join(map(str, names[:LISTED_AT_MOST]))
    rest = len(names) - LISTED_AT_MOST
    return f"{listed} and {rest} more" if rest > 0 else listed
