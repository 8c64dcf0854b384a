from dataclasses import dataclass
from typing import Literal

from seld.config import NonNegative, Share


@dataclass(frozen=True)
class OutputSettings:
    representation: Literal["sed_sce", "multi_accdoa"] = "sed_sce"
    coordinate_weight: NonNegative = 2.0  # SED-SCE: of the coordinates' loss against detection's
    distance_weight: NonNegative = 1.0  # multi-ACCDOA: of distance's error against direction's


@dataclass(frozen=True)
class DecodeSettings:
    threshold: Share = 0.5
