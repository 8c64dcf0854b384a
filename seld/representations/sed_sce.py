"""SED-SCE: for each class, an activity and the nearest source's coordinates in metres."""

from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from seld.events.table import Events
from seld.losses import sed_sce_loss
from seld.models.model import Head
from seld.representations.base import MIN_DISTANCE, Representation
from seld.spatial import to_unit


class SedSce(Representation):
    # A class sounds about a tenth of the time.
    heads: ClassVar[tuple[Head, ...]] = (Head(1, start=-2.3), Head(3))

    def targets(self, positions: Tensor) -> Tensor:
        nearest = positions[..., 0, :]
        return torch.cat([nearest.any(dim=-1, keepdim=True), nearest], dim=-1)

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return sed_sce_loss(outputs, targets, self.settings.coordinate_weight)

    def decode(self, outputs: np.ndarray, threshold: float) -> Events:
        activity = (1 + np.tanh(outputs[..., 0] / 2)) / 2  # a sigmoid that cannot overflow
        frame, class_id = np.nonzero(activity > threshold)
        found = outputs[frame, class_id].astype(np.float64)
        distance = np.maximum(self.distances(found), MIN_DISTANCE)
        return Events(frame, class_id, np.zeros_like(frame), to_unit(found[:, 1:4]), distance)

    def distances(self, outputs: np.ndarray) -> np.ndarray:
        return np.linalg.norm(outputs[:, 1:4], axis=1)
