"""A small generated corpus in STARSS23's layout, for trying the stages without a download."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seld.io.audio import SAMPLE_RATE, write_audio
from seld.io.recording import Recording
from seld.progress import progress
from seld.simulation.bank import SoundBank
from seld.simulation.scene_set import SceneRecipe
from seld.simulation.settings import SceneSettings
from seld.spatial import CAPSULES, AudioFormat, foa_gains

CLIPS_A_CLASS = 8
BLIND_EVERY = 8  # as in STARSS23, some training recordings have no video
_FOLDS = {"train": 3, "test": 4}


@dataclass(frozen=True)
class ToyCorpus:
    """Each recording has a room of its own, and the splits share no sound."""

    classes: Sequence[str]
    train: int
    test: int
    seconds: int
    form: AudioFormat = "foa"

    def write(self, folder: Path) -> None:
        scene = SceneSettings(
            self.seconds, max_overlap=2, event_seconds=(1, 4), rt60=(0.2, 0.5), video_height=96
        )
        for split, count in ("train", self.train), ("test", self.test):
            fold, sounds = _FOLDS[split], folder / "sounds" / split
            write_sounds(sounds, len(self.classes), seed=fold)
            # Seeds that no simulation setting is likely to repeat.
            recipe = SceneRecipe(SoundBank.scan(sounds, self.classes), scene, 2**40 + fold, True)
            for number in progress(range(count), f"generating the {split} split"):
                name = f"fold{fold}_room{100 * fold + number}_mix001"
                audio, labels, video = (
                    folder / f"{part}_dev" / f"dev-{split}-toy" / f"{name}.{suffix}"
                    for part, suffix in ((self.form, "wav"), ("metadata", "csv"), ("video", "mp4"))
                )
                blind = split == "train" and number % BLIND_EVERY == 1
                recording = Recording(name, str(audio), "", None, labels, None if blind else video)
                recipe.render(number, recording)
                if self.form == "mic":
                    write_audio(audio, map(_as_cardioids, recording.audio_blocks()), 4, "PCM_16")


def _as_cardioids(foa: np.ndarray) -> np.ndarray:
    """Coincident ones that face as the capsules do: a stand-in that swaps as MIC does."""
    return foa @ foa_gains(CAPSULES).T / 2


def write_sounds(folder: Path, classes: int, seed: int) -> None:
    for class_id in range(classes):
        for clip in range(CLIPS_A_CLASS):
            sound = _sound(class_id, np.random.default_rng([seed, class_id, clip]))
            path = folder / f"{class_id:02d}" / f"{clip}.wav"
            write_audio(path, [0.5 * sound / abs(sound).max()], 1, "PCM_16")


def _sound(class_id: int, rng: np.random.Generator) -> np.ndarray:
    """By turns a buzz, a siren, a hiss and a rattle; each further round is higher."""
    time = np.arange(int(rng.uniform(1, 3) * SAMPLE_RATE)) / SAMPLE_RATE
    pitch = rng.uniform(0.85, 1.15) * 1.5 ** (class_id // 4 % 4)
    noise = rng.standard_normal(len(time))
    match class_id % 4:
        case 0:
            return (130 * pitch * time) % 1 - 0.5
        case 1:
            sweep = np.sin(2 * np.pi * rng.uniform(2, 4) * time)
            phase = 2 * np.pi * np.cumsum(800 * pitch * (1 + 0.3 * sweep)) / SAMPLE_RATE
            return np.tanh(3 * np.sin(phase))
        case 2:
            return np.diff(noise, prepend=0)
        case _:
            since_click = time % (0.08 / pitch)
            return np.convolve(noise, np.hanning(8), "same") * np.exp(-since_click / 0.008)
