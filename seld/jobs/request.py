"""A launcher's command line: [options] [NAME=a:b] [options] LOG word..."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seld.errors import SeldError

MAX_TASKS = 1_000_000
# How many values a scheduler's own option takes, where that is not one.
_QSUB_SWITCHES = "-V", "-h", "-clear", "-cwd", "-hard", "-notify", "-soft", "-terse"
_SBATCH_SWITCHES = "-H", "-O", "-Q", "-W", "-k", "-s"
_VALUE_COUNTS = dict.fromkeys(_QSUB_SWITCHES + _SBATCH_SWITCHES, 0) | {"-pe": 2}


@dataclass(frozen=True)
class Task:
    log: Path
    command: str
    number: int


@dataclass(frozen=True)
class Request:
    options: dict[str, str]  # hyphens in names have become underscores
    tasks: list[Task]
    log_pattern: str
    scheduler_flags: list[str]  # the single-dash options and their values

    def number(self, option: str, default: int, minimum: int) -> int:
        text = self.options.get(option, str(default))
        if not text.isdecimal() or int(text) < minimum:
            flag = "--" + option.replace("_", "-")
            raise SeldError(f"{flag} takes a whole number of at least {minimum}, not '{text}'")
        return int(text)


def parse_request(arguments: Sequence[str]) -> Request:
    words, options = list(arguments), {}
    scheduler_flags: list[str] = []
    name, numbers = "", range(1, 2)
    while words:
        if words[0].startswith("-"):
            options.update(_take_option(words, scheduler_flags))
        elif not name and (array := re.fullmatch(r"([A-Za-z_]\w*)=([-\d:]*)", words[0])):
            name, numbers = array[1], _parse_range(words.pop(0), array[2])
        else:
            break
    if len(words) < 2:
        raise SeldError("expected [options] [JOB=1:N] LOG command...")
    log = words[0]
    if len(numbers) > 1 and name not in log:
        raise SeldError(f"the tasks would share one log: put {name} in '{log}'")

    def task(number: int) -> Task:
        path, *parts = (word.replace(name, str(number)) if name else word for word in words)
        return Task(Path(path), " ".join(map(_for_bash, parts)), number)

    pattern = log.replace(name, "*") if name else log
    return Request(options, [task(number) for number in numbers], pattern, scheduler_flags)


def _take_option(words: list[str], scheduler_flags: list[str]) -> dict[str, str]:
    flag = words.pop(0)
    if flag.startswith("--") and "=" in flag:
        flag, _, value = flag.partition("=")
        words.insert(0, value)
    holds_its_value = re.match(r"-[A-Za-z]\d", flag)  # as in -c4
    count = 0 if holds_its_value else _VALUE_COUNTS.get(flag, 1)
    if len(words) < count:
        raise SeldError(f"{flag} needs a value")
    values = [words.pop(0) for _ in range(count)]
    if flag.startswith("--"):
        return {flag[2:].replace("-", "_"): values[0]}
    # Grid Engine's names for two of the launcher's own options.
    if flag == "-tc":
        return {"max_jobs_run": values[0]}
    scheduler_flags += [flag, *values]
    return {"num_threads": values[1].partition("-")[0] or "1"} if flag == "-pe" else {}


def _parse_range(word: str, bounds: str) -> range:
    found = re.fullmatch(r"(\d+)(?::(\d+))?", bounds)
    first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
    if not 1 <= first <= last < first + MAX_TASKS:
        raise SeldError(f"{word}: expected NAME=a:b with 1 <= a <= b, {MAX_TASKS} tasks at most")
    return range(first, last + 1)


def _for_bash(word: str) -> str:
    """A word without white space stays as it is, so that | > and && act as operators."""
    return word if re.fullmatch(r"\S+", word) else shlex.quote(word)
