"""Options and loops that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seld.errors import SeldError
from seld.io.tables import read_classes
from seld.jobs.local import usable_cores
from seld.progress import progress
from seld.spatial import CONVENTIONS


def at_least(minimum: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise ArgumentTypeError(f"expected a whole number of at least {minimum}, not '{text}'")
        return int(text)

    return whole_number


def add_nj(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--nj", type=at_least(1), default=usable_cores(), help="threads (default: one a core)"
    )


def add_ambisonics(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--ambisonics",
        choices=CONVENTIONS,
        help="the audio's convention, of any order (default: first-order acn_sn3d)",
    )


def add_classes(parser: ArgumentParser) -> None:
    parser.add_argument("--classes", type=Path, metavar="FILE", help="their names, one a line")


def classes_in(path: Path | None) -> tuple[str, ...]:
    if path and not read_classes(path):
        raise SeldError(f"{path}: lists no classes")
    return read_classes(path) if path else ()


def for_each[Item](
    work: Callable[[Item], None], items: Sequence[Item], threads: int, label: str
) -> None:
    pool = ThreadPoolExecutor(threads)
    try:
        for future in progress([pool.submit(work, item) for item in items], label):
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)
