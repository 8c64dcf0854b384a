"""Progress as plain log lines, which read as well in a cluster log as on a terminal."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta

from seld.errors import Problems

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 10


def time_left(started: float, done: float, total: float) -> timedelta:
    return timedelta(seconds=round((time.monotonic() - started) * (total - done) / done))


def progress[Item](items: Sequence[Item], label: str) -> Iterator[Item]:
    """Yield the items, saying now and then how many are done. Short work stays silent."""
    started = reported = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - reported >= SECONDS_BETWEEN_LINES:
            reported = time.monotonic()
            left = time_left(started, done, len(items))
            log.info("%s: %d of %d, %s left", label, done, len(items), left)


def check_all[Item, Result](
    check: Callable[[Item], Result], items: Sequence[Item], noun: str
) -> list[Result]:
    """Each item's result, or one error that lists every item at fault."""
    results, problems = [], Problems()
    for item in progress(items, f"checking {noun}"):
        with problems.noted():
            results.append(check(item))
    problems.report(f"{noun} are at fault")
    return results
