"""Features of any length to events."""

from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from seld.config import Precision
from seld.devices import autocast, best_device
from seld.errors import SeldError
from seld.events.table import Events
from seld.features.audio import swap_columns
from seld.inference.model_file import ModelFile
from seld.inference.spec import ModelSpec
from seld.inference.windows import Window, joined, windows
from seld.models.inputs import InputShape
from seld.models.model import NETWORKS, SeldModel
from seld.models.steered import SteeredModel
from seld.representations.choice import representation_for
from seld.spatial import SWAPS

# Conformer steps in a batch. On a CPU, larger batches only spill out of the cache.
BATCH_STEPS = {"cpu": 2000, "cuda": 16_000}
_MISFIT = "its tensors do not fit the network it describes"


class Predictor:
    def __init__(self, spec: ModelSpec, precision: Precision = "auto") -> None:
        """With random weights."""
        self.spec, self.precision, self.device = spec, precision, best_device()
        self.representation = representation_for(spec.output)
        self.shape, self.model = _input_shape(spec), _new_model(spec).to(self.device)

    @classmethod
    def load(cls, path: Path) -> Predictor:
        return cls.of(ModelFile.read(path), path)

    @classmethod
    def of(cls, file: ModelFile, origin: Path) -> Predictor:
        with torch.device("meta"):  # its header may claim any size, so none is allocated yet
            wanted = {name: t.shape for name, t in _new_model(file.spec).state_dict().items()}
        if wanted != {name: values.shape for name, values in file.weights.items()}:
            raise SeldError(f"{origin}: {_MISFIT}")
        predictor = cls(file.spec)
        predictor.set_weights(file.weights, origin)
        return predictor

    def weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy() for name, tensor in self.model.state_dict().items()}

    def set_weights(self, weights: dict[str, np.ndarray], origin: Path) -> None:
        try:
            self.model.load_state_dict({k: torch.from_numpy(v) for k, v in weights.items()})
        except RuntimeError:
            raise SeldError(f"{origin}: {_MISFIT}") from None

    def predict(self, audio: Iterable[np.ndarray], visual: np.ndarray | None) -> Events:
        """From blocks of raw audio features and, if there is video, the raw visual features."""
        decode, settings = self.representation.decode, self.spec.decode
        cut = windows(audio, self.spec.window_frames, settings.overlap)
        self.model.eval()
        # Autocast keeps its 16-bit weights for as long as it lasts, though not in inference mode.
        with torch.no_grad(), autocast(self.device, self.precision):
            events = Events.concatenate(
                decode(output, settings.threshold).shifted(start)
                for start, output in joined(self._outputs(cut, visual))
            )
        return events if self.spec.distance else events.at_distance(np.nan)

    def _outputs(
        self, cut: Iterator[Window], visual: np.ndarray | None
    ) -> Iterator[tuple[Window, np.ndarray]]:
        steps = self.spec.window_frames * self.spec.model.steps_per_frame
        if visual is None:
            visual = np.zeros((1, self.shape.visual_size), np.float32)
        for batch in batched(cut, max(1, BATCH_STEPS[self.device.type] // steps), strict=False):
            frames = np.add.outer([w.start for w in batch], range(len(batch[0].weights)))
            audio, pictures = (
                np.stack([w.audio for w in batch]),
                visual.take(frames, 0, mode="clip"),
            )
            self._check_columns(audio.shape[2], pictures.shape[2])
            inputs = (torch.from_numpy(x).to(self.device) for x in (audio, pictures))
            outputs = (self._over_swaps if self.spec.decode.swaps else self._plain)(*inputs)
            if not np.isfinite(outputs).all():
                raise SeldError("the model's output is not finite; its weights are damaged")
            yield from zip(batch, outputs, strict=True)

    def _plain(self, audio: Tensor, visual: Tensor) -> np.ndarray:
        return self.model(audio, visual).cpu().numpy()

    def _over_swaps(self, audio: Tensor, visual: Tensor) -> np.ndarray:
        """The mean over the eight views, each turned back."""
        views = []
        for swap in SWAPS:
            table = swap_columns(swap, self.spec.audio_features)
            columns, signs = (torch.from_numpy(part).to(self.device) for part in table)
            views.append(outputs := self._plain(audio.index_select(2, columns) * signs, visual))
            outputs[..., 1:4] = outputs[..., 1:4] @ swap.matrix
        return np.mean(views, axis=0)

    def _check_columns(self, *given: int) -> None:
        if given != (taken := (self.shape.channels * self.shape.bands, self.shape.visual_size)):
            raise SeldError(
                f"the model takes {taken} audio and visual features a row, not {given}; "
                "dump them with the model's own settings"
            )


def _input_shape(spec: ModelSpec) -> InputShape:
    audio = spec.audio_features
    return InputShape(audio.channels, audio.mel_bands, spec.visual_grid)


def _new_model(spec: ModelSpec) -> SeldModel:
    shape, heads = _input_shape(spec), representation_for(spec.output).heads
    if spec.network == "steered":
        return SteeredModel(spec.model, shape, len(spec.classes), heads)
    network = NETWORKS[spec.network](spec.model, shape)
    return SeldModel(network, spec.model, shape, len(spec.classes), heads)
