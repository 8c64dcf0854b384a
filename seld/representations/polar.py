"""For each class, an activity, and the nearest source's direction and log distance."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from seld.losses import polar_loss
from seld.models.model import Head
from seld.representations.sed_sce import SedSce

MAX_LOG_DISTANCE = 6  # 400 m


class Polar(SedSce):
    heads = (*SedSce.heads, Head(1, start=0.7))  # 2 m

    def targets(self, positions: Tensor) -> Tensor:
        nearest = positions[..., 0, :]
        active, distance = nearest.any(dim=-1, keepdim=True), nearest.norm(dim=-1, keepdim=True)
        direction = functional.normalize(nearest, dim=-1)
        return torch.cat([active, direction, distance + ~active], dim=-1)

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        settings = self.settings
        return polar_loss(outputs, targets, settings.coordinate_weight, settings.distance_weight)

    def distances(self, outputs: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(outputs[:, 4], MAX_LOG_DISTANCE))
