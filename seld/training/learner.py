"""A model with its optimiser: one step of learning, and the state to resume from."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim import AdamW, Optimizer

from seld.augment.transforms import augment, augment_mic, superpose, swap_batch
from seld.devices import autocast, can_compile, compute_dtype
from seld.errors import SeldError
from seld.inference.model_file import ModelFile
from seld.inference.predictor import Predictor
from seld.loading.batches import Batch
from seld.training.muon import Muon, hidden_matrices
from seld.training.settings import PhaseSettings
from seld.training.team import ALONE, Team


class Learner:
    def __init__(self, predictor: Predictor, settings: PhaseSettings, team: Team = ALONE) -> None:
        self.predictor, self.settings, self.team = predictor, settings, team
        self.model: nn.Module = predictor.model
        if team.size > 1:
            self.model = DistributedDataParallel(self.model, gradient_as_bucket_view=True)
        wanted = {"auto": can_compile(predictor.device), "true": True, "false": False}
        self.is_compiled = wanted[settings.compile]
        self.forward = torch.compile(self.model, dynamic=False) if self.is_compiled else self.model
        torch.backends.cudnn.benchmark = True  # every step has the same shapes
        self.parameters = dict(predictor.model.named_parameters())
        dtype = compute_dtype(predictor.device, settings.precision)
        self.optimisers = self._optimisers(dtype)
        self.scaler = torch.amp.GradScaler(predictor.device.type, enabled=dtype == torch.float16)

    def _optimisers(self, dtype: torch.dtype) -> list[Optimizer]:
        """Without weight decay, AdamW is Adam. Beside Muon, it has only what should not decay."""
        decay, everything = self.settings.weight_decay, self.parameters.values()
        if self.settings.optimiser == "adam":
            return [AdamW(everything, weight_decay=decay, fused=True)]
        matrices = hidden_matrices(self.predictor.model.network)
        rest = [p for p in everything if not any(p is matrix for matrix in matrices)]
        muon = Muon(matrices, decay, dtype if dtype == torch.bfloat16 else torch.float32)
        return [AdamW(rest, weight_decay=0, fused=True), muon]

    def moments(self, parameter: Tensor) -> dict[str, Tensor]:
        return next((o.state[parameter] for o in self.optimisers if parameter in o.state), {})

    def step(self, parts: Iterable[Batch], learning_rate: float) -> Tensor:
        """Learn from this process's parts of a batch. The loss stays on the device, unawaited."""
        if not self.predictor.model.training:
            self.predictor.model.train()
        total = torch.zeros((), device=self.predictor.device)
        left = len(self.team.own(self.settings.batch_size))
        for part in parts:
            left -= len(part.audio)
            try:
                with self._gathering_gradients(not left):
                    loss = self._loss(part) * (len(part.audio) / self.settings.batch_size)
                    # The processes' gradients are averaged, but their shares must add up.
                    self.scaler.scale(loss * self.team.size).backward()
            except torch.OutOfMemoryError:
                raise SeldError(
                    f"{len(part.audio)} crops of {self.settings.crop_seconds:g} s do not fit in "
                    "the GPU's memory; set this phase's micro_batch_size to fewer"
                ) from None
            total += loss.detach()

        if self.settings.clip_norm:
            for optimiser in self.optimisers:
                self.scaler.unscale_(optimiser)
            torch.nn.utils.clip_grad_norm_(
                self.parameters.values(), self.settings.clip_norm, foreach=True
            )
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate
            self.scaler.step(optimiser)
            optimiser.zero_grad()
        self.scaler.update()
        return total

    def _gathering_gradients(self, now: bool) -> AbstractContextManager[None]:
        if now or not isinstance(self.model, DistributedDataParallel):
            return nullcontext()
        return self.model.no_sync()

    def _loss(self, batch: Batch) -> Tensor:
        model, device = self.predictor.model, self.predictor.device
        audio, visual, positions, swaps = (part.to(device, non_blocking=True) for part in batch)
        features = self.predictor.spec.audio_features
        audio, positions = swap_batch(audio, positions, swaps, features)
        blank = model.audio_normaliser.mean.view(model.channels, -1)
        transform = augment_mic if features.format == "mic" else augment
        audio = transform(audio, blank, self.settings.augment)
        if share := self.settings.augment.superpose:
            audio, positions = superpose(audio, positions, share)
        with autocast(device, self.settings.precision):
            outputs = self.forward(audio.flatten(2), visual)
        representation = self.predictor.representation
        return representation.loss(outputs, representation.targets(positions))

    def checkpoint(self, notes: dict[str, str]) -> ModelFile:
        moments = {
            f"{name}/{key}": value.cpu().numpy()
            for name, parameter in self.parameters.items()
            for key, value in self.moments(parameter).items()
        }
        notes = notes | {"scaler": json.dumps(self.scaler.state_dict())}
        return ModelFile(self.predictor.spec, self.predictor.weights(), notes, moments)

    def restore(self, checkpoint: ModelFile, path: Path) -> None:
        self.predictor.set_weights(checkpoint.weights, path)
        moments: dict[Tensor, dict[str, Tensor]] = defaultdict(dict)
        for entry, values in checkpoint.optimiser.items():
            name, _, key = entry.partition("/")
            moments[self.parameters[name]][key] = torch.from_numpy(values)
        for optimiser in self.optimisers:
            own = enumerate(optimiser.param_groups[0]["params"])
            state = {place: moments[parameter] for place, parameter in own if parameter in moments}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        if scaler := json.loads(checkpoint.notes["scaler"]):
            self.scaler.load_state_dict(scaler)
