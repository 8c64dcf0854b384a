"""The ResNet-18 audio encoder."""

import math

from torch import Tensor, nn

from seld.models.layers import as_sequence, max_pool
from seld.models.settings import ModelSettings


def normalised_convolution(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class BasicBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.residual = nn.Sequential(
            normalised_convolution(inputs, outputs, 3),
            nn.ReLU(inplace=True),
            normalised_convolution(outputs, outputs, 3),
        )
        same_width = inputs == outputs
        self.shortcut = nn.Identity() if same_width else normalised_convolution(inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        return (self.residual(x) + self.shortcut(x)).relu_()


class ResNet(nn.Module):
    """(batch, channels, time, bands) to (batch, time, `size`)."""

    def __init__(self, settings: ModelSettings, channels: int, bands: int) -> None:
        super().__init__()
        widths = settings.widths
        pools = list(map(max_pool, settings.time_pools, settings.frequency_pools))
        # The first pooling precedes the normalisation, which then has less to do.
        convolution, norm = normalised_convolution(channels, widths[0], 3)
        self.layers = nn.Sequential(convolution, pools[0], norm, nn.ReLU(inplace=True))
        for stage, width in enumerate(widths):
            self.layers.append(pools[stage] if stage else nn.Identity())
            self.layers.append(BasicBlock(widths[max(stage - 1, 0)], width))
            self.layers.extend(BasicBlock(width, width) for _ in range(settings.blocks - 1))
        self.layers.append(nn.Conv2d(widths[-1], settings.dim, 1, bias=False))
        self.size = settings.dim * (bands // math.prod(settings.frequency_pools))

    def forward(self, x: Tensor) -> Tensor:
        return as_sequence(self.layers(x))
