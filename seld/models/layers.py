"""Small parts that several networks share."""

import numpy as np
import torch
from torch import Tensor, nn

from seld.models.settings import ModelSettings

_LEVELS = 2**16


class Dropout(nn.Dropout):
    """On a CPU, torch spends half of a training step on masks. This cuts four from each draw."""

    def forward(self, x: Tensor) -> Tensor:
        if (
            not (self.training and self.p and x.device.type == "cpu")
            or torch.compiler.is_compiling()
        ):
            return super().forward(x)
        generator = np.random.SFC64(int(torch.randint(2**62, ())))
        bits = generator.random_raw(-(-x.numel() // 4)).view(np.uint16)[: x.numel()]
        dropped = round(self.p * _LEVELS)
        mask = (bits >= dropped) * np.float32(_LEVELS / (_LEVELS - dropped))
        return x * torch.from_numpy(mask).view(x.shape).to(x.dtype)


def max_pool(settings: ModelSettings, stage: int) -> nn.Module:
    size = settings.time_pools[stage], settings.frequency_pools[stage]
    return nn.Identity() if size == (1, 1) else nn.MaxPool2d(size)


def starting_at_zero[Layer: nn.Module](layer: Layer) -> Layer:
    """For the end of a residual branch. A deep network then starts as a shallow one does."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def by_frame(x: Tensor, steps_per_frame: int) -> Tensor:
    """(batch, time, dim) as (batch, label frames, steps, dim)."""
    return x.unflatten(1, (-1, steps_per_frame))


def as_sequence(maps: Tensor) -> Tensor:
    """(batch, channels, time, frequency) as (batch, time, frequency x channels)."""
    return maps.permute(0, 2, 3, 1).flatten(2)
