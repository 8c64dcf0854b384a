"""What a network is given."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class InputShape:
    channels: int
    bands: int
    visual_grid: tuple[int, int] = (0, 0)

    @property
    def visual_size(self) -> int:
        return self.visual_grid[0] * self.visual_grid[1]


class Normaliser(nn.Module):
    """The training data's CMVN, kept with the weights."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("deviation", torch.ones(size))

    def fit(self, mean: np.ndarray, deviation: np.ndarray) -> None:
        self.mean.copy_(torch.from_numpy(mean))
        self.deviation.copy_(torch.from_numpy(deviation))

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean).div_(self.deviation)
