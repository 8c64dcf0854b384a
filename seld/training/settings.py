import math
from dataclasses import dataclass
from typing import Annotated, Literal

from seld.augment.settings import AugmentSettings
from seld.config import Count, NonNegative, Positive, Precision, Range, Share
from seld.events.table import FRAMES_PER_SECOND
from seld.models.settings import NETWORKS_WITH_VIDEO, Network

SetName = Literal[
    "train",
    "train_aug",
    "sim_audio",
    "sim_audio_aug",
    "sim_video",
    "sim_video_aug",
    "synthetic",
    "synthetic_aug",
]
Fraction = Annotated[float, Range(1e-6, 1)]


@dataclass(frozen=True)
class ScheduleSettings:
    """Tri-stage: a linear rise to the peak, a hold, and an exponential fall."""

    warmup: Share = 0.1  # of the steps
    hold: Share = 0.6
    start: Fraction = 0.01  # of the peak
    end: Fraction = 0.05
    halve_after: Count | None = None  # also halve the rate after so many validations with no gain

    def __post_init__(self) -> None:
        if self.warmup + self.hold > 1:
            raise ValueError("warmup and hold must add up to at most 1")


@dataclass(frozen=True)
class PhaseSettings:
    network: Network
    data: tuple[SetName, ...]
    learning_rate: Positive
    steps: Count | None = None
    epochs: Positive | None = None  # with both, training ends at the earlier
    shares: tuple[Positive, ...] = ()  # of each set in `data`; by duration when empty
    batch_size: Count = 32
    micro_batch_size: Count | None = None  # gradients are accumulated over parts this large
    crop_seconds: Annotated[float, Range(0.2, 120)] = 10.0
    schedule: ScheduleSettings = ScheduleSettings()
    augment: AugmentSettings = AugmentSettings()
    optimiser: Literal["adam", "muon"] = "adam"
    weight_decay: NonNegative = 0.0
    clip_norm: Positive | None = None
    precision: Precision = "auto"
    compile: Literal["auto", "true", "false"] = "auto"  # with torch.compile; "auto" is on a GPU
    validate_every: Count = 1000  # steps; a checkpoint is written each time
    patience: Count | None = None  # stop after this many validations without a better F
    keep: Literal["best", "last"] = "best"  # of the validated weights

    def __post_init__(self) -> None:
        if not self.data or len(set(self.data)) < len(self.data):
            raise ValueError("data must list at least one set, and each only once")
        if not (self.steps or self.epochs):
            raise ValueError("steps or epochs must be set")
        if self.shares and len(self.shares) != len(self.data):
            raise ValueError("shares must have one value for each set in data")
        if self.keep == "last" and (self.patience or self.schedule.halve_after):
            raise ValueError("keep must be best where patience or schedule.halve_after is set")

    def total_steps(self, crops_an_epoch: float) -> int:
        by_epochs = self.epochs and math.ceil(self.epochs * crops_an_epoch / self.batch_size)
        return int(min(filter(None, (self.steps, by_epochs))))

    @property
    def crop_frames(self) -> int:
        return round(self.crop_seconds * FRAMES_PER_SECOND)

    @property
    def uses_video(self) -> bool:
        return self.network in NETWORKS_WITH_VIDEO
