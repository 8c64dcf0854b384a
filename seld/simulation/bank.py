"""A folder of sounds with a sub-folder for each class."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from seld.errors import SeldError, some_of
from seld.events.forms import MAX_CLASSES
from seld.io.audio import AUDIO_SUFFIXES, FRAME_SAMPLES, read_mono
from seld.io.files import find_files, is_litter
from seld.progress import check_all

MAX_CLIP_SECONDS = 60  # the rest of a longer clip is not used
SOUNDING_DB = 28  # below the clip's loudest frame
LONGEST_PAUSE_FRAMES = 2  # shorter pauses, as between words or steps, are part of the sound


@dataclass(frozen=True)
class SoundBank:
    classes: tuple[str, ...]
    clips: tuple[tuple[Path, ...], ...]  # for each class; a class may have none

    @classmethod
    def scan(cls, folder: Path, classes: Sequence[str] = ()) -> "SoundBank":
        """Sub-folders are named like `03_telephone`, `3` or `telephone`.

        Without a class list, unnumbered ones are numbered in alphabetical order.
        """
        if not folder.is_dir():
            raise SeldError(f"{folder}: no such folder")
        folders = sorted(p for p in folder.iterdir() if p.is_dir() and not is_litter(p.name))
        if not folders:
            raise SeldError(f"{folder}: expected a sub-folder of sounds for each class")
        classes = tuple(classes) or _classes_of(folders)
        clips: list[list[Path]] = [[] for _ in classes]
        for path in folders:
            found = find_files(path, AUDIO_SUFFIXES)
            if not found:
                raise SeldError(f"{path}: holds no audio files")
            clips[_class_id(path, classes)] += found
        return cls(classes, tuple(map(tuple, clips)))

    @property
    def absent_classes(self) -> list[str]:
        return [name for name, clips in zip(self.classes, self.clips, strict=True) if not clips]

    def check(self) -> None:
        """Open every clip now: removing a bad one later would change every scene."""
        paths = [path for clips in self.clips for path in clips]
        check_all(lambda path: len(load_clip(path)), paths, "sounds")  # the samples are not kept

    def draw(self, rng: np.random.Generator) -> tuple[int, np.ndarray]:
        """A class, each as likely as the next, and one of its clips."""
        class_id = int(rng.choice([index for index, clips in enumerate(self.clips) if clips]))
        clips = self.clips[class_id]
        return class_id, load_clip(clips[rng.integers(len(clips))])


@lru_cache(maxsize=512)
def load_clip(path: Path) -> np.ndarray:
    """Mono, without the silence around it, and with an RMS of 1 in its loudest frame."""
    samples = read_mono(path, MAX_CLIP_SECONDS)
    samples = whole_frames(samples - samples.mean())
    levels = frame_levels(samples)
    if levels.max() < 1e-6:
        raise SeldError(f"{path}: is silent; remove it")
    sounding = np.flatnonzero(sounding_frames(levels / levels.max()))
    return samples[sounding[0] * FRAME_SAMPLES : (sounding[-1] + 1) * FRAME_SAMPLES] / levels.max()


def whole_frames(samples: np.ndarray) -> np.ndarray:
    return np.pad(samples, (0, -len(samples) % FRAME_SAMPLES))


def frame_levels(samples: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(samples).reshape(-1, FRAME_SAMPLES).mean(axis=1))


def sounding_frames(levels: np.ndarray) -> np.ndarray:
    sounding = levels > 10 ** (-SOUNDING_DB / 20)
    loud = np.flatnonzero(sounding)
    for before, after in pairwise(loud):
        if after - before <= LONGEST_PAUSE_FRAMES + 1:
            sounding[before:after] = True
    return sounding


def _number_and_name(folder: Path) -> tuple[int | None, str]:
    found = re.fullmatch(r"(\d+)(?:[-_. ]+(.*))?", folder.name)
    return (int(found[1]), found[2] or "") if found else (None, folder.name)


def _simplified(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _classes_of(folders: list[Path]) -> tuple[str, ...]:
    parsed = [_number_and_name(folder) for folder in folders]
    numbered = {number: name for number, name in parsed if number is not None}
    if not numbered:
        return tuple(sorted((name for _, name in parsed), key=str.casefold))
    if len(numbered) < len(folders) or max(numbered) >= MAX_CLASSES:
        raise SeldError(
            f"{folders[0].parent}: give each sub-folder its own class number "
            f"below {MAX_CLASSES}, or give none a number"
        )
    return tuple(numbered.get(number) or f"class {number}" for number in range(max(numbered) + 1))


def _class_id(folder: Path, classes: tuple[str, ...]) -> int:
    number, name = _number_and_name(folder)
    named = [i for i, known in enumerate(classes) if _simplified(known) == _simplified(name)]
    if number is None and len(named) == 1:
        return named[0]
    if number is None or number >= len(classes):
        raise SeldError(
            f"{folder}: is none of the classes; start its name with a class number "
            f"from 0 to {len(classes) - 1}, or name it after one of {some_of(classes)}"
        )
    if named and number not in named:
        raise SeldError(f"{folder}: '{name}' is class {named[0]}, not {number}; rename it")
    return number
