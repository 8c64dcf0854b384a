"""What every output representation provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from torch import Tensor

from seld.events.forms import UNIT_BOUNDARY
from seld.events.table import Events
from seld.representations.settings import OutputSettings

# Nothing sounds from inside the array, and a smaller number of centimetres reads as metres.
MIN_DISTANCE = UNIT_BOUNDARY / 100


@dataclass(frozen=True)
class Representation(ABC):
    settings: OutputSettings
    classes: int
    head_sizes: ClassVar[tuple[int, ...]]  # each head's outputs for one class

    @abstractmethod
    def encode(self, events: Events, frames: int) -> np.ndarray:
        """Targets of shape (frames, classes, values), for events that lie within those frames."""

    @abstractmethod
    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor: ...

    @abstractmethod
    def decode(self, outputs: np.ndarray, threshold: float) -> Events:
        """From one recording's outputs, (frames, classes, values)."""


def nearest_first(events: Events) -> Events:
    """Where a class has more sources than places, the nearest are kept: they are heard best.

    The order depends on the frame alone, so it is the same in every crop and under every swap.
    """
    return events[np.lexsort((events.source, events.distance, events.class_id, events.frame))]
