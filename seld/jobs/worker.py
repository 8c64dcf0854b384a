"""One task on a cluster's node: the script that the scheduler starts, and what that script runs."""

import math
import os
import shlex
import signal
import socket
import sys
import time
from pathlib import Path

from seld.jobs.launcher import Interrupts, note_interrupts
from seld.jobs.logs import close_log, open_log
from seld.jobs.processes import (
    POLL_SECONDS,
    Running,
    group_dying_with_us,
    rest_of_own_group,
    stop,
    usable_cores,
)
from seld.jobs.record import Record
from seld.jobs.schedulers import Scheduler

SECONDS_FOR_A_SIGNAL = 0.1
# Grid Engine warns every process of a job, with USR1 of a pause and USR2 of a kill. Either would
# end the command at once.
_PRELUDE = "trap '' USR1 USR2; if [ -f path.sh ]; then . ./path.sh; fi; "


def script(record: Record, scheduler: Scheduler) -> str:
    job, index, cores = scheduler.job_variable, scheduler.index_variable, scheduler.cores_variable
    library = str(Path(__file__).resolve().parents[2])
    start = f"import sys; sys.path.append({library!a}); import {__name__} as w; sys.exit(w.main())"
    python = shlex.join([sys.executable, "-I", "-S", "-c", start, str(record.folder)])
    lines = [
        "#!/bin/bash",
        *scheduler.directives,
        "trap '' USR1",
        f'exec >>{shlex.quote(str(record.folder))}/"${index}".out 2>&1 || exit 1',
        f"cd {shlex.quote(str(Path.cwd()))} || exit 1",
        f"export PATH={shlex.quote(os.environ.get('PATH', os.defpath))}",  # a login shell resets it
        f'exec {python} "${job}" "${index}" "${cores}"',
    ]
    return "\n".join(lines) + "\n"


def main() -> int:
    """Exits with 0 or 1 only, since Grid Engine takes 99 and 100 as orders to queue it again."""
    interrupts = note_interrupts(signal.SIGUSR2)
    folder, job, index, cores = sys.argv[1:]
    try:
        return int(_run(Record(Path(folder)), job, int(index), cores, interrupts) != 0)
    except OSError as error:
        print(error, file=sys.stderr)
        return 1


def _run(record: Record, job: str, index: int, cores: str, interrupts: Interrupts) -> int:
    if not record.job():  # the launcher may have been killed before it could write this
        record.write_job(job)
    task, threads = record.read_task(index)
    record.forget_code(index)
    open_log(task, socket.gethostname())
    share = min(int(cores) if cores.isdecimal() else threads, usable_cores())
    environment = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", str(share))}
    with group_dying_with_us():
        running = Running(task, environment, _PRELUDE)
        while running.process.poll() is None and not interrupts:
            time.sleep(10 * POLL_SECONDS)
        time.sleep(SECONDS_FOR_A_SIGNAL)  # a cancellation can reach the command before us
        if interrupts:  # the scheduler decides when time is up
            stop([running], math.inf, rest_of_own_group())
    code = running.code() or (128 + signal.SIGTERM if interrupts else 0)
    close_log(task, running.seconds(), threads, code, cluster=True)
    record.write_code(index, code)
    return code
