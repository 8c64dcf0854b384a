from dataclasses import dataclass
from typing import Annotated, Literal

from seld.config import Range


@dataclass(frozen=True)
class CorpusSettings:
    classes: tuple[str, ...]
    source: Literal["starss23", "generated"] = "starss23"  # what stage 0 gets, without --corpus
    valid_rooms: tuple[str, ...] = ()  # chosen by `valid_share` when empty
    valid_share: Annotated[float, Range(0.01, 0.5)] = 0.15

    def __post_init__(self) -> None:
        if not self.classes or len(set(self.classes)) < len(self.classes):
            raise ValueError("classes must list each class once")
        if not all(name.strip() and name.isprintable() for name in self.classes):
            raise ValueError("classes must each be one line of text")
