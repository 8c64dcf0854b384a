"""Markdown that reads as well on a terminal, and in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence


def escaped(text: str) -> str:
    """An underscore inside a word means nothing to Markdown, so names stay readable."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def code_block(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[escaped(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    padded = (map(str.ljust, row, widths, strict=True) for row in cells)
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)
