"""Short digests of what a result was made from, so that only stale work is redone."""

import dataclasses
import hashlib
import json
from pathlib import Path
from typing import Any

NAME_DIGITS = 6  # of a stamp, where it ends a folder's name


def stamp(*ingredients: Any) -> str:
    """A digest of settings, plain values and files.

    A `Path` counts by its name, size and time of change: moving a folder redoes nothing.
    """
    text = json.dumps(ingredients, default=_plain, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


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
