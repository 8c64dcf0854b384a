"""Running a task in a process of its own, and timing it from inside and from outside."""

import os
import resource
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
    environment = os.environ | {
        "OMP_NUM_THREADS": str(cores),
        "PYTHONPATH": os.pathsep.join(map(str, [*path, Path(__file__).parent])),
    }
    # Through a small process, since a child's peak memory starts at its parent's.
    words = [sys.executable, "-S", __file__, *map(str, [cores, *command])]
    done = subprocess.run(
        words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}")
    whole, megabytes = map(float, done.stdout.split()[-2:])
    _, mark, rest = done.stdout.rpartition(_MARK)
    return Timing(float(rest.split()[0]) if mark else whole, whole, megabytes)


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


def _run_and_measure(cores: str, *command: str) -> int:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
    started = time.perf_counter()
    status = subprocess.run(command).returncode
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
    print(f"\n{time.perf_counter() - started} {megabytes}")
    return status


if __name__ == "__main__":
    sys.exit(_run_and_measure(*sys.argv[1:]))
