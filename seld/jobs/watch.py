"""Waiting for a submitted job: for its tasks' results, or for it to be gone."""

import time
from dataclasses import dataclass

from seld.errors import SeldError
from seld.jobs.launcher import Interrupts
from seld.jobs.record import Record
from seld.jobs.schedulers import Listing, Scheduler, UnreachableError

# Each wait is a tenth of the time gone by, within these bounds in seconds.
BETWEEN_LOOKS = 0.1, 5
BETWEEN_QUESTIONS = 1, 30
FOR_A_LATE_CODE = 5, 60  # a shared file system may show it after the task has left the queue
SECONDS_UNREACHABLE = 3600
SECONDS_TO_LEAVE = 300


@dataclass(frozen=True)
class Ending:
    code: int | None  # None if the task left none
    remark: str = ""  # the scheduler's word on it


class Watch:
    """Only a code of 0 from the task itself is success.

    Anything else counts once the task has left the queue, since the scheduler may restart it.
    """

    def __init__(self, scheduler: Scheduler, record: Record, job: str, indices: range) -> None:
        self.scheduler, self.record, self.job = scheduler, record, job
        self.open = set(indices)
        self.endings: dict[int, Ending] = {}
        self.never_to_start: set[int] = set()
        self.remarks: dict[int, str] = {}
        self.missing_since: dict[int, float] = {}
        self.started = self.answered = time.monotonic()

    def wait(self, interrupts: Interrupts) -> dict[int, Ending]:
        asked = eventful = self.started
        failing: set[int] = set()
        while self.open and not interrupts:
            pause(_scaled(self.started, BETWEEN_LOOKS), interrupts)
            codes = self.record.codes(self.open)
            for index in [index for index, code in codes.items() if code == 0]:
                self._end(index, 0)
            if self.open <= codes.keys() and self.open != failing:  # the end is near: ask soon
                failing, eventful = set(self.open), time.monotonic()
            if self.open and time.monotonic() - asked >= _scaled(eventful, BETWEEN_QUESTIONS):
                self._ask()
                asked = time.monotonic()
        return self.endings

    def _ask(self) -> None:
        try:
            listing = self.scheduler.listing(self.job)
            for index in listing.stuck & self.open:
                self.scheduler.cancel(self.job, index)
        except UnreachableError as error:
            if time.monotonic() - self.answered > SECONDS_UNREACHABLE:
                raise SeldError(
                    f"gave up on job {self.job}, which may still run: {error}"
                ) from None
            return
        self.answered = time.monotonic()
        self._judge(listing)

    def _judge(self, listing: Listing) -> None:
        self.remarks = listing.remarks | self.remarks  # the first, not that of our own cancelling
        self.never_to_start |= listing.stuck
        missing = self.open - listing.present
        self.missing_since = {i: self.missing_since.get(i, self.answered) for i in missing}
        codes = self.record.codes(missing)
        for index, since in self.missing_since.items():
            overdue = self.answered - since >= _scaled(self.started, FOR_A_LATE_CODE)
            if index in codes or index in self.never_to_start or overdue:
                self._end(index, codes.get(index))

    def _end(self, index: int, code: int | None) -> None:
        self.open.remove(index)
        self.endings[index] = Ending(code, self.remarks.get(index, ""))


def cancel_and_await(scheduler: Scheduler, record: Record) -> None:
    """Returns once nothing of the record's job can write any more."""
    record.withdraw_tasks()
    job, started = record.job(), time.monotonic()
    ours, trouble = False, "it is still stopping"
    while job:
        try:
            if not scheduler.listing(job).present:
                return
            # Ids come round again, but the script's folder has a name of its own.
            if not ours and record.folder.name not in scheduler.description(job):
                return
            ours = True
            scheduler.cancel(job)
        except UnreachableError as error:
            trouble = str(error)
        if time.monotonic() - started > SECONDS_TO_LEAVE:
            advice = f"once it is gone, run again or remove {record.folder}"
            raise SeldError(f"could not cancel job {job} ({trouble}); {advice}")
        time.sleep(_scaled(started, BETWEEN_QUESTIONS))


def pause(seconds: float, interrupts: Interrupts) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not interrupts:
        time.sleep(BETWEEN_LOOKS[0])


def _scaled(since: float, bounds: tuple[float, float]) -> float:
    return min(max((time.monotonic() - since) / 10, bounds[0]), bounds[1])
