"""Vo and Han's EINV2 ResNet-Conformer. No code or sizes are public: this is a reconstruction."""

import math

import torch
from torch import Tensor, nn

from seld.models.conformer import conformer_layers
from seld.models.inputs import InputShape
from seld.models.layers import as_sequence, by_frame, max_pool
from seld.models.resnet import residual_stage, stem
from seld.models.settings import ModelSettings
from seld.spatial import FOA_CHANNELS

RESIDUAL_SCALE = math.sqrt(0.5)  # the sum of two paths then has the variance of one
ATTENTION_REDUCTION = 4
OWN_SHARE = 0.9  # of a branch, in a new cross-stitch


class ChannelAttention(nn.Module):
    """MS-CAM: each channel is weighted by what is found locally and over the whole map."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = max(1, channels // ATTENTION_REDUCTION)
        self.local = _bottleneck(channels, hidden, nn.BatchNorm2d(hidden), nn.BatchNorm2d(channels))
        # A pooled map has one value a channel, too few for the statistics of a batch of one.
        self.pooled = _bottleneck(
            channels, hidden, nn.GroupNorm(1, hidden), nn.GroupNorm(1, channels)
        )

    def forward(self, x: Tensor) -> Tensor:
        return x * (self.local(x) + self.pooled(x.mean(dim=(2, 3), keepdim=True))).sigmoid()


def _bottleneck(channels: int, hidden: int, first: nn.Module, second: nn.Module) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(channels, hidden, 1), first, nn.ReLU(), nn.Conv2d(hidden, channels, 1), second
    )


class CrossStitch(nn.Module):
    """Soft parameter sharing: a learned 2 x 2 mixing of the two branches, for each channel."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        mixing = torch.tensor([[OWN_SHARE, 1 - OWN_SHARE], [1 - OWN_SHARE, OWN_SHARE]])
        self.mixing = nn.Parameter(mixing[:, :, None, None, None].repeat(1, 1, channels, 1, 1))

    def forward(self, first: Tensor, second: Tensor) -> list[Tensor]:
        return [
            torch.addcmul(row[0] * first, row[1], second) for row in self.mixing.to(first.dtype)
        ]


class Branch(nn.Module):
    def __init__(self, settings: ModelSettings, channels: int, bands: int) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            nn.Sequential(
                max_pool(settings, stage) if stage else stem(settings, channels),
                residual_stage(settings, stage, RESIDUAL_SCALE),
                ChannelAttention(width),
            )
            for stage, width in enumerate(settings.widths)
        )
        self.sequence = nn.Sequential(
            nn.Linear(settings.widths[-1] * settings.pooled_bands(bands), settings.dim),
            conformer_layers(settings, settings.layers),
        )


class Einv2(nn.Module):
    """The detection branch hears the log-mel channels; the direction branch, intensity too."""

    def __init__(self, settings: ModelSettings, shape: InputShape) -> None:
        super().__init__()
        self.steps_per_frame = settings.steps_per_frame
        self.detection = Branch(settings, FOA_CHANNELS, shape.bands)
        self.direction = Branch(settings, shape.channels, shape.bands)
        self.stitches = nn.ModuleList(map(CrossStitch, settings.widths[:-1]))
        self.joint = nn.Linear(2 * settings.dim, settings.dim)

    def forward(self, audio: Tensor, visual: Tensor) -> Tensor:
        sed, doa = audio[:, :FOA_CHANNELS].contiguous(memory_format=torch.channels_last), audio
        for stage in range(len(self.detection.stages)):
            if stage:
                sed, doa = self.stitches[stage - 1](sed, doa)
            sed, doa = self.detection.stages[stage](sed), self.direction.stages[stage](doa)
        both = self.detection.sequence(as_sequence(sed)), self.direction.sequence(as_sequence(doa))
        return by_frame(self.joint(torch.cat(both, dim=2)), self.steps_per_frame).amax(dim=2)
