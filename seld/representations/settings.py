from dataclasses import dataclass
from typing import Literal

from seld.config import NonNegative, Share


@dataclass(frozen=True)
class OutputSettings:
    representation: Literal["sed_sce", "multi_accdoa", "polar"] = "sed_sce"
    coordinate_weight: NonNegative = 2.0  # of the coordinates' loss against detection's
    distance_weight: NonNegative = 1.0  # of the distance's error


@dataclass(frozen=True)
class DecodeSettings:
    threshold: Share = 0.5
    overlap: bool = False  # of the windows, by half
    swaps: bool = False  # average over the eight

    @property
    def averages(self) -> bool:
        return self.overlap or self.swaps
