"""All that a model file says about itself."""

from dataclasses import dataclass
from typing import Annotated

from seld.config import Range
from seld.corpora.settings import check_classes
from seld.features.settings import AudioFeatureSettings, VisualFeatureSettings
from seld.models.settings import NETWORKS_WITH_VIDEO, ModelSettings, Network
from seld.representations.settings import DecodeSettings, OutputSettings


@dataclass(frozen=True)
class ModelSpec:
    classes: tuple[str, ...]
    network: Network
    model: ModelSettings
    output: OutputSettings
    decode: DecodeSettings
    audio_features: AudioFeatureSettings
    visual_features: VisualFeatureSettings | None
    window_frames: Annotated[int, Range(1, 1200)]  # the length of the training crops
    distance: bool = True  # without it, the model learns directions alone

    def __post_init__(self) -> None:
        check_classes(self.classes)
        self.model.check_fit(self.network, self.audio_features, self.visual_grid)
        if self.network == "steered" and self.output.representation != "polar":
            raise ValueError("steered needs output.representation: polar")
        if self.output.representation == "multi_accdoa" and self.decode.averages:
            raise ValueError("decode.overlap and .swaps cannot average multi_accdoa's tracks")
        if self.decode.swaps and self.visual_features:
            raise ValueError("decode.swaps is for networks without video")
        if (self.network in NETWORKS_WITH_VIDEO) != (self.visual_features is not None):
            raise ValueError(f"visual_features do not suit the network {self.network}")

    @property
    def visual_grid(self) -> tuple[int, int]:
        return self.visual_features.grid if self.visual_features else (0, 0)
