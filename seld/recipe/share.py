"""One task's share of an array's work."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Share:
    job: int = 1
    jobs: int = 1
    processes: int = 1  # that a training task starts
    launch: str = ""  # tells this array's tasks from an earlier one's

    def of[Item](self, items: Sequence[Item]) -> Sequence[Item]:
        """Give it all the items, done or not, so that every task divides the same list."""
        return items[self.job - 1 :: self.jobs]
