"""What a real scheduler cannot show in seconds, on a clock that only sleeping moves."""

import pytest

from seld.errors import SeldError
from seld.jobs import watch
from seld.jobs.record import Record
from seld.jobs.schedulers import Listing, UnreachableError


class Story:
    """A clock, and a scheduler with one task that is queued until a given time."""

    def __init__(self, folder, leaves=0, codes=(), silence=(0, 0)):
        self.record, self.now, self.questions = Record(folder), 0, 0
        self.leaves, self.codes, self.silence = leaves, dict(codes), silence

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        for due in [due for due in self.codes if due <= self.now]:
            self.record.write_code(1, self.codes.pop(due))

    def listing(self, job):
        self.questions += 1
        if self.silence[0] <= self.now < self.silence[1]:
            raise UnreachableError("no answer")
        return Listing({1} if self.now < self.leaves else set())


@pytest.fixture
def told(tmp_path, monkeypatch):
    def tell(**plot):
        story = Story(tmp_path, **plot)
        monkeypatch.setattr(watch, "time", story)
        return watch.Watch(story, story.record, "7", range(1, 2)).wait([])[1].code, story

    return tell


@pytest.mark.parametrize(
    ("plot", "code"),
    [
        ({"leaves": 1, "codes": {5: 0}}, 0),
        ({"leaves": 900, "codes": {955: 0}}, 0),
        ({"leaves": 300, "codes": {10: 143, 299: 0}}, 0),
        ({"leaves": 300, "codes": {299: 0}, "silence": (5, 250)}, 0),
        ({"leaves": 20, "codes": {19: 3}}, 3),
        ({"leaves": 20}, None),
    ],
    ids=["late", "late after long", "requeued", "unreachable", "failed", "vanished"],
)
def test_endings(told, plot, code):
    assert told(**plot)[0] == code


def test_a_long_job_costs_few_questions_and_its_failure_is_seen_soon(told):
    code, story = told(leaves=3601, codes={3600: 1})
    assert code == 1 and story.questions < 200 and story.now < 3612


def test_a_scheduler_that_stays_silent(told):
    with pytest.raises(SeldError, match="gave up on job 7, which may still run: no answer"):
        told(silence=(0, 10**6))
