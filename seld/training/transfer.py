"""Starting a network from another one's weights."""

from dataclasses import dataclass

import numpy as np

Weights = dict[str, np.ndarray]


@dataclass(frozen=True)
class Transfer:
    """Tensors of the same name and shape are loaded. Every tensor is in one of three lists."""

    source: Weights
    target: Weights

    @property
    def loaded(self) -> Weights:
        return {
            name: values
            for name, values in self.source.items()
            if name in self.target and values.shape == self.target[name].shape
        }

    def account(self) -> dict[str, Weights]:
        loaded = self.loaded
        return {
            "loaded": loaded,
            "new": {name: v for name, v in self.target.items() if name not in loaded},
            "left out": {name: v for name, v in self.source.items() if name not in loaded},
        }

    def summary(self) -> str:
        return ", ".join(
            f"{len(tensors)} {fate} ({sum(v.size for v in tensors.values()) / 1e6:.2f} M values)"
            for fate, tensors in self.account().items()
        )

    def listing(self) -> str:
        return "".join(
            f"{fate}\t{name}\t{list(values.shape)}\n"
            for fate, tensors in self.account().items()
            for name, values in tensors.items()
        )
