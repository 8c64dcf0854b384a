"""The DCASE 2024 baselines: a CRNN with self-attention and, for video, a Transformer decoder."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from seld.models.inputs import InputShape
from seld.models.layers import as_sequence, by_frame, max_pool, starting_at_zero
from seld.models.resnet import normalised_convolution
from seld.models.settings import ModelSettings


class Baseline(nn.Module):
    def __init__(self, settings: ModelSettings, shape: InputShape) -> None:
        super().__init__()
        dim, layers, dropout = settings.dim, settings.layers, settings.dropout
        self.steps_per_frame = settings.steps_per_frame
        self.convolutions = nn.Sequential()
        for block, (inputs, outputs) in enumerate(pairwise([shape.channels, *settings.widths])):
            self.convolutions.append(normalised_convolution(inputs, outputs, 3))
            self.convolutions.extend([max_pool(settings, block), nn.ReLU(), nn.Dropout2d(dropout)])
        size = settings.widths[-1] * settings.pooled_bands(shape.bands)
        self.recurrent = nn.GRU(
            size, dim, layers, batch_first=True, dropout=dropout * (layers > 1), bidirectional=True
        )
        self.attentions = nn.ModuleList(
            nn.MultiheadAttention(dim, settings.heads, dropout, batch_first=True)
            for _ in range(layers)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(dim) for _ in range(layers))

    def forward(self, audio: Tensor, visual: Tensor) -> Tensor:
        sequence = as_sequence(self.convolutions(audio))
        # cuDNN's GRU may take fp16 even under bf16 autocast, where no loss scaling protects it.
        with torch.autocast(audio.device.type, enabled=False):
            states, _ = self.recurrent(sequence.float())
        forwards, backwards = states.tanh().chunk(2, dim=2)
        x = forwards * backwards
        for attention, norm in zip(self.attentions, self.norms, strict=True):
            x = norm(x + attention(x, x, x, need_weights=False)[0])
        return by_frame(x, self.steps_per_frame).amax(dim=2)


class AudioVisualBaseline(Baseline):
    def __init__(self, settings: ModelSettings, shape: InputShape) -> None:
        super().__init__(settings, shape)
        dim, hidden = settings.dim, settings.dim * settings.feed_forward_expansion
        self.visual_projection = nn.Linear(shape.visual_size, dim)
        self.decoder = nn.ModuleList()
        for _ in range(settings.layers):
            layer = nn.TransformerDecoderLayer(dim, settings.heads, hidden, batch_first=True)
            # Random branches drown the audio in the video, and training stalls there.
            for last in layer.self_attn.out_proj, layer.multihead_attn.out_proj, layer.linear2:
                starting_at_zero(last)
            self.decoder.append(layer)

    def forward(self, audio: Tensor, visual: Tensor) -> Tensor:
        x, memory = super().forward(audio, visual), self.visual_projection(visual)
        for layer in self.decoder:
            x = layer(x, memory)
        return x
