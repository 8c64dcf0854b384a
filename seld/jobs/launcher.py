"""What the three launchers do alike: parse, note interrupts, and say how the tasks ended."""

import signal
import sys
from collections.abc import Callable, Sequence

from seld.errors import SeldError
from seld.jobs.logs import last_output
from seld.jobs.request import Request, Task, parse_request

SHOWN_LINES = 12
Interrupts = list[int]  # the signals received so far
Failures = dict[Task, str]  # how each task that did not succeed ended, as in "code 2"


def launch(
    name: str, arguments: Sequence[str], run: Callable[[Request, Interrupts], Failures]
) -> int:
    """Returns the launcher's exit status. `run` must cancel its tasks once interrupted."""
    interrupts = note_interrupts()
    try:
        request = parse_request(arguments)
        failures = run(request, interrupts)
    except (SeldError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    if interrupts:
        print(f"{name}: interrupted; cancelled the tasks of {request.log_pattern}", file=sys.stderr)
        return 128 + interrupts[0]
    if not failures:
        return 0
    summary = f"{len(failures)} / {len(request.tasks)} failed, log is in {request.log_pattern}"
    task, ending = next(iter(failures.items()))
    lines = "".join(f"\n  {line}" for line in last_output(task.log, SHOWN_LINES))
    details = f" ends:{lines}" if lines else " holds no output"
    print(f"{name}: {summary}\n{task.log} ({ending}){details}", file=sys.stderr)
    return 1


def note_interrupts(*other_signals: int) -> Interrupts:
    interrupts: Interrupts = []
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, *other_signals:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda received, _: interrupts.append(received))
    return interrupts
