"""All that a model file says about itself."""

from dataclasses import dataclass

from seld.config import Count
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
    window_frames: Count  # the length of the training crops
    distance: bool = True  # without it, the model learns directions alone

    def __post_init__(self) -> None:
        self.model.check_fit(self.network, self.audio_features, self.visual_grid)
        if (self.network in NETWORKS_WITH_VIDEO) != (self.visual_features is not None):
            raise ValueError(f"visual_features do not suit the network {self.network}")

    @property
    def visual_grid(self) -> tuple[int, int]:
        return self.visual_features.grid if self.visual_features else (0, 0)
