from dataclasses import dataclass
from typing import Annotated

from seld.config import NonNegative, Range, Share

Masks = Annotated[int, Range(0, 100)]


@dataclass(frozen=True)
class AugmentSettings:
    """Each of the first six is the share of examples that get it. ACS comes with `*_aug` data."""

    noise: Share = 0.0
    frequency_shift: Share = 0.0
    cutout: Share = 0.0
    spec_augment: Share = 0.0
    random_mix: Share = 0.0
    superpose: Share = 0.0
    colouring_db: NonNegative = 0.0  # the spread of every example's random equalisation
    noise_snr: tuple[float, float] = (5.0, 30.0)  # dB
    max_shift: Masks = 4  # mel bands
    cutouts: Masks = 4
    cutout_size: Share = 0.2  # the most that one covers, of the time and of the bands
    time_masks: Masks = 2
    time_mask_size: Share = 0.05
    frequency_masks: Masks = 2
    frequency_mask_size: Share = 0.15
    original_weight: tuple[Share, Share] = (0.2, 0.8)  # in a random mix
