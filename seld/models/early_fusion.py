"""Early fusion, the rows named "Wang" in the MVANet paper."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from seld.features.audio import ROWS_PER_FRAME
from seld.models.inputs import InputShape
from seld.models.resnet_conformer import ResNetConformer
from seld.models.settings import ModelSettings


class EarlyFusion(ResNetConformer):
    """The visual map's rows join the audio's channels, and its columns become further bands."""

    def __init__(self, settings: ModelSettings, shape: InputShape) -> None:
        super().__init__(settings, replace(shape, bands=shape.bands + shape.visual_grid[1]))
        self.grid = shape.visual_grid

    def forward(self, audio: Tensor, visual: Tensor) -> Tensor:
        maps = visual.unflatten(2, self.grid).repeat_interleave(ROWS_PER_FRAME, dim=1)
        maps = functional.pad(maps, (0, 0, 0, audio.shape[1] - self.grid[0])).transpose(1, 2)
        fused = torch.cat([audio, maps], dim=3).contiguous(memory_format=torch.channels_last)
        return super().forward(fused, visual)
