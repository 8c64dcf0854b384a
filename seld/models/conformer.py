"""Conformer layers. Positions are rotary: a relative form that fused attention can take."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seld.models.layers import Dropout, starting_at_zero
from seld.models.settings import ModelSettings

ROTARY_BASE = 10_000


def conformer_layers(settings: ModelSettings, count: int) -> nn.Sequential:
    return nn.Sequential(*(ConformerLayer(settings) for _ in range(count)))


class ConformerLayer(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.first_feed_forward = _feed_forward(settings)
        self.attention = SelfAttention(settings)
        self.convolution = Convolution(settings)
        self.second_feed_forward = _feed_forward(settings)
        self.norm = nn.LayerNorm(settings.dim)

    def forward(self, x: Tensor) -> Tensor:
        x = x.add(self.first_feed_forward(x), alpha=0.5)
        x = x + self.attention(x)
        x = x + self.convolution(x)
        return self.norm(x.add(self.second_feed_forward(x), alpha=0.5))


def _feed_forward(settings: ModelSettings) -> nn.Sequential:
    dim, hidden = settings.dim, settings.dim * settings.feed_forward_expansion
    return nn.Sequential(
        nn.LayerNorm(dim),
        nn.Linear(dim, hidden),
        nn.SiLU(),
        Dropout(settings.dropout),
        starting_at_zero(nn.Linear(hidden, dim)),
        Dropout(settings.dropout),
    )


class SelfAttention(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.heads = settings.heads
        self.norm = nn.LayerNorm(settings.dim)
        self.inputs = nn.Linear(settings.dim, 3 * settings.dim, bias=False)
        self.output = starting_at_zero(nn.Linear(settings.dim, settings.dim))
        self.dropout = Dropout(settings.dropout)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.inputs(self.norm(x)).unflatten(2, (3, self.heads, -1)).unbind(2)
        attended = _attend(*(part.transpose(1, 2) for part in (*_rotate(query, key), value)))
        return self.dropout(self.output(attended.transpose(1, 2).flatten(2)))


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    if query.device.type == "cpu" and query.dtype == torch.bfloat16:
        # There, the fused kernel takes two to five times as long as plain products.
        return (query * query.shape[-1] ** -0.5 @ key.mT).softmax(dim=-1) @ value
    return functional.scaled_dot_product_attention(query, key, value)


def _rotate(*parts: Tensor) -> list[Tensor]:
    """Turn each pair of values, in (batch, time, heads, values), by an angle that grows in time."""
    _, steps, _, size = parts[0].shape
    device = parts[0].device
    rates = ROTARY_BASE ** -(torch.arange(0, size, 2, device=device) / size)
    angles = torch.arange(steps, device=device)[:, None, None] * rates
    if torch.compiler.is_compiling():  # it fuses real arithmetic, but not complex
        cos, sin = angles.cos(), angles.sin()
        halves = (part.float().unflatten(3, (-1, 2)).unbind(4) for part in parts)
        turned = (torch.stack([a * cos - b * sin, a * sin + b * cos], dim=4) for a, b in halves)
        return [pairs.flatten(3).to(parts[0].dtype) for pairs in turned]
    turns = torch.polar(torch.ones_like(angles), angles)
    pairs = (torch.view_as_complex(part.float().unflatten(3, (-1, 2))) for part in parts)
    return [torch.view_as_real(pair * turns).flatten(3).to(parts[0].dtype) for pair in pairs]


class Convolution(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        dim, hidden = settings.dim, settings.dim * settings.convolution_expansion
        self.gated = nn.Sequential(nn.LayerNorm(dim), nn.Linear(dim, 2 * hidden), nn.GLU())
        self.depthwise = nn.Sequential(
            nn.Conv2d(hidden, hidden, (1, settings.kernel), padding="same", groups=hidden),
            nn.BatchNorm2d(hidden),
        )
        self.output = nn.Sequential(
            nn.SiLU(), starting_at_zero(nn.Linear(hidden, dim)), Dropout(settings.dropout)
        )

    def forward(self, x: Tensor) -> Tensor:
        # A sequence is a channels-last picture of height 1 already, so nothing is copied.
        picture = self.gated(x)[:, None].permute(0, 3, 1, 2)
        return self.output(self.depthwise(picture).permute(0, 2, 3, 1).squeeze(1))
