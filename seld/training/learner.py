"""A model with its optimiser: one step of learning, and the state to resume from."""

import json
from collections import defaultdict
from pathlib import Path

import torch
from torch import Tensor

from seld.devices import autocast, compute_dtype
from seld.inference.model_file import ModelFile
from seld.inference.predictor import Predictor
from seld.loading.batches import Batch
from seld.training.settings import PhaseSettings


class Learner:
    def __init__(self, predictor: Predictor, settings: PhaseSettings) -> None:
        self.predictor, self.settings = predictor, settings
        self.parameters = dict(predictor.model.named_parameters())
        # Without weight decay, AdamW is Adam.
        self.optimiser = torch.optim.AdamW(
            self.parameters.values(), weight_decay=settings.weight_decay, fused=True
        )
        in_fp16 = compute_dtype(predictor.device, settings.precision) == torch.float16
        self.scaler = torch.amp.GradScaler(predictor.device.type, enabled=in_fp16)

    def step(self, batch: Batch, learning_rate: float) -> Tensor:
        """Returns the loss, still on the device: nothing here waits for a GPU."""
        model, device = self.predictor.model, self.predictor.device
        if not model.training:
            model.train()
        audio, visual, targets = (part.to(device, non_blocking=True) for part in batch)
        with autocast(device, self.settings.precision):
            outputs = model(audio, visual)
        loss = self.predictor.representation.loss(outputs, targets)
        self.scaler.scale(loss).backward()

        if self.settings.clip_norm:
            self.scaler.unscale_(self.optimiser)
            torch.nn.utils.clip_grad_norm_(self.parameters.values(), self.settings.clip_norm)
        self.optimiser.param_groups[0]["lr"] = learning_rate
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()
        return loss.detach()

    def checkpoint(self, notes: dict[str, str]) -> ModelFile:
        moments = {
            f"{name}/{key}": value.cpu().numpy()
            for name, parameter in self.parameters.items()
            for key, value in self.optimiser.state[parameter].items()
        }
        notes = notes | {"scaler": json.dumps(self.scaler.state_dict())}
        return ModelFile(self.predictor.spec, self.predictor.weights(), notes, moments)

    def restore(self, checkpoint: ModelFile, path: Path) -> None:
        self.predictor.set_weights(checkpoint.weights, path)
        places = {name: place for place, name in enumerate(self.parameters)}
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for entry, values in checkpoint.optimiser.items():
            name, _, key = entry.partition("/")
            state[places[name]][key] = torch.from_numpy(values)
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": dict(state)})
        if scaler := json.loads(checkpoint.notes["scaler"]):
            self.scaler.load_state_dict(scaler)
