"""A task as a family of processes: starting it, and stopping all of it."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from seld.jobs.request import Task

POLL_SECONDS = 0.01
Environment = dict[str, str]
# With a trap, bash waits for a command that is saving its state, and never then reports success.
_OUTLAST_THE_COMMAND = f"trap 'exit {128 + signal.SIGTERM}' TERM; "


class Running:
    def __init__(self, task: Task, environment: Environment, prelude: str = "") -> None:
        self.task, self.environment = task, environment
        self.started = time.monotonic()
        with task.log.open("ab") as log:
            self.process = subprocess.Popen(
                ["bash", "-o", "pipefail", "-c", prelude + _OUTLAST_THE_COMMAND + task.command],
                stdout=log,
                stderr=log,
                env=os.environ | environment,
            )

    def seconds(self) -> float:
        return time.monotonic() - self.started

    def code(self) -> int:
        status = self.process.wait()
        return status if status >= 0 else 128 - status


def stop(running: Sequence[Running], patience: float, others: Sequence[int] = ()) -> None:
    """Tasks stay in their starter's process group, so that killing the group leaves no orphan."""
    family = [job.process.pid for job in running if job.process.poll() is None] + list(others)
    for number, seconds in (signal.SIGTERM, patience), (signal.SIGKILL, 0):
        family = _living_with_descendants(family)
        for pid in family:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        deadline = time.monotonic() + seconds
        while family and time.monotonic() < deadline:
            time.sleep(10 * POLL_SECONDS)
            for job in running:
                job.process.poll()
            family = _living_with_descendants(family)


@contextlib.contextmanager
def group_dying_with_us() -> Iterator[None]:
    """If this process is killed outright, so is the group it leads. Not every scheduler does it."""
    guard = f"trap '' TERM USR1 USR2; read -r || kill -KILL -- -{os.getpid()}"
    process = subprocess.Popen(["bash", "-c", guard], stdin=subprocess.PIPE, start_new_session=True)
    yield
    process.communicate(b"ended in order\n")


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def rest_of_own_group() -> list[int]:
    """For a group's leader, this finds even those of its descendants whose parents have died."""
    me = os.getpid()
    return [entry.pid for entry in _table() if entry.group == me != entry.pid]


class _Entry(NamedTuple):
    pid: int
    parent: int
    group: int
    is_zombie: bool


def _table() -> list[_Entry]:
    table = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, ValueError):
            state, parent, group = status.read_bytes().rpartition(b")")[2].split()[:3]
            table.append(_Entry(int(status.parent.name), int(parent), int(group), state == b"Z"))
    return table


def _living_with_descendants(pids: list[int]) -> list[int]:
    table, family = _table() if pids else [], list(dict.fromkeys(pids))
    for pid in family:
        family += [entry.pid for entry in table if entry.parent == pid and entry.pid not in family]
    zombies = {entry.pid for entry in table if entry.is_zombie}
    return [pid for pid in family if pid not in zombies and _exists(pid)]


def _exists(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
