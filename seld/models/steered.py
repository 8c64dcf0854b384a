"""Our own network. It does not guess a direction: it chooses the bins whose intensity gives it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from seld.features.audio import PLANE_WAVE_INTENSITY, ROWS_PER_FRAME
from seld.models.conformer import conformer_layers
from seld.models.inputs import InputShape
from seld.models.layers import as_sequence, max_pool
from seld.models.model import Head, SeldModel
from seld.models.resnet import residual_stage
from seld.models.settings import ModelSettings
from seld.spatial import FOA_CHANNELS

KEY_SIZE = 16
REACH_FRAMES = 7  # on each side, whose intensity counts too
GUESS_WEIGHT = 0.1  # of the heads' own vector, which corrects for reflections


class SteeredModel(SeldModel):
    def __init__(
        self, settings: ModelSettings, shape: InputShape, classes: int, heads: Sequence[Head]
    ) -> None:
        network = _Network(settings, shape)
        super().__init__(network, settings, shape, classes, [*heads, Head(KEY_SIZE)])
        self.steering = Steering(settings.widths[0], shape.bands, settings.frequency_pools[0])

    def forward(self, audio: Tensor, visual: Tensor) -> Tensor:
        raw, normalised = (
            x.unflatten(2, (self.channels, -1)) for x in (audio, self.audio_normaliser(audio))
        )
        intensity = raw[:, :, FOA_CHANNELS:] / PLANE_WAVE_INTENSITY
        directness = intensity.square().sum(dim=2, keepdim=True).sqrt()  # it falls with distance
        dipoles = raw[:, :, 1:FOA_CHANNELS] - raw[:, :, :1]
        # Each is brought to about zero mean and unit spread.
        maps = [normalised[:, :, :1], dipoles / 5 + 1, 2.5 * intensity, 4 * directness - 2]
        picture = torch.cat(maps, dim=2).transpose(1, 2)
        cells, x = self.network(picture.contiguous(memory_format=torch.channels_last))
        activity, guess, distance, queries = self.by_class(x).split([1, 3, 1, KEY_SIZE], dim=3)
        direction = self.steering(cells, queries, intensity) + GUESS_WEIGHT * guess
        return torch.cat([activity, direction, distance], dim=3)


class _Network(nn.Module):
    """A ResNet-Conformer whose first convolution strides to label frames at once."""

    def __init__(self, settings: ModelSettings, shape: InputShape) -> None:
        super().__init__()
        width, stride = settings.widths[0], (ROWS_PER_FRAME, settings.frequency_pools[0])
        kernel = stride[0] + 2, stride[1] + 2
        self.cells = nn.Sequential(
            nn.Conv2d(shape.channels + 1, width, kernel, stride, padding=1, bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(inplace=True),
            residual_stage(settings, 0),
        )
        self.stages = nn.Sequential()
        for stage in range(1, len(settings.widths)):
            self.stages.append(max_pool(settings, stage)).append(residual_stage(settings, stage))
        size = settings.widths[-1] * settings.pooled_bands(shape.bands)
        self.projection = nn.Linear(size, settings.dim)
        self.layers = conformer_layers(settings, settings.layers)

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        cells = self.cells(picture)
        return cells, self.layers(self.projection(as_sequence(self.stages(cells))))


class Steering(nn.Module):
    """Attention from each class to the cells of its frame, with their intensities as values."""

    def __init__(self, width: int, bands: int, bands_a_cell: int) -> None:
        super().__init__()
        self.bands_a_cell = bands_a_cell
        self.keys_and_trust = nn.Linear(width, KEY_SIZE + ROWS_PER_FRAME * bands_a_cell)
        places = torch.randn(bands // bands_a_cell, KEY_SIZE, device="cpu")  # slow on "meta"
        self.places = nn.Parameter(0.3 * places)
        lags = range(-REACH_FRAMES, REACH_FRAMES + 1)
        self.smoothing = nn.Parameter(torch.tensor([-0.3 * abs(lag) for lag in lags]))

    def forward(self, cells: Tensor, queries: Tensor, intensity: Tensor) -> Tensor:
        """Unit vectors, (batch, frames, classes, 3)."""
        described = self.keys_and_trust(cells.permute(0, 2, 3, 1)).float()
        with torch.autocast(cells.device.type, enabled=False):  # 16 bits would blur directions
            keys, trust = described[..., :KEY_SIZE], described[..., None, KEY_SIZE:].sigmoid()
            bins = intensity.unflatten(3, (-1, self.bands_a_cell)).unflatten(
                1, (-1, ROWS_PER_FRAME)
            )
            bins = bins.permute(0, 1, 4, 2, 5, 3).flatten(3, 4)  # those of each cell, and Y, Z, X
            vectors = (2 / trust.shape[-1] * trust @ bins).squeeze(3).roll(1, dims=3)
            # With its direction in its key, a cell can be chosen for where it comes from.
            keys = keys + self.places + functional.pad(4 * vectors, (0, KEY_SIZE - 3))
            summed = (queries @ keys.mT - 2).sigmoid() @ vectors
            padded = functional.pad(summed, (0, 0, 0, 0, REACH_FRAMES, REACH_FRAMES))
            smoothed = padded.unfold(1, len(self.smoothing), 1) @ self.smoothing.exp()
            return functional.normalize(smoothed, dim=3, eps=1e-4)
