"""queue.pl and slurm.pl: an array of tasks through a scheduler."""

import os
import re
import shlex
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from seld.errors import SeldError
from seld.jobs import worker
from seld.jobs.conf import Conf, read_conf
from seld.jobs.launcher import Failures, Interrupts, launch
from seld.jobs.logs import add_lines
from seld.jobs.record import Record, job_name
from seld.jobs.request import Request, Task
from seld.jobs.schedulers import Scheduler, call
from seld.jobs.watch import Ending, Watch, cancel_and_await, pause

HIGHEST_INDEX = 1000  # that Slurm takes, unless a site has raised it
SECONDS_TO_SUBMIT = 120
SECONDS_BETWEEN_SUBMISSIONS = 3
NO_CODE = "left no exit code: cancelled, killed, or on a node that cannot see this folder"


def main(scheduler: Scheduler, shipped_confs: Path, arguments: Sequence[str]) -> int:
    return launch(scheduler.launcher, arguments, partial(_run, scheduler, shipped_confs))


def choose_conf(request: Request, name: str, shipped_confs: Path) -> Conf:
    own = Path("conf") / name
    default = own if own.exists() else shipped_confs / name
    return read_conf(Path(request.options.get("config", default)))


def submit_command(scheduler: Scheduler, conf: Conf, request: Request) -> list[str]:
    """All but the script. What was typed comes after the conf's defaults, to override them."""
    options = _with_defaults(request, conf).options
    # The array's own flags carry the limit, and a typed -pe has asked for its cores already.
    apart = ["config", "max_jobs_run", *["num_threads"] * ("-pe" in request.scheduler_flags)]
    words = list(conf.command)
    for option in sorted(options, key=request.options.__contains__):
        words += [] if option in apart else conf.flags(option, options[option])
    at_once = None
    if "max_jobs_run" in options:
        at_once = _with_defaults(request, conf).number("max_jobs_run", 1, minimum=1)
    return scheduler.array_command(words + request.scheduler_flags, _indices(request), at_once)


def _with_defaults(request: Request, conf: Conf) -> Request:
    return replace(request, options=conf.defaults | request.options)


def _indices(request: Request) -> range:
    """The tasks' own numbers where possible, so that people find them in the queue."""
    first, last = request.tasks[0].number, request.tasks[-1].number
    return range(first, last + 1) if last <= HIGHEST_INDEX else range(1, last - first + 2)


def _run(scheduler: Scheduler, shipped: Path, request: Request, interrupts: Interrupts) -> Failures:
    conf = choose_conf(request, scheduler.conf_name, shipped)
    command = submit_command(scheduler, conf, request)
    threads = _with_defaults(request, conf).number("num_threads", 1, minimum=1)
    for program in command[0], *scheduler.programs:
        if not shutil.which(program):
            raise SeldError(f"{program} is not on the PATH; is this one of the cluster's machines?")

    for earlier in Record.left_behind(scheduler.launcher, request.log_pattern):
        cancel_and_await(scheduler, earlier)
        earlier.remove()
    tasks = dict(zip(_indices(request), request.tasks, strict=True))
    for task in request.tasks:
        task.log.parent.mkdir(parents=True, exist_ok=True)
        if task.log.is_file():
            task.log.unlink()

    record = Record.create(scheduler.launcher, request.log_pattern)
    try:
        record.write_tasks(tasks, threads)
        job = _submit(scheduler, command, _write_script(scheduler, record, request), interrupts)
        record.write_job(job)
    except SeldError, OSError:
        cancel_and_await(scheduler, record)  # a submission that timed out may have gone through
        record.remove()
        raise
    try:
        endings = Watch(scheduler, record, job, _indices(request)).wait(interrupts)
    except OSError:
        if record.folder.exists():
            raise
        scheduler.cancel(job)
        raise SeldError(f"job {job} was cancelled: its logs were removed or taken over") from None
    if interrupts:
        cancel_and_await(scheduler, record)
    failures = {
        tasks[index]: _explain(tasks[index], ending, record.output(index))
        for index, ending in sorted(endings.items())
        if ending.code != 0
    }
    record.remove()
    return failures


def _write_script(scheduler: Scheduler, record: Record, request: Request) -> Path:
    script = record.folder / f"{job_name(request.log_pattern)}.sh"  # the job takes this name
    script.write_bytes(os.fsencode(worker.script(record, scheduler)))
    return script


def _submit(scheduler: Scheduler, command: list[str], script: Path, interrupts: Interrupts) -> str:
    """The job's id, which is empty if an interrupt came first."""
    deadline = time.monotonic() + SECONDS_TO_SUBMIT
    while not interrupts:
        answer = call([*command, str(script)])
        found = re.search(r"^(\d+(?:;\S+)?)(?:\.[-\d:]+)?$", answer.stdout, re.MULTILINE)
        if found and not answer.returncode:
            return found[1]
        complaint = " ".join((answer.stderr + answer.stdout).split())
        if not re.search(scheduler.never_connected, complaint) or time.monotonic() > deadline:
            raise SeldError(f"{shlex.join(command)} failed: {complaint}")
        pause(SECONDS_BETWEEN_SUBMISSIONS, interrupts)
    return ""


def _explain(task: Task, ending: Ending, output_around_it: str) -> str:
    remark = f"; {ending.remark}" if ending.remark else ""
    if ending.code is not None:
        return f"code {ending.code}{remark}"
    add_lines(task.log, f"{output_around_it}\n# The task {NO_CODE}{remark}".lstrip())
    return NO_CODE + remark
