"""Starting torchrun on each node. The first says where to meet, in a file that all can read."""

import logging
import os
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seld.errors import SeldError
from seld.io.files import read_record, write_record
from seld.jobs.local import usable_cores

log = logging.getLogger(__name__)

MEETING_FORMAT = 1
SECONDS_TO_MEET = 1800  # a scheduler may start the nodes far apart
SECONDS_TO_RETURN = 60
POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Node:
    number: int  # from 1
    nodes: int
    processes: int  # on each node
    meeting: Path  # new for each launch

    @property
    def is_alone(self) -> bool:
        return self.nodes == self.processes == 1

    @contextmanager
    def hosting(self) -> Iterator[None]:
        """However the first node ends, the others do not go on waiting for it."""
        outcome = "failed"
        self._announce()  # a requeued job still has its last attempt's file
        try:
            yield
            outcome = "done"
        finally:
            self._announce(outcome=outcome)

    def host(self, worker: Sequence[str]) -> None:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        host = socket.gethostname() if self.nodes > 1 else "127.0.0.1"
        self._announce(host=host, port=port)
        if self.nodes > 1:
            log.info("waiting for %d more nodes, at %s:%d", self.nodes - 1, host, port)
        self._torchrun(host, port, worker)

    def join(self, worker: Sequence[str]) -> None:
        """What the file says may be left from before a requeue, so it is not taken on trust."""
        started, place = time.monotonic(), self._announced()
        while not ("host" in place and _is_listening(place["host"], place["port"])):
            waited = time.monotonic() - started
            if place.get("outcome") == "done":
                return
            if place.get("outcome") == "failed" and waited > SECONDS_TO_RETURN:
                raise SeldError("node 1 has failed; see its log")
            if waited > SECONDS_TO_MEET:
                raise SeldError("node 1 has not started; all nodes must be able to run at once")
            time.sleep(POLL_SECONDS)
            place = self._announced()
        self._torchrun(place["host"], place["port"], worker)

    def _announce(self, **news: object) -> None:
        if self.nodes > 1:
            write_record(self.meeting, MEETING_FORMAT, **news)

    def _announced(self) -> dict[str, Any]:
        list(self.meeting.parent.iterdir())  # this renews what NFS has cached of the folder
        return read_record(self.meeting, MEETING_FORMAT)

    def _torchrun(self, host: str, port: int, worker: Sequence[str]) -> None:
        from torch.distributed import DistError, run
        from torch.distributed.elastic.multiprocessing.api import SignalException
        from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

        threads = int(os.environ.get("OMP_NUM_THREADS") or usable_cores())
        os.environ["OMP_NUM_THREADS"] = str(max(1, threads // self.processes))
        options = {
            "nnodes": self.nodes,
            "node-rank": self.number - 1,
            "nproc-per-node": self.processes,
            "master-addr": host,
            "master-port": port,
            "rdzv-conf": f"timeout={SECONDS_TO_MEET}",
        }
        words = [f"--{name}={value}" for name, value in options.items()]
        # It would print tracebacks of its own around a worker's one-line message.
        logging.getLogger("torch.distributed").setLevel(logging.CRITICAL)
        try:
            run.run(run.parse_args([*words, "--module", "seld", *worker]))
        except ChildFailedError as error:
            rank, failure = error.get_first_failure()
            raise SeldError(
                f"training process {rank} ended with status {failure.exitcode}"
            ) from None
        except SignalException:
            raise SeldError("stopped; run again to resume") from None
        except DistError as error:
            raise SeldError(f"lost the other nodes: {str(error).splitlines()[0]}") from None


def _is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=10).close()
    except OSError:
        return False
    return True
