from dataclasses import dataclass
from typing import Annotated, Literal

from seld.config import Range
from seld.spatial import Ambisonics


@dataclass(frozen=True)
class CorpusSettings:
    classes: tuple[str, ...]
    # What stage 0 gets without --corpus. For "own", it gets nothing.
    source: Literal["starss23", "starss22", "generated", "own"] = "starss23"
    distance: bool = True  # whether the labels have it
    ambisonics: Ambisonics | None = None  # undeclared, it must be ACN/SN3D of the first order
    check_directions: bool = True  # against the audio's intensity
    valid_rooms: tuple[str, ...] = ()  # chosen by `valid_share` when empty
    valid_share: Annotated[float, Range(0.01, 0.5)] = 0.15
    test_rooms: tuple[str, ...] = ()  # these two likewise, for a corpus with no test split
    test_share: Annotated[float, Range(0.01, 0.5)] = 0.2

    def __post_init__(self) -> None:
        check_classes(self.classes)


def check_classes(classes: tuple[str, ...]) -> None:
    if not classes or len(set(classes)) < len(classes):
        raise ValueError("classes must list each class once")
    if not all(name.strip() and name.isprintable() for name in classes):
        raise ValueError("classes must each be one line of text")
