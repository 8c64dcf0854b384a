"""Starting a network from another one's weights."""

import logging
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from seld.errors import SeldError, some_of
from seld.features.weights import local_file
from seld.inference.model_file import ModelFile
from seld.inference.spec import ModelSpec

log = logging.getLogger(__name__)
Weights = dict[str, np.ndarray]

_CLASS_OUTPUTS = re.compile(r"heads\.\d+\.2\.(weight|bias)")
_RC_KIN = {"rc", "mvanet", "early_fusion"}
_BASELINES = {"baseline", "baseline_av"}


def require_fit(theirs: ModelSpec, ours: ModelSpec, path: Path) -> None:
    """Else tensors would be left out unnoticed, or would be fed what they have never seen."""
    networks = {theirs.network, ours.network}
    if len(networks) > 1 and not (networks <= _RC_KIN or networks <= _BASELINES):
        raise SeldError(f"{path}: its {theirs.network} cannot start a {ours.network}")
    sections: dict[str, tuple[object, object]] = {
        "audio_features": (theirs.audio_features, ours.audio_features),
        "model": (replace(theirs.model, dropout=ours.model.dropout), ours.model),
    }
    if (seen := theirs.visual_features) and (shown := ours.visual_features):
        is_moved = local_file(seen.weights) or local_file(shown.weights)  # which cannot be told
        weights = shown.weights if is_moved else seen.weights
        sections["visual_features"] = (
            replace(seen, weights=weights, frame_step=shown.frame_step),
            shown,
        )
    needed = [
        f"{section}.{key}={list(value) if isinstance(value, tuple) else value}"
        for section, (stored, wanted) in sections.items()
        for key, value in vars(stored).items()
        if value != getattr(wanted, key)
    ]
    if needed:
        raise SeldError(f"{path}: was trained with other settings; set {' '.join(needed)}")


def fitted_weights(source: ModelFile, ours: ModelSpec, target: Weights) -> Weights:
    """A class keeps its outputs if it keeps its name. All others keep the target's new ones."""
    theirs, weights = source.spec, dict(source.weights)
    if theirs.output.representation != ours.output.representation:
        return {name: values for name, values in weights.items() if not name.startswith("heads.")}
    old_rows = {name.casefold(): row for row, name in enumerate(theirs.classes)}
    old_rows |= {name: row for row, name in enumerate(theirs.classes)}
    rows = [old_rows.get(name, old_rows.get(name.casefold())) for name in ours.classes]
    for name in filter(_CLASS_OUTPUTS.fullmatch, source.weights):
        old, new = np.split(weights[name], len(theirs.classes)), np.split(target[name], len(rows))
        kept = [fresh if row is None else old[row] for row, fresh in zip(rows, new, strict=True)]
        weights[name] = np.concatenate(kept)
    if added := [name for name, row in zip(ours.classes, rows, strict=True) if row is None]:
        log.info("new outputs for %s", some_of(added))
    return weights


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
