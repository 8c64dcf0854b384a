"""The ResNet-18 audio encoder, and its parts."""

from torch import Tensor, nn

from seld.models.layers import as_sequence, max_pool, starting_at_zero
from seld.models.settings import ModelSettings


def normalised_convolution(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class BasicBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, scale: float) -> None:
        super().__init__()
        self.scale = scale
        first, last = (normalised_convolution(size, outputs, 3) for size in (inputs, outputs))
        starting_at_zero(last[1])
        self.residual = nn.Sequential(first, nn.ReLU(inplace=True), last)
        same_width = inputs == outputs
        self.shortcut = nn.Identity() if same_width else normalised_convolution(inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        x = self.residual(x) + self.shortcut(x)
        return (x if self.scale == 1 else x * self.scale).relu_()


def stem(settings: ModelSettings, channels: int) -> nn.Sequential:
    """Its pooling precedes its normalisation, which then has less to do."""
    convolution, norm = normalised_convolution(channels, settings.widths[0], 3)
    return nn.Sequential(convolution, max_pool(settings, 0), norm, nn.ReLU(inplace=True))


def residual_stage(settings: ModelSettings, stage: int, scale: float = 1) -> nn.Sequential:
    width = settings.widths[stage]
    inputs = [settings.widths[max(stage - 1, 0)]] + [width] * (settings.blocks - 1)
    return nn.Sequential(*(BasicBlock(size, width, scale) for size in inputs))


class ResNet(nn.Module):
    """(batch, channels, time, bands) to (batch, time, `size`)."""

    def __init__(self, settings: ModelSettings, channels: int, bands: int) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for stage in range(len(settings.widths)):
            self.layers.append(max_pool(settings, stage) if stage else stem(settings, channels))
            self.layers.append(residual_stage(settings, stage))
        self.layers.append(nn.Conv2d(settings.widths[-1], settings.dim, 1, bias=False))
        self.size = settings.dim * settings.pooled_bands(bands)

    def forward(self, x: Tensor) -> Tensor:
        return as_sequence(self.layers(x))
