"""Features of any length to events."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from seld.config import Precision
from seld.devices import autocast, best_device
from seld.errors import SeldError
from seld.events.table import Events
from seld.features.audio import ROWS_PER_FRAME, audio_features, frames_in
from seld.inference.model_file import ModelFile
from seld.inference.spec import ModelSpec
from seld.io.audio import foa_blocks, foa_duration
from seld.io.blocks import in_blocks_of
from seld.models.inputs import InputShape
from seld.models.model import SeldModel
from seld.representations.choice import representation_for
from seld.spatial import IDENTITY

# Conformer steps in a batch. On a CPU, larger batches only spill out of the cache.
BATCH_STEPS = {"cpu": 2000, "cuda": 16_000}


@dataclass(frozen=True)
class _Window:
    start: int
    repeated: int  # leading frames that the window before has covered
    audio: np.ndarray
    visual: np.ndarray


class Predictor:
    def __init__(self, spec: ModelSpec, precision: Precision = "auto") -> None:
        """With random weights."""
        self.spec, self.precision, self.device = spec, precision, best_device()
        self.representation = representation_for(spec.output)
        audio = spec.audio_features
        self.shape = InputShape(audio.channels, audio.mel_bands, spec.visual_grid)
        self.model = SeldModel(
            spec.network, spec.model, self.shape, len(spec.classes), self.representation.heads
        ).to(self.device)

    @classmethod
    def load(cls, path: Path | str) -> "Predictor":
        file = ModelFile.read(Path(path))
        predictor = cls(file.spec)
        predictor.set_weights(file.weights, Path(path))
        return predictor

    def weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy() for name, tensor in self.model.state_dict().items()}

    def set_weights(self, weights: dict[str, np.ndarray], origin: Path) -> None:
        try:
            self.model.load_state_dict({k: torch.from_numpy(v) for k, v in weights.items()})
        except RuntimeError:
            raise SeldError(f"{origin}: its tensors do not fit the network it describes") from None

    def predict_file(self, audio: Path | str, video: Path | str | None = None) -> Events:
        visual = None
        if video and self.spec.visual_features:
            from seld.features.visual import visual_features  # torchvision is slow to import

            seconds = foa_duration(str(audio))
            visual = visual_features(Path(video), seconds, [IDENTITY], self.spec.visual_features)[0]
        return self.predict(
            audio_features(foa_blocks(str(audio)), self.spec.audio_features), visual
        )

    def predict(self, audio: Iterable[np.ndarray], visual: np.ndarray | None) -> Events:
        """From blocks of raw audio features and, if there is video, the raw visual features."""
        self.model.eval()
        window_steps = self.spec.window_frames * self.spec.model.steps_per_frame
        batch_size = max(1, BATCH_STEPS[self.device.type] // window_steps)
        windows = self._windows(audio, visual)
        parts: list[Events] = []
        # Autocast keeps its 16-bit weights for as long as it lasts, though not in inference mode.
        with torch.no_grad(), autocast(self.device, self.precision):
            while batch := list(islice(windows, batch_size)):
                inputs = np.stack([w.audio for w in batch]), np.stack([w.visual for w in batch])
                outputs = self.model(*(torch.from_numpy(x).to(self.device) for x in inputs))
                parts += map(self._decode, batch, outputs.cpu().numpy())
        events = Events.concatenate(parts)
        return events if self.spec.distance else events.at_distance(np.nan)

    def _decode(self, window: _Window, output: np.ndarray) -> Events:
        if not np.isfinite(output).all():
            raise SeldError("the model's output is not finite; its weights are damaged")
        events = self.representation.decode(output[window.repeated :], self.spec.decode.threshold)
        return events.shifted(window.start + window.repeated)

    def _windows(self, audio: Iterable[np.ndarray], visual: np.ndarray | None) -> Iterator[_Window]:
        """Windows as long as the training crops. The last one reaches back to be as long too."""
        size, end, previous = self.spec.window_frames * ROWS_PER_FRAME, 0, None
        for block in in_blocks_of(size, audio):
            fresh = frames_in(len(block))
            if len(block) < size:
                block = np.pad(block, ((0, fresh * ROWS_PER_FRAME - len(block)), (0, 0)), "edge")
                block = block if previous is None else np.concatenate([previous, block])[-size:]
            frames, end, previous = frames_in(len(block)), end + fresh, block
            if visual is None:
                pictures = np.zeros((frames, self.shape.visual_size), np.float32)
            else:
                pictures = visual.take(np.arange(end - frames, end), axis=0, mode="clip")
            yield _Window(end - frames, frames - fresh, block, pictures)
