import math
from dataclasses import dataclass
from typing import Annotated, Literal

from seld.config import Count, Range
from seld.features.audio import ROWS_PER_FRAME
from seld.features.settings import ENCODER_STRIDE, AudioFeatureSettings

Network = Literal["rc", "mvanet", "early_fusion", "einv2", "baseline", "baseline_av", "steered"]
NETWORKS_WITH_VIDEO = ("mvanet", "early_fusion", "baseline_av")
ATTENTION_STAGES = 4
MAX_STAGES = 16
Few = Annotated[int, Range(1, 128)]
Width = Annotated[int, Range(1, 8192)]


@dataclass(frozen=True)
class ModelSettings:
    """The sizes of a network. The defaults are those of the MVANet paper."""

    widths: tuple[Width, ...] = (24, 48, 96, 192)  # of the convolutional stages
    time_pools: tuple[Count, ...] = (1, 1, 1, 1)  # max-pooling, once for each stage
    frequency_pools: tuple[Count, ...] = (1, 4, 4, 2)
    blocks: Few = 2  # residual blocks in each stage
    dim: Width = 256
    layers: Few = 8
    heads: Count = 8
    feed_forward_expansion: Few = 2
    convolution_expansion: Few = 2
    kernel: Width = 7
    dropout: Annotated[float, Range(0, 0.9)] = 0.1

    def __post_init__(self) -> None:
        if not 0 < len(self.widths) == len(self.time_pools) == len(self.frequency_pools):
            raise ValueError("widths, time_pools and frequency_pools must be equally long")
        if len(self.widths) > MAX_STAGES:
            raise ValueError(f"widths must list at most {MAX_STAGES} stages")
        if ROWS_PER_FRAME % math.prod(self.time_pools):
            raise ValueError(f"time_pools must multiply to 1 or {ROWS_PER_FRAME}")
        if self.dim % (2 * self.heads):
            raise ValueError("dim must be a multiple of twice the number of heads")
        if self.kernel % 2 == 0:
            raise ValueError("kernel must be odd")

    @property
    def steps_per_frame(self) -> int:
        """The Conformers' time steps in one label frame."""
        return ROWS_PER_FRAME // math.prod(self.time_pools)

    def pooled_bands(self, bands: int) -> int:
        return bands // math.prod(self.frequency_pools)

    def check_fit(
        self, network: Network, audio: AudioFeatureSettings, visual_grid: tuple[int, int]
    ) -> None:
        mel_bands = audio.mel_bands
        if network == "early_fusion":
            if visual_grid[0] > audio.channels:
                tallest = audio.channels * ENCODER_STRIDE
                raise ValueError(
                    f"visual_features.height must be at most {tallest} for early_fusion"
                )
            if (mel_bands + visual_grid[1]) % self.frequency_pools[0] > 1:
                raise ValueError("the first of model.frequency_pools would cut off the video")
        if not self.pooled_bands(mel_bands):
            raise ValueError(f"model.frequency_pools must multiply to at most {mel_bands} bands")
        if network == "mvanet" and self.layers % ATTENTION_STAGES:
            raise ValueError(f"model.layers must be a multiple of {ATTENTION_STAGES} for mvanet")
        if network == "steered":
            if audio.format != "foa" or self.time_pools[0] != ROWS_PER_FRAME:
                raise ValueError("steered needs FOA, and model.time_pools that begin with 5")
            if mel_bands % self.frequency_pools[0]:
                raise ValueError("the first of model.frequency_pools must divide the bands")
