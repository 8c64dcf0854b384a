"""The audio-only ResNet-Conformer (RC)."""

from torch import Tensor, nn

from seld.models.conformer import conformer_layers
from seld.models.inputs import InputShape
from seld.models.layers import Dropout, by_frame
from seld.models.resnet import ResNet
from seld.models.settings import ModelSettings


class ResNetConformer(nn.Module):
    def __init__(self, settings: ModelSettings, shape: InputShape) -> None:
        super().__init__()
        self.steps_per_frame = settings.steps_per_frame
        self.encoder = ResNet(settings, shape.channels, shape.bands)
        self.projection = nn.Sequential(
            nn.Linear(self.encoder.size, settings.dim), Dropout(settings.dropout / 2)
        )
        self.layers = conformer_layers(settings, settings.layers)

    def forward(self, audio: Tensor, visual: Tensor) -> Tensor:
        x = self.layers(self.projection(self.encoder(audio)))
        return by_frame(x, self.steps_per_frame).amax(dim=2)
