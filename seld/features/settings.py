from dataclasses import dataclass
from typing import Annotated

from seld.config import Count, Range
from seld.spatial import AudioFormat

ENCODER_STRIDE = 32
Pixels = Annotated[int, Range(ENCODER_STRIDE, 2048)]


@dataclass(frozen=True)
class AudioFeatureSettings:
    mel_bands: Annotated[int, Range(8, 128)] = 64
    format: AudioFormat = "foa"  # which adds intensity vectors to log-mel; "mic" adds GCC-PHAT

    @property
    def channels(self) -> int:
        return {"foa": 7, "mic": 10}[self.format]


@dataclass(frozen=True)
class VisualFeatureSettings:
    # A Hugging Face repository, "torchvision", or the path of a .safetensors or .pth file.
    weights: str = "timm/resnet50.a1_in1k"
    height: Pixels = 224
    width: Pixels = 224
    frame_step: Count = 1  # one picture stands for this many label frames

    def __post_init__(self) -> None:
        if self.height % ENCODER_STRIDE or self.width % ENCODER_STRIDE:
            raise ValueError(f"height and width must be multiples of {ENCODER_STRIDE}")

    @property
    def grid(self) -> tuple[int, int]:
        return self.height // ENCODER_STRIDE, self.width // ENCODER_STRIDE
