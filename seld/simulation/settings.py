from dataclasses import dataclass
from typing import Annotated, Literal

from seld.config import Count, Natural, NonNegative, Range, Share

Decibels = Annotated[float, Range(-120, 0)]
Metres = Annotated[float, Range(0.3, 20)]
EventSeconds = Annotated[float, Range(0.1, 60)]
ReverberationSeconds = Annotated[float, Range(0.1, 3)]


@dataclass(frozen=True)
class SceneSettings:
    """A pair is a range to draw from."""

    seconds: Annotated[int, Range(1, 600)] = 60
    max_overlap: Count = 3
    density: Annotated[float, Range(0.01, 1)] = 0.55  # how much of each overlap layer is filled
    interferer_density: Share = 0.25  # of one more layer, if the bank has interferers
    event_seconds: tuple[EventSeconds, EventSeconds] = (1.0, 8.0)
    moving_share: Share = 0.4
    max_speed: NonNegative = 1.5  # metres a second
    distance: tuple[Metres, Metres] = (0.7, 5.0)
    rt60: tuple[ReverberationSeconds, ReverberationSeconds] = (0.2, 0.8)
    level_at_1m: tuple[Decibels, Decibels] = (-40.0, -26.0)  # RMS, relative to full scale
    background_level: tuple[Decibels, Decibels] = (-70.0, -48.0)
    resampling: Annotated[float, Range(0, 0.5)] = 0.1  # pitch and tempo change by up to this share
    pitch_semitones: Annotated[float, Range(0, 12)] = 0.0  # by up to this much, through SoX
    tempo: Annotated[float, Range(0, 0.5)] = 0.0  # by up to this share, through SoX
    colouring_db: NonNegative = 4.0  # the spread of each clip's random equalisation
    video_height: Annotated[int, Range(32, 2048)] = 224
    picture_metres: Annotated[float, Range(0.05, 5)] = 0.8  # the longer side of a source's picture

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, tuple) and value[0] > value[1]:
                raise ValueError(f"{name} must be [lowest, highest]")
        if self.video_height % 2:
            raise ValueError("video_height must be even")

    @property
    def uses_sox(self) -> bool:
        return bool(self.pitch_semitones or self.tempo)


@dataclass(frozen=True)
class SimulationSettings:
    audio_scenes: Count = 2400
    video_scenes: Count = 360
    seed: Natural = 0
    # These three say what to use where --events, --rirs and --pictures name nothing.
    sounds: Literal["training", "fsd50k_fma"] = "training"
    rooms: tuple[Literal["shoebox", "tau", "metu"], ...] = ("shoebox",)
    pictures: Literal["training", "balls"] = "training"
    scene: SceneSettings = SceneSettings()

    def __post_init__(self) -> None:
        if not self.rooms or len(set(self.rooms)) < len(self.rooms):
            raise ValueError("rooms must list at least one kind, and each only once")
