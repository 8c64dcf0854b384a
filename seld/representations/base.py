"""What every output representation provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from torch import Tensor

from seld.events.forms import UNIT_BOUNDARY
from seld.events.table import Events
from seld.models.model import Head
from seld.representations.settings import OutputSettings

# Nothing sounds from inside the array, and a smaller number of centimetres reads as metres.
MIN_DISTANCE = UNIT_BOUNDARY / 100


@dataclass(frozen=True)
class Representation(ABC):
    settings: OutputSettings
    heads: ClassVar[tuple[Head, ...]]

    @abstractmethod
    def targets(self, positions: Tensor) -> Tensor:
        """From `source_positions`, with any leading axes."""

    @abstractmethod
    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor: ...

    @abstractmethod
    def decode(self, outputs: np.ndarray, threshold: float) -> Events:
        """From one recording's outputs, (frames, classes, values)."""
