"""run.pl: an array of tasks on this machine."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from seld.errors import SeldError
from seld.jobs.logs import close_log, last_output, logged_code, open_log
from seld.jobs.request import Request, Task, parse_request

SHOWN_LINES = 12
SECONDS_TO_STOP = 30  # a trainer uses them to save a checkpoint
POLL_SECONDS = 0.01
Environment = dict[str, str]


def main(arguments: Sequence[str]) -> int:
    try:
        request = parse_request(arguments)
        failed = _run(request)
    except (SeldError, OSError) as error:
        print(f"run.pl: {error}", file=sys.stderr)
        return 1
    if not failed:
        return 0
    summary = f"{len(failed)} / {len(request.tasks)} failed, log is in {request.log_pattern}"
    log = failed[0].log
    ending = "".join(f"\n  {line}" for line in last_output(log, SHOWN_LINES))
    print(f"run.pl: {summary}\n{log} (code {logged_code(log)}) ends:{ending}", file=sys.stderr)
    return 1


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Running:
    def __init__(self, task: Task, environment: Environment, threads: int) -> None:
        self.task, self.environment, self.threads = task, environment, threads
        self.started = time.monotonic()
        open_log(task)
        with task.log.open("ab") as log:
            self.process = subprocess.Popen(
                ["bash", "-o", "pipefail", "-c", task.command],
                stdout=log,
                stderr=log,
                env=os.environ | environment,
            )

    def close(self) -> None:
        status = self.process.wait()
        code = status if status >= 0 else 128 - status
        close_log(self.task, time.monotonic() - self.started, self.threads, code)


def _run(request: Request) -> list[Task]:
    """Returns the tasks that have not succeeded."""
    threads = request.number("num_threads", 1, minimum=1)
    waiting = deque(task for task in request.tasks if _is_picked(task, request))
    free = _slots(request, threads, len(waiting))
    running: list[_Running] = []
    interrupts: list[int] = []
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda received, _: interrupts.append(received))
    try:
        while (waiting or running) and not interrupts:
            while waiting and free:
                running.append(_Running(waiting.popleft(), free.pop(0), threads))
            time.sleep(POLL_SECONDS)
            for ended in [job for job in running if job.process.poll() is not None]:
                running.remove(ended)
                ended.close()
                free.append(ended.environment)
    finally:
        _cancel(running)
    if interrupts:
        print(f"run.pl: interrupted; cancelled the tasks of {request.log_pattern}", file=sys.stderr)
        sys.exit(128 + interrupts[0])
    return [task for task in request.tasks if logged_code(task.log) != 0]


def _is_picked(task: Task, request: Request) -> bool:
    pick = request.options.get("pick", "all")
    if pick not in ("all", "failed", "incomplete"):
        raise SeldError(f"--pick takes all, failed or incomplete, not '{pick}'")
    if pick == "all" or not task.log.exists():
        return True
    code = logged_code(task.log)
    return bool(code) or (code is None and pick == "incomplete")


def _slots(request: Request, threads: int, tasks: int) -> list[Environment]:
    """An environment for each task that may run at once: its GPUs and its share of the cores."""
    gpus_a_task = request.number("gpu", 0, minimum=0)
    gpus = _visible_gpus() if gpus_a_task else []
    if 0 < len(gpus) < gpus_a_task:
        raise SeldError(f"--gpu {gpus_a_task}, but this machine has {len(gpus)}")
    capacity = len(gpus) // gpus_a_task if gpus else usable_cores() // threads
    count = max(1, min(capacity, tasks, request.number("max_jobs_run", capacity or 1, minimum=1)))
    share = threads if "num_threads" in request.options else max(1, usable_cores() // count)
    slots = [
        {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", str(share))} for _ in range(count)
    ]
    for index, slot in enumerate(slots if gpus else []):
        slot["CUDA_VISIBLE_DEVICES"] = ",".join(gpus[index * gpus_a_task :][:gpus_a_task])
    return slots


def _visible_gpus() -> list[str]:
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in listed.split(",") if gpu not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    lines = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout.splitlines()
    return [str(index) for index, _ in enumerate(line for line in lines if line.startswith("GPU "))]


def _cancel(running: list[_Running]) -> None:
    """Tasks stay in the launcher's process group, so that killing the group leaves no orphan."""
    for number, patience in (signal.SIGTERM, SECONDS_TO_STOP), (signal.SIGKILL, 0):
        for pid in _with_descendants([j.process.pid for j in running if j.process.poll() is None]):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline and any(j.process.poll() is None for j in running):
            time.sleep(POLL_SECONDS)
    for job in running:
        job.close()


def _with_descendants(pids: list[int]) -> list[int]:
    parents = {}
    for status in Path("/proc").glob("[0-9]*/stat") if pids else []:
        with contextlib.suppress(OSError):
            parents[int(status.parent.name)] = int(
                status.read_bytes().rpartition(b")")[2].split()[1]
            )
    family = list(pids)
    for pid in family:
        family += [child for child, parent in parents.items() if parent == pid]
    return family
