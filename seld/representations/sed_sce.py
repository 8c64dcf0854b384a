"""SED-SCE: for each class, an activity and the source's coordinates in metres."""

import numpy as np
from torch import Tensor

from seld.events.table import Events
from seld.losses import sed_sce_loss
from seld.representations.base import MIN_DISTANCE, Representation, nearest_first
from seld.spatial import to_unit


class SedSce(Representation):
    head_sizes = (1, 3)

    def encode(self, events: Events, frames: int) -> np.ndarray:
        events = nearest_first(events)
        kept = events[events.ranks() == 0]
        targets = np.zeros((frames, self.classes, 4), np.float32)
        targets[kept.frame, kept.class_id, 0] = 1
        targets[kept.frame, kept.class_id, 1:] = kept.direction * kept.distance[:, None]
        return targets

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return sed_sce_loss(outputs, targets, self.settings.coordinate_weight)

    def decode(self, outputs: np.ndarray, threshold: float) -> Events:
        activity = (1 + np.tanh(outputs[..., 0] / 2)) / 2  # a sigmoid that cannot overflow
        frame, class_id = np.nonzero(activity > threshold)
        positions = outputs[frame, class_id, 1:].astype(np.float64)
        distance = np.maximum(np.linalg.norm(positions, axis=1), MIN_DISTANCE)
        return Events(frame, class_id, np.zeros_like(frame), to_unit(positions), distance)
