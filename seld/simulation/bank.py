"""A folder of sounds with a sub-folder for each class."""

import filecmp
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from seld.errors import SeldError
from seld.io.audio import AUDIO_SUFFIXES, FRAME_SAMPLES, read_mono
from seld.progress import check_all
from seld.simulation.class_folders import ClassFolders, sub_folders

INTERFERERS, HELD_OUT = "interferers", "test"
MAX_CLIP_SECONDS = 60  # the rest of a longer clip is not used
SOUNDING_DB = 28  # below the clip's loudest frame
LONGEST_PAUSE_FRAMES = 2  # shorter pauses, as between words or steps, are part of the sound


@dataclass(frozen=True)
class SoundBank:
    classes: tuple[str, ...]
    clips: tuple[tuple[Path, ...], ...]  # for each class; a class may have none
    interferers: tuple[Path, ...] = ()
    other_split: tuple[Path, ...] = field(default=(), compare=False)

    @classmethod
    def scan(cls, folder: Path, classes: Sequence[str] = (), held_out: bool = False) -> SoundBank:
        """Clips in a sub-folder named test, above or below the classes', are the held-out ones."""
        splits = {path.name.lower(): path for path in sub_folders(folder)}
        is_split_above = "train" in splits and splits.keys() <= {"train", "valid", HELD_OUT}
        roots = (
            [splits[s] for s in ("train", HELD_OUT) if s in splits] if is_split_above else [folder]
        )
        clips: dict[int, list[Path]] = defaultdict(list)
        interferers = []
        for root in roots:
            found = ClassFolders.scan(root, classes, AUDIO_SUFFIXES, INTERFERERS)
            classes = found.classes
            interferers += found.extras
            for class_id, files in enumerate(found.files):
                clips[class_id] += files
        if not any(clips.values()):
            raise SeldError(f"{folder}: expected a sub-folder of sounds for each class")

        def of_split(paths: Iterable[Path], wanted: bool) -> tuple[Path, ...]:
            return tuple(path for path in paths if _is_held_out(path, folder) == wanted)

        chosen = tuple(of_split(files, held_out) for files in clips.values())
        if not any(chosen):
            place = "in" if held_out else "outside"
            raise SeldError(f"{folder}: has no clips {place} sub-folders named {HELD_OUT}")
        others = of_split(chain(interferers, *clips.values()), not held_out)
        return cls(tuple(classes), chosen, of_split(interferers, held_out), others)

    @property
    def absent_classes(self) -> list[str]:
        return [name for name, clips in zip(self.classes, self.clips, strict=True) if not clips]

    @property
    def paths(self) -> list[Path]:
        return [*chain(*self.clips), *self.interferers]

    def check(self) -> None:
        """Open every clip now: removing a bad one later would change every scene."""
        _refuse_shared_clips(self.paths, self.other_split)
        check_all(lambda path: len(load_clip(path)), self.paths, "sounds")  # no samples are kept

    def draw(self, rng: np.random.Generator) -> tuple[int, np.ndarray]:
        """A class, each as likely as the next, and one of its clips."""
        class_id = int(rng.choice([index for index, clips in enumerate(self.clips) if clips]))
        clips = self.clips[class_id]
        return class_id, load_clip(clips[rng.integers(len(clips))])

    def draw_interferer(self, rng: np.random.Generator) -> tuple[None, np.ndarray]:
        return None, load_clip(self.interferers[rng.integers(len(self.interferers))])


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


def _is_held_out(path: Path, folder: Path) -> bool:
    return any(part.lower() == HELD_OUT for part in path.relative_to(folder).parts[:-1])


def _refuse_shared_clips(used: Sequence[Path], kept_apart: Sequence[Path]) -> None:
    by_size = defaultdict(list)
    for path in kept_apart:
        by_size[path.stat().st_size].append(path)
    for path in used:
        for other in by_size[path.stat().st_size]:
            if filecmp.cmp(path, other, shallow=False):
                raise SeldError(f"{path}: is also {other}, in the other split; remove one")
