"""Model files: safetensors, with the model's description as YAML in the header. No pickle."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import safetensors.numpy

from seld import __version__, config
from seld.errors import SeldError
from seld.inference.spec import ModelSpec
from seld.io.files import atomic_path, require_format

MODEL_FORMAT = 1
MODEL_NAME = "model.safetensors"


@dataclass(frozen=True)
class ModelFile:
    spec: ModelSpec
    weights: dict[str, np.ndarray]
    notes: dict[str, str] = field(default_factory=dict)
    optimiser: dict[str, np.ndarray] = field(default_factory=dict)  # only in checkpoints

    def write(self, path: Path) -> None:
        header = {"format": str(MODEL_FORMAT), "seld": __version__, "spec": config.dump(self.spec)}
        groups = {"model": self.weights, "optimiser": self.optimiser}
        tensors = {
            f"{group}/{name}": np.asarray(values, order="C")
            for group, members in groups.items()
            for name, values in members.items()
        }
        with atomic_path(path) as partial, partial.open("wb") as file:
            file.write(safetensors.numpy.save(tensors, self.notes | header))
            file.flush()
            os.fsync(file.fileno())  # the last checkpoint must outlive a node that crashes

    @classmethod
    def read(cls, path: Path) -> ModelFile:
        if not path.is_file():
            raise SeldError(f"{path}: no such model file")
        try:
            with safetensors.safe_open(path, "numpy") as file:
                notes = file.metadata() or {}
                if "spec" not in notes:
                    raise SeldError(f"{path}: holds tensors, but is not a seld model")
                require_format(path, notes.get("format"), MODEL_FORMAT)
                groups: dict[str, dict[str, np.ndarray]] = {"model": {}, "optimiser": {}}
                for key in file.keys():  # noqa: SIM118 (the file is no mapping)
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key)
        except (safetensors.SafetensorError, TypeError, AttributeError) as error:
            raise SeldError(f"{path}: not a seld model, or a damaged one ({error})") from None
        spec = config.parse(ModelSpec, notes.pop("spec"), f"{path} (header)")
        return cls(spec, groups["model"], notes, groups["optimiser"])
