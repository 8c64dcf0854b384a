"""Multi-ACCDOA with distance: for each class, three tracks of x, y, z and distance.

The length of a track's vector is its activity.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from seld.events.table import Events
from seld.losses import adpit_loss
from seld.models.model import Head
from seld.representations.base import MIN_DISTANCE, Representation
from seld.representations.sources import MAX_SOURCES
from seld.spatial import angle_between, to_unit

TRACKS = MAX_SOURCES
MERGE_DEGREES = 15


class MultiAccdoa(Representation):
    # Nearly every target is 0. Random outputs would first teach the network to go silent inside.
    heads = (Head(TRACKS * 4, gain=0),)

    def targets(self, positions: Tensor) -> Tensor:
        distance = positions.norm(dim=-1, keepdim=True)
        return torch.cat([functional.normalize(positions, dim=-1), distance], dim=-1)

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return adpit_loss(
            outputs.unflatten(-1, (TRACKS, 4)), targets, self.settings.distance_weight
        )

    def decode(self, outputs: np.ndarray, threshold: float) -> Events:
        tracks = outputs.reshape(*outputs.shape[:2], TRACKS, 4).astype(np.float64)
        active = np.linalg.norm(tracks[..., :3], axis=-1) > threshold
        frame, class_id = np.nonzero(active.any(axis=-1))
        tracks, active = tracks[frame, class_id], active[frame, class_id]

        directions = to_unit(tracks[..., :3])
        near = angle_between(directions[:, :, None], directions[:, None]) < MERGE_DEGREES
        near &= active[:, :, None] & active[:, None]
        merged = near @ near  # a track that is near both others joins all three
        cell, track = np.nonzero(active & (merged.argmax(axis=2) == np.arange(TRACKS)))
        members = merged[cell, track]
        mean = (tracks[cell] * members[..., None]).sum(axis=1) / members.sum(axis=1, keepdims=True)
        distance = np.maximum(mean[:, 3], MIN_DISTANCE)
        return Events(frame[cell], class_id[cell], track, to_unit(mean[:, :3]), distance)
