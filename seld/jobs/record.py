"""The hidden folder beside the logs through which a launcher and its tasks on a cluster speak.

Each submission has a new one, so that nothing an earlier run left can pass for a result.
"""

import contextlib
import hashlib
import json
import os
import re
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path

from seld.jobs.request import Task


@dataclass(frozen=True)
class Record:
    folder: Path

    @classmethod
    def create(cls, launcher: str, log_pattern: str) -> Record:
        parent, prefix = _place(launcher, log_pattern)
        record = cls(parent / (prefix + secrets.token_hex(6)))
        record.folder.mkdir(parents=True)
        return record

    @classmethod
    def left_behind(cls, launcher: str, log_pattern: str) -> list[Record]:
        parent, prefix = _place(launcher, log_pattern)
        return [cls(folder) for folder in parent.glob(prefix + "*")]

    def write_tasks(self, tasks: dict[int, Task], threads: int) -> None:
        rows = {index: (str(task.log), task.command, task.number) for index, task in tasks.items()}
        self._write("tasks", json.dumps({"threads": threads, "tasks": rows}))

    def read_task(self, index: int) -> tuple[Task, int]:
        content = json.loads((self.folder / "tasks").read_text())
        log, command, number = content["tasks"][str(index)]
        return Task(Path(log), command, number), content["threads"]

    def withdraw_tasks(self) -> None:
        """From now on, a task that the scheduler starts does nothing."""
        (self.folder / "tasks").unlink(missing_ok=True)

    def write_job(self, job: str) -> None:
        self._write("job", job)

    def job(self) -> str:
        return self._read("job")

    def write_code(self, index: int, code: int) -> None:
        self._write(f"{index}.code", str(code))

    def forget_code(self, index: int) -> None:
        (self.folder / f"{index}.code").unlink(missing_ok=True)

    def codes(self, indices: set[int]) -> dict[int, int]:
        """The exit codes of those tasks that have left one."""
        with contextlib.suppress(OSError):
            # NFS caches a folder's listing for up to a minute, unless this machine changes it.
            self._write("looked", "")
        names = {path.name for path in self.folder.iterdir()}
        texts = {i: self._read(f"{i}.code") for i in indices if f"{i}.code" in names}
        return {index: int(text) for index, text in texts.items() if text}

    def output(self, index: int) -> str:
        """What was printed around a task rather than by it, such as a fault in starting Python."""
        return self._read(f"{index}.out").strip()

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _write(self, name: str, text: str) -> None:
        draft = self.folder / f"draft.{secrets.token_hex(6)}"
        draft.write_text(text)
        draft.replace(self.folder / name)

    def _read(self, name: str) -> str:
        try:
            return (self.folder / name).read_text(errors="replace")
        except FileNotFoundError:
            return ""


def job_name(log_pattern: str) -> str:
    """The log's name in a form that both schedulers take."""
    words = re.findall(r"[A-Za-z0-9]+", Path(log_pattern).name.removesuffix(".log"))
    name = "-".join(words)[:60]
    return name if name[:1].isalpha() else f"job{name}"


def _place(launcher: str, log_pattern: str) -> tuple[Path, str]:
    pattern = Path(log_pattern)
    parent = next(folder for folder in pattern.parents if "*" not in str(folder))
    digest = hashlib.sha256(os.fsencode(parent.resolve() / pattern.relative_to(parent)))
    return parent.resolve(), f".{launcher}.{digest.hexdigest()[:12]}."
