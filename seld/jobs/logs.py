"""The comment lines that open and close a task's log."""

import os
import re
import time
from pathlib import Path

from seld.jobs.request import Task

TAIL_BYTES = 8192


def open_log(task: Task, host: str = "") -> None:
    """On a cluster's `host`, a task that the scheduler has restarted adds to its log."""
    task.log.parent.mkdir(parents=True, exist_ok=True)
    lines = [*task.command.splitlines(), f"Started at {time.ctime()}"]
    lines += [f"Running on {host}"] if host else []
    with task.log.open("ab" if host else "wb") as log:
        log.write(os.fsencode("".join(f"# {line}\n" for line in lines) + "#\n"))


def close_log(task: Task, seconds: float, threads: int, code: int, cluster: bool = False) -> None:
    ending = (
        f"Finished at {time.ctime()} with status {code}"
        if cluster
        else f"Ended (code {code}) at {time.ctime()}, elapsed time {seconds:.0f} seconds"
    )
    add_lines(task.log, f"# Accounting: time={seconds:.0f} threads={threads}\n# {ending}")


def add_lines(path: Path, text: str) -> None:
    line_is_open = _tail(path)[-1:] not in ("", "\n")
    with path.open("ab") as log:
        log.write(os.fsencode("\n" * line_is_open + text + "\n"))


def logged_code(path: Path) -> int | None:
    """The exit code at the end of a log, or None if its task never ended."""
    ending = r"^# (?:Ended \(code|Finished at .* with status) (\d+).*\n\Z"
    found = re.search(ending, _tail(path), re.MULTILINE)
    return int(found[1]) if found else None


def last_output(path: Path, lines: int) -> list[str]:
    return [line for line in _tail(path).splitlines() if line and line[0] != "#"][-lines:]


def _tail(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as log:
        log.seek(max(0, path.stat().st_size - TAIL_BYTES))
        return log.read().decode(errors="replace")
