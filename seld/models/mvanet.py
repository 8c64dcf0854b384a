"""The multi-stage video attention network of Hong et al."""

from torch import Tensor, nn

from seld.models.conformer import conformer_layers
from seld.models.inputs import InputShape
from seld.models.layers import Dropout, by_frame
from seld.models.resnet_conformer import ResNetConformer
from seld.models.settings import ATTENTION_STAGES, ModelSettings


class VideoAttention(nn.Module):
    """Equations 1 to 4. The weights that come out replace the visual features."""

    def __init__(self, audio_size: int, visual_size: int, dropout: float) -> None:
        super().__init__()
        self.audio, self.visual = (
            nn.Sequential(
                nn.Linear(size, size),
                nn.LeakyReLU(),
                Dropout(dropout),
                nn.Linear(size, visual_size),
            )
            for size in (audio_size, visual_size)
        )
        self.weights = nn.Sequential(nn.Tanh(), nn.Linear(visual_size, visual_size), nn.Sigmoid())

    def forward(self, audio: Tensor, visual: Tensor) -> Tensor:
        return self.weights(self.audio(audio) + self.visual(visual))


class MVANet(ResNetConformer):
    """The audio path is the RC under the same names, so the RC's weights load as they are."""

    def __init__(self, settings: ModelSettings, shape: InputShape) -> None:
        super().__init__(settings, shape)
        dim, dropout, later_stages = settings.dim, settings.dropout / 2, ATTENTION_STAGES - 1
        self.stage_layers = settings.layers // ATTENTION_STAGES
        self.first_attention = VideoAttention(self.encoder.size, shape.visual_size, dropout)
        self.visual_projection = nn.Linear(shape.visual_size, dim)
        self.visual_stages = nn.ModuleList(
            conformer_layers(settings, self.stage_layers) for _ in range(later_stages)
        )
        self.attentions = nn.ModuleList(
            VideoAttention(dim, dim, dropout) for _ in range(later_stages)
        )

    def forward(self, audio: Tensor, visual: Tensor) -> Tensor:
        steps, count = self.steps_per_frame, self.stage_layers
        audio = self.encoder(audio)
        visual = self.first_attention(by_frame(audio, steps).mean(dim=2), visual)
        audio, visual = self.projection(audio), self.visual_projection(visual)
        for stage, attention in enumerate(self.attentions):
            audio = self.layers[stage * count : (stage + 1) * count](audio)
            visual = attention(
                by_frame(audio, steps).mean(dim=2), self.visual_stages[stage](visual)
            )
        fused = (by_frame(audio, steps) + visual[:, :, None]).flatten(1, 2)
        return by_frame(self.layers[-count:](fused), steps).amax(dim=2)
