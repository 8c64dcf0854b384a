"""Speaking to Slurm and to Grid Engine through their own programs."""

import os
import pwd
import re
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from xml.etree import ElementTree

SECONDS_TO_ANSWER = 120


class UnreachableError(Exception):
    """The scheduler gave no answer, which says nothing about a job."""


@dataclass
class Listing:
    """What a scheduler says of a job's tasks, by their index in the array."""

    present: set[int] = field(default_factory=set)  # queued, running or still stopping
    stuck: set[int] = field(default_factory=set)  # present, but never to start unaided
    remarks: dict[int, str] = field(default_factory=dict)  # why a task is stuck, or how it ended


class Scheduler(ABC):
    launcher: str
    conf_name: str
    programs: tuple[str, ...]
    directives: tuple[str, ...]  # in the script, so that a site's own flags override them
    job_variable: str
    index_variable: str
    cores_variable: str
    never_connected: str  # matches the complaint of a submission that is safe to repeat

    @abstractmethod
    def array_command(self, words: list[str], indices: range, at_once: int | None) -> list[str]:
        """Makes `words` submit an array, print its id and return without waiting."""

    @abstractmethod
    def listing(self, job: str) -> Listing: ...

    @abstractmethod
    def description(self, job: str) -> str:
        """Text that holds the path of the job's script."""

    @abstractmethod
    def cancel(self, job: str, index: int | None = None) -> None:
        """Only a later listing shows whether this worked."""


class Slurm(Scheduler):
    launcher, conf_name = "slurm.pl", "slurm.conf"
    programs = "squeue", "scancel"
    directives = ("#SBATCH --output=/dev/null",)
    job_variable, index_variable = "SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID"
    cores_variable = "SLURM_CPUS_PER_TASK"
    never_connected = r"Unable to contact slurm controller \(connect failure\)"
    _ENDED = (
        "BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT"
    )
    _HOPELESS = "launch.failed.requeued.held|JobHoldMaxRequeue|DependencyNeverSatisfied"

    def array_command(self, words: list[str], indices: range, at_once: int | None) -> list[str]:
        array = f"--array={indices[0]}-{indices[-1]}" + (f"%{at_once}" if at_once else "")
        unwanted = "-W", "--wait", "-Q", "--quiet"  # a quiet sbatch prints no id
        return [*(word for word in words if word not in unwanted), "--parsable", array]

    def listing(self, job: str) -> Listing:
        listing = Listing()
        rows = re.findall(r"^(\d+) (\S+) (.*)$", self._squeue(job, "%K %T %r"), re.MULTILINE)
        for index, state, reason in rows:
            if re.fullmatch(self._ENDED, state):
                listing.remarks[int(index)] = f"Slurm says {state}"
                continue
            listing.present.add(int(index))
            if state == "SPECIAL_EXIT" or re.match(self._HOPELESS, reason):
                listing.stuck.add(int(index))
                listing.remarks[int(index)] = f"Slurm says {state}, {reason}"
        return listing

    def description(self, job: str) -> str:
        return self._squeue(job, "%o")

    def cancel(self, job: str, index: int | None = None) -> None:
        number, cluster = self._located(job)
        _ask(["scancel", *cluster, number if index is None else f"{number}_{index}"], harmless="")

    def _squeue(self, job: str, columns: str) -> str:
        number, cluster = self._located(job)
        options = ["--noheader", "--array", "--all", "--states=all", f"--format={columns}"]
        return _ask(["squeue", *cluster, *options, f"--jobs={number}"], harmless="Invalid job id")

    @staticmethod
    def _located(job: str) -> tuple[str, list[str]]:
        number, _, cluster = job.partition(";")
        return number, [f"--clusters={cluster}"] if cluster else []


class GridEngine(Scheduler):
    launcher, conf_name = "queue.pl", "queue.conf"
    programs = "qstat", "qdel"
    directives = ("#$ -S /bin/bash -wd / -notify -j y -o /dev/null",)
    job_variable, index_variable, cores_variable = "JOB_ID", "SGE_TASK_ID", "NSLOTS"
    never_connected = r"Connection refused|unable to contact qmaster"

    def array_command(self, words: list[str], indices: range, at_once: int | None) -> list[str]:
        words = [  # a later "-sync n" would not undo a "-sync y"
            "n" if before == "-sync" else word
            for before, word in zip(["", *words], words, strict=False)
        ]
        limit = ["-tc", str(at_once)] if at_once else []
        return [*words, "-terse", "-t", f"{indices[0]}-{indices[-1]}", *limit]

    def listing(self, job: str) -> Listing:
        user = pwd.getpwuid(os.getuid()).pw_name
        states = "-s", "prs"  # the default, unless an sge_qstat file hides the pending jobs
        try:
            table = ElementTree.fromstring(_ask(["qstat", "-xml", "-g", "d", *states, "-u", user]))
        except ElementTree.ParseError as error:
            raise UnreachableError(f"qstat printed broken XML: {error}") from None
        if table.tag != "job_info":
            raise UnreachableError("".join(table.itertext()).strip())
        listing = Listing()
        for row in table.iterfind(f".//job_list[JB_job_number='{job}']"):
            index = int(row.findtext("tasks", "1"))
            listing.present.add(index)
            if "E" in row.findtext("state", ""):
                listing.stuck.add(index)
        if listing.stuck:
            reason = re.search(r"^error reason.*?: +(.*)", self.description(job), re.MULTILINE)
            remark = f"Grid Engine says {reason[1] if reason else 'Eqw'}"
            listing.remarks = dict.fromkeys(listing.stuck, remark)
        return listing

    def description(self, job: str) -> str:
        return _ask(["qstat", "-j", job], harmless="do not exist")

    def cancel(self, job: str, index: int | None = None) -> None:
        _ask(["qdel", job, *([] if index is None else ["-t", str(index)])], harmless="")


def call(words: list[str], timeout: float | None = None) -> subprocess.CompletedProcess[str]:
    # A user's defaults could hide the job from these programs, or keep sbatch from returning.
    unwanted = re.compile(r"SQUEUE_|SCANCEL_|SBATCH_WAIT$")
    return subprocess.run(
        words,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        env={name: value for name, value in os.environ.items() if not unwanted.match(name)},
        timeout=timeout,
        start_new_session=True,  # Ctrl-C must not cut off a submission before it prints the id
    )


def _ask(words: list[str], harmless: str | None = None) -> str:
    """The program's output. It may fail only with a complaint that holds `harmless`."""
    try:
        answer = call(words, SECONDS_TO_ANSWER)
    except subprocess.TimeoutExpired:
        raise UnreachableError(f"{words[0]} gave no answer in {SECONDS_TO_ANSWER} s") from None
    complaint = " ".join((answer.stderr or answer.stdout).split())
    if answer.returncode and (harmless is None or harmless not in complaint):
        raise UnreachableError(f"{words[0]}: {complaint}")
    return answer.stdout
