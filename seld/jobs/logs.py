"""The comment lines that open and close a task's log."""

import os
import re
import time
from pathlib import Path

from seld.jobs.request import Task

TAIL_BYTES = 8192


def open_log(task: Task) -> None:
    task.log.parent.mkdir(parents=True, exist_ok=True)
    lines = [*task.command.splitlines(), f"Started at {time.ctime()}"]
    text = "".join(f"# {line}\n" for line in lines) + "#\n"
    task.log.write_bytes(os.fsencode(text))


def close_log(task: Task, seconds: float, threads: int, code: int) -> None:
    with task.log.open("a") as log:
        if not _tail(task.log).endswith("\n"):
            log.write("\n")
        log.write(f"# Accounting: time={seconds:.0f} threads={threads}\n")
        log.write(f"# Ended (code {code}) at {time.ctime()}, elapsed time {seconds:.0f} seconds\n")


def logged_code(path: Path) -> int | None:
    """The exit code at the end of a log, or None if its task never ended."""
    found = re.search(r"^# Ended \(code (\d+)\).*\n\Z", _tail(path), re.MULTILINE)
    return int(found[1]) if found else None


def last_output(path: Path, lines: int) -> list[str]:
    return [line for line in _tail(path).splitlines() if line and line[0] != "#"][-lines:]


def _tail(path: Path) -> str:
    with path.open("rb") as log:
        log.seek(max(0, path.stat().st_size - TAIL_BYTES))
        return log.read().decode(errors="replace")
