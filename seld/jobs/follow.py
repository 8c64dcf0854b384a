"""Showing what tasks write to their logs. It works with any launcher, since it only reads files."""

import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from seld.errors import SeldError
from seld.jobs.request import parse_request

POLL_SECONDS = 1


def follow(launch: Sequence[str]) -> int:
    """Run a launcher's command line, echo the output of its tasks, and return its status."""
    logs = [task.log for task in parse_request(launch[1:]).tasks]
    for log in logs:
        if log.exists():
            with log.with_name(f"{log.name}.previous").open("ab") as history:
                history.write(log.read_bytes())
            log.unlink()
    try:
        launcher = subprocess.Popen(launch)
    except FileNotFoundError:
        raise SeldError(f"{launch[0]}: no such launcher; see cmd.sh") from None
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda received, _: launcher.send_signal(received))

    shown = dict.fromkeys(logs, 0)
    while True:
        try:
            status = launcher.wait(POLL_SECONDS)
        except subprocess.TimeoutExpired:
            status = None
        if not status:  # a launcher that fails shows the failing log itself
            for log in filter(Path.exists, logs):
                shown[log] += _echo(log, shown[log], f"[{log.stem}] " if len(logs) > 1 else "")
        if status is not None:
            return status


def _echo(log: Path, start: int, prefix: str) -> int:
    with log.open("rb") as file:
        file.seek(start)
        whole_lines = file.read().rpartition(b"\n")[0]
    if not start and whole_lines.startswith(b"# Accounting:"):
        return 0  # the last lines of an earlier job; the launcher is about to remove them
    for line in whole_lines.decode(errors="replace").splitlines():
        if line and not line.startswith("#"):
            print(prefix + line, file=sys.stderr, flush=True)
    return len(whole_lines)
