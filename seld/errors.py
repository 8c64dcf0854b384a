"""The error that users are meant to see."""

from collections.abc import Sequence

LISTED_AT_MOST = 10


class SeldError(Exception):
    """A fault in the user's files or settings. Commands print it without a traceback."""


def some_of(names: Sequence[object]) -> str:
    """The first few names, for a message."""
    listed = ", ".join(map(str, names[:LISTED_AT_MOST]))
    rest = len(names) - LISTED_AT_MOST
    return f"{listed} and {rest} more" if rest > 0 else listed
