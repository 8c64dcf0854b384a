"""Using a trained model from Python. docs/models.md describes it; all else in seld may change."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seld import config
from seld.errors import SeldError
from seld.events.forms import to_csv
from seld.events.table import Events
from seld.features.audio import audio_features
from seld.features.weights import trusted
from seld.inference.event_list import Event, event_list, event_list_csv
from seld.inference.model_file import MODEL_NAME, ModelFile
from seld.io.audio import SAMPLE_RATE, resampled
from seld.io.files import write_text
from seld.io.foa import MAX_AMPLITUDE, Foa
from seld.io.listening import require_sn3d
from seld.io.video import check_video
from seld.representations.settings import DecodeSettings
from seld.spatial import CONVENTIONS, FOA_CHANNELS, IDENTITY, Ambisonics

if TYPE_CHECKING:
    from seld.inference.predictor import Predictor

__all__ = ["Event", "Model", "Prediction", "SeldError"]

OUTPUT_FORMS = ("starss23", "submission", "cartesian", "events")


@dataclass(frozen=True)
class Prediction:
    frames: Events
    classes: tuple[str, ...]

    @cached_property
    def events(self) -> list[Event]:
        return event_list(self.frames, self.classes)

    def write(self, path: Path | str, form: str = "starss23") -> None:
        if form not in OUTPUT_FORMS:
            raise SeldError(f"the form must be one of {', '.join(OUTPUT_FORMS)}, not '{form}'")
        is_list = form == "events"
        write_text(
            Path(path), event_list_csv(self.events) if is_list else to_csv(self.frames, form)
        )


class Model:
    def __init__(
        self,
        path: Path | str,
        threshold: float | str | None = None,
        visual_weights: Path | str | None = None,
    ) -> None:
        self.path = Path(path, MODEL_NAME) if Path(path).is_dir() else Path(path)
        self._file, self._visual_weights = ModelFile.read(self.path), visual_weights
        self.spec = self._file.spec
        if threshold is not None:
            chosen = config.load(DecodeSettings, None, f"threshold={threshold}").threshold
            self.spec = replace(self.spec, decode=replace(self.spec.decode, threshold=chosen))
        self.classes = self.spec.classes

    def check(
        self,
        audio: Path | str,
        video: Path | str | None = None,
        ambisonics: Ambisonics | None = None,
    ) -> float:
        """Refuses what `predict` would, but at once. Returns the recording's seconds."""
        is_mic = self.spec.audio_features.format == "mic"
        if ambisonics not in (None, *CONVENTIONS):
            raise SeldError(f"ambisonics must be one of {', '.join(CONVENTIONS)}")
        if is_mic and ambisonics:
            raise SeldError(f"{self.path}: takes four capsules (MIC), not Ambisonics")
        sound = Foa.of_file(audio, ambisonics)
        seconds = sound.checked_duration()
        if not is_mic:
            require_sn3d(sound, seconds)
        if video:
            check_video(Path(video), seconds)
        return seconds

    def predict(
        self,
        audio: Path | str,
        video: Path | str | None = None,
        ambisonics: Ambisonics | None = None,
    ) -> Prediction:
        seconds, visual = self.check(audio, video, ambisonics), None
        if video and (settings := self.spec.visual_features):
            from seld.features.visual import visual_features  # torchvision is slow to import

            weights = str(self._visual_weights or trusted(settings.weights))
            settings = replace(settings, weights=weights)
            visual = visual_features(Path(video), seconds, [IDENTITY], settings)[0]
        return self._predict(Foa.of_file(audio, ambisonics).blocks(), visual)

    def predict_samples(self, samples: np.ndarray, rate: int = SAMPLE_RATE) -> Prediction:
        """From floats of shape (samples, 4), in ACN/SN3D or from the model's capsules."""
        if samples.shape[1:] != (FOA_CHANNELS,) or samples.dtype.kind != "f":
            found = f"{samples.dtype} of shape {samples.shape}"
            raise SeldError(f"expected floats of shape (samples, {FOA_CHANNELS}), not {found}")
        if not abs(samples).max(initial=0) <= MAX_AMPLITUDE:
            raise SeldError("the samples must be finite, and scaled to between -1 and 1")
        return self._predict([resampled(samples, rate)], None)

    def _predict(self, blocks: Iterable[np.ndarray], visual: np.ndarray | None) -> Prediction:
        features = audio_features(blocks, self.spec.audio_features)
        return Prediction(self._predictor.predict(features, visual), self.classes)

    @cached_property
    def _predictor(self) -> Predictor:
        from seld.inference.predictor import Predictor  # only now is torch needed

        return Predictor.of(replace(self._file, spec=self.spec), self.path)
