"""run.pl: an array of tasks on this machine."""

import os
import shutil
import subprocess
import time
from collections import deque
from collections.abc import Sequence

from seld.errors import SeldError
from seld.jobs.launcher import Failures, Interrupts, launch
from seld.jobs.logs import close_log, logged_code, open_log
from seld.jobs.processes import POLL_SECONDS, Environment, Running, stop, usable_cores
from seld.jobs.request import Request, Task

SECONDS_TO_STOP = 30  # a trainer uses them to save a checkpoint


def main(arguments: Sequence[str]) -> int:
    return launch("run.pl", arguments, _run)


def _run(request: Request, interrupts: Interrupts) -> Failures:
    threads = request.number("num_threads", 1, minimum=1)
    waiting = deque(task for task in request.tasks if _is_picked(task, request))
    free = _slots(request, threads, len(waiting))
    running: list[Running] = []
    try:
        while (waiting or running) and not interrupts:
            while waiting and free:
                open_log(waiting[0])
                running.append(Running(waiting.popleft(), free.pop(0)))
            time.sleep(POLL_SECONDS)
            for ended in [job for job in running if job.process.poll() is not None]:
                running.remove(ended)
                close_log(ended.task, ended.seconds(), threads, ended.code())
                free.append(ended.environment)
    finally:
        stop(running, SECONDS_TO_STOP)
        for job in running:
            close_log(job.task, job.seconds(), threads, job.code())
    codes = {task: logged_code(task.log) for task in request.tasks}
    return {
        task: "cut off" if code is None else f"code {code}"
        for task, code in codes.items()
        if code != 0
    }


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
