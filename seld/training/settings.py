from dataclasses import dataclass
from typing import Annotated, Literal

from seld.config import Count, NonNegative, Positive, Range, Share
from seld.events.table import FRAMES_PER_SECOND
from seld.models.settings import NETWORKS_WITH_VIDEO, Network

SetName = Literal[
    "train", "train_aug", "sim_audio", "sim_audio_aug", "sim_video", "sim_video_aug"
]  # fmt: skip
Fraction = Annotated[float, Range(1e-6, 1)]


@dataclass(frozen=True)
class ScheduleSettings:
    """Tri-stage: a linear rise to the peak, a hold, and an exponential fall."""

    warmup: Share = 0.1  # of the steps
    hold: Share = 0.6
    start: Fraction = 0.01  # of the peak
    end: Fraction = 0.05

    def __post_init__(self) -> None:
        if self.warmup + self.hold > 1:
            raise ValueError("warmup and hold must add up to at most 1")


@dataclass(frozen=True)
class PhaseSettings:
    network: Network
    data: tuple[SetName, ...]
    steps: Count
    learning_rate: Positive
    shares: tuple[Positive, ...] = ()  # of each set in `data`; by duration when empty
    batch_size: Count = 32
    crop_seconds: Annotated[float, Range(0.2, 120)] = 10.0
    schedule: ScheduleSettings = ScheduleSettings()
    weight_decay: NonNegative = 0.0
    clip_norm: Positive | None = None
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    validate_every: Count = 1000  # steps; a checkpoint is written each time

    def __post_init__(self) -> None:
        if not self.data or len(set(self.data)) < len(self.data):
            raise ValueError("data must list at least one set, and each only once")
        if self.shares and len(self.shares) != len(self.data):
            raise ValueError("shares must have one value for each set in data")

    @property
    def crop_frames(self) -> int:
        return round(self.crop_seconds * FRAMES_PER_SECOND)

    @property
    def uses_video(self) -> bool:
        return self.network in NETWORKS_WITH_VIDEO
