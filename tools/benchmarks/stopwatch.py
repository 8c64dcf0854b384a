"""Running a task in a process of its own, and timing it from inside and from outside."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

_MARK = "seconds of work: "


@dataclass(frozen=True)
class Timing:
    work: float  # seconds, without imports and warming up
    whole: float
    megabytes: float


def timed(command: Sequence[object], cores: int, path: Sequence[Path] = ()) -> Timing:
    chosen = sorted(os.sched_getaffinity(0))[:cores]
    environment = os.environ | {
        "OMP_NUM_THREADS": str(len(chosen)),
        "PYTHONPATH": os.pathsep.join(map(str, [*path, Path(__file__).parent])),
    }
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)),
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, chosen),
    )
    assert process.stdout
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    whole = time.perf_counter() - started
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{printed}")
    _, mark, rest = printed.rpartition(_MARK)
    return Timing(float(rest.split()[0]) if mark else whole, whole, usage.ru_maxrss / 1000)


@contextmanager
def working() -> Iterator[None]:
    """Marks the part of a task that counts."""
    started = time.perf_counter()
    yield
    print(f"\n{_MARK}{time.perf_counter() - started}")


def serve(*tasks: Callable[..., None]) -> None:
    """The command line names a task, its folder, and any further words for it."""
    name, folder, *words = sys.argv[1:]
    by_name: Mapping[str, Callable[..., None]] = {task.__name__: task for task in tasks}
    by_name[name](Path(folder), *words)
