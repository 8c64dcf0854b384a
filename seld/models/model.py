"""Normalisation, a network and output heads: raw features in, outputs for each class out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from seld.models.baseline import AudioVisualBaseline, Baseline
from seld.models.early_fusion import EarlyFusion
from seld.models.einv2 import Einv2
from seld.models.inputs import InputShape, Normaliser
from seld.models.mvanet import MVANet
from seld.models.resnet_conformer import ResNetConformer
from seld.models.settings import ModelSettings, Network

# Each maps (batch, channels, rows, bands) and (batch, frames, values) to (batch, frames, dim).
NETWORKS: dict[Network, Callable[[ModelSettings, InputShape], nn.Module]] = {
    "rc": ResNetConformer,
    "mvanet": MVANet,
    "early_fusion": EarlyFusion,
    "einv2": Einv2,
    "baseline": Baseline,
    "baseline_av": AudioVisualBaseline,
}


@dataclass(frozen=True)
class Head:
    size: int  # outputs for each class
    start: float = 0.0  # their bias before training
    gain: float = 1.0  # of their random weights before training

    def layers(self, dim: int, classes: int) -> nn.Module:
        last = nn.Linear(dim, classes * self.size)
        nn.init.constant_(last.bias, self.start)
        last.weight.data *= self.gain
        return nn.Sequential(nn.Linear(dim, dim), nn.LeakyReLU(), last)


class SeldModel(nn.Module):
    def __init__(
        self,
        network: nn.Module,
        settings: ModelSettings,
        shape: InputShape,
        classes: int,
        heads: Sequence[Head],
    ) -> None:
        super().__init__()
        self.channels, self.classes = shape.channels, classes
        self.audio_normaliser = Normaliser(shape.channels * shape.bands)
        self.visual_normaliser = Normaliser(shape.visual_size) if shape.visual_size else None
        self.network = network
        self.heads = nn.ModuleList(head.layers(settings.dim, classes) for head in heads)

    def forward(self, audio: Tensor, visual: Tensor) -> Tensor:
        """(batch, rows, features) and (batch, frames, values) to (batch, frames, classes, outputs).

        A visual frame of zeros means that there is no picture. It stands for the mean picture.
        """
        maps = self.audio_normaliser(audio).unflatten(2, (self.channels, -1)).transpose(1, 2)
        if self.visual_normaliser:
            visual = self.visual_normaliser(visual) * visual.any(dim=2, keepdim=True)
        x = self.network(maps.contiguous(memory_format=torch.channels_last), visual)
        return self.by_class(x)

    def by_class(self, x: Tensor) -> Tensor:
        outputs = [head(x).unflatten(2, (self.classes, -1)) for head in self.heads]
        return torch.cat(outputs, dim=3).float()
