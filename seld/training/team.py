"""The processes that train one model together. Usually there is just one."""

import ctypes
import logging
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import distributed, nn

from seld.errors import SeldError

_PARENT_DEATH_SIGNAL = 1  # Linux's prctl.h


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the leader writes files."""
        return self.rank == 0

    def own(self, count: int) -> range:
        """This process's share of so many things."""
        return range(self.rank, count, self.size)

    def total(self, values: ArrayLike) -> np.ndarray:
        """The sum over all processes. It is made on the CPU, so no GPU waits for it."""
        summed = np.array(values, float)
        if self.size > 1:
            distributed.all_reduce(torch.from_numpy(summed))
        return summed

    def agree_on_statistics(self, model: nn.Module) -> None:
        """Each process has its own batch statistics, but the leader's are the ones saved."""
        for buffer in model.buffers() if self.size > 1 else ():
            distributed.broadcast(buffer, 0)


ALONE = Team()


@contextmanager
def joined() -> Iterator[Team]:
    """In a process that torchrun has started."""
    # torchrun gives each worker its own session, where it would outlive a killed job.
    ctypes.CDLL(None).prctl(_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    if gpus := torch.cuda.device_count():
        if (wanted := int(os.environ["LOCAL_WORLD_SIZE"])) > gpus:
            raise SeldError(f"--ngpu {wanted}, but this task has {gpus}")
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("cpu:gloo,cuda:nccl" if gpus else "gloo")
    team = Team(distributed.get_rank(), distributed.get_world_size())
    if not team.leads:
        logging.getLogger("seld").setLevel(logging.WARNING)
    yield team
    distributed.destroy_process_group()
