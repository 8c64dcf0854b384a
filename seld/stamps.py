"""Short digests of what a result was made from, so that only stale work is redone."""

import dataclasses
import hashlib
import json
from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path
from typing import Any

NAME_DIGITS = 6  # of a stamp, where it ends a folder's name
ITEMS_AT_ONCE = 4096


def stamp(*ingredients: Any) -> str:
    """A digest of settings, plain values and files.

    A `Path` counts by its name, size and time of change: moving a folder redoes nothing.
    An iterator counts as the list of its items, which is never held whole.
    """
    digest = hashlib.sha256()
    for piece in _as_list(map(_pieces, ingredients)):
        digest.update(piece.encode())
    return digest.hexdigest()[:16]


def _pieces(ingredient: Any) -> Iterable[str]:
    if not isinstance(ingredient, Iterator):
        return [_ENCODER.encode(ingredient)]
    runs = batched(ingredient, ITEMS_AT_ONCE, strict=False)
    return _as_list([_ENCODER.encode(run)[1:-1]] for run in runs)


def _as_list(items: Iterable[Iterable[str]]) -> Iterator[str]:
    yield "["
    for number, pieces in enumerate(items):
        yield ", " if number else ""
        yield from pieces
    yield "]"


def _plain(ingredient: Any) -> Any:
    if isinstance(ingredient, Path):
        status = ingredient.stat()
        return [ingredient.name, status.st_size, status.st_mtime_ns]
    # Settings at their default are left out, so that a new setting makes no old result stale.
    # A default that results depend on must therefore never change.
    return {
        field.name: getattr(ingredient, field.name)
        for field in dataclasses.fields(ingredient)
        if field.compare and getattr(ingredient, field.name) != field.default
    }


_ENCODER = json.JSONEncoder(default=_plain, sort_keys=True)
