"""A frozen ResNet-50's last map, averaged over its channels, for every label frame."""

import math
import pickle
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval
from torchvision.models import resnet50

from seld.config import Precision
from seld.devices import best_device, compute_dtype
from seld.errors import SeldError
from seld.events.table import FRAMES_PER_SECOND
from seld.features.settings import VisualFeatureSettings
from seld.features.weights import find_weights
from seld.io.blocks import in_blocks_of
from seld.io.video import check_video, pictures_at
from seld.spatial import Swap

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
# On a CPU, small batches keep the maps in cache.
BATCH_PIXELS = {"cpu": 8 * 224 * 224, "cuda": 256 * 224 * 224}  # in 16 bits


def visual_features(
    video: Path,
    seconds: float,
    swaps: Sequence[Swap],
    settings: VisualFeatureSettings,
    precision: Precision = "auto",
    start: float | None = None,
) -> np.ndarray:
    """Of shape (swaps, frames, values), from one decoding. The whole panorama is seen."""
    check_video(video, seconds, start)
    step, height, width = settings.frame_step, settings.height, settings.width
    frames = max(1, int(np.ceil(round(seconds * FRAMES_PER_SECOND, 6))))
    starts = np.arange(0, frames, step)
    times = (starts + np.minimum(starts + step, frames)) / 2 / FRAMES_PER_SECOND + (start or 0)

    device = best_device()
    encoder = load_encoder(settings.weights, device, dtype := compute_dtype(device, precision))
    sources = torch.from_numpy(np.stack([swap.pixel_sources(height, width) for swap in swaps]))
    sources = sources.to(device)
    batch = max(1, 2 * BATCH_PIXELS[device.type] // (height * width * dtype.itemsize))
    pictures = (picture[None] for picture in pictures_at(video, times, height, width))
    # One array: small results that lay between the large maps would keep the heap from reuse.
    values, done = torch.empty(len(times) * len(swaps), math.prod(settings.grid), device=device), 0
    with torch.inference_mode():
        for block in in_blocks_of(max(1, batch // len(swaps)), pictures):
            pixels = torch.from_numpy(block).to(device).flatten(1, 2)
            views = pixels.index_select(1, sources.ravel()).view(-1, height, width, 3)
            for part in views.split(batch):
                values[done : (done := done + len(part))] = encoder(part)
    by_view = values.cpu().numpy().reshape(len(times), len(swaps), -1).swapaxes(0, 1)
    return by_view.repeat(step, axis=1)[:, :frames]


class _Encoder(nn.Module):
    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        _fold_normalisation(network.eval())
        self.layers = nn.Sequential(*list(network.children())[:-2])
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_MEAN))
        self.register_buffer("std", 255 * torch.tensor(IMAGENET_STD))

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        """Takes bytes of shape (pictures, height, width, 3), which is channels-last already."""
        scaled = ((pictures - self.mean) / self.std).permute(0, 3, 1, 2)
        dtype = next(self.layers.parameters()).dtype
        return self.layers(scaled.to(dtype)).float().mean(dim=1).flatten(1)


@cache
def load_encoder(weights: str, device: torch.device, dtype: torch.dtype) -> _Encoder:
    path = find_weights(weights)
    with torch.device("meta"):
        network = resnet50()
    try:
        if path.suffix == ".safetensors":
            tensors = safetensors.torch.load_file(path)
        else:
            tensors = torch.load(path, map_location="cpu", weights_only=True)
        network.load_state_dict(tensors, assign=True)
    except RuntimeError, TypeError, EOFError, pickle.PickleError, safetensors.SafetensorError:
        raise SeldError(f"{path}: not the weights of torchvision's ResNet-50") from None
    encoder = _Encoder(network).to(device)
    encoder.layers.to(dtype=dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return encoder


def _fold_normalisation(module: nn.Module) -> None:
    """Merge each batch normalisation into the convolution before it."""
    children = list(module.named_children())
    for (name, first), (next_name, second) in pairwise(children):
        if isinstance(first, nn.Conv2d) and isinstance(second, nn.BatchNorm2d):
            setattr(module, name, fuse_conv_bn_eval(first, second))
            setattr(module, next_name, nn.Identity())
    for _, child in children:
        _fold_normalisation(child)
