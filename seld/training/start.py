"""What a model holds before its first step."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seld.errors import SeldError
from seld.features import cmvn
from seld.inference.model_file import ModelFile
from seld.inference.predictor import Predictor
from seld.loading.examples import FeatureSet
from seld.training.transfer import Transfer, Weights, fitted_weights

log = logging.getLogger(__name__)


def initialise(predictor: Predictor, sets: Sequence[FeatureSet], initial: Sequence[Path]) -> str:
    """Returns the list of what became of each tensor, if there are initial models."""
    _normalise(predictor, sets)
    if not initial:
        return ""
    target = predictor.weights()
    source: Weights = {}
    for path in initial:  # their normalisation comes along, since their weights expect it
        source |= fitted_weights(ModelFile.read(path), predictor.spec, target)
    transfer = Transfer(source, target)
    predictor.set_weights(target | transfer.loaded, initial[-1])
    log.info("tensors from %s: %s", " and ".join(map(str, initial)), transfer.summary())
    return transfer.listing()


def _normalise(predictor: Predictor, sets: Sequence[FeatureSet]) -> None:
    model = predictor.model
    audio = np.sum([features.audio_statistics() for features in sets], axis=0)
    model.audio_normaliser.fit(*cmvn.mean_and_deviation(audio))
    if model.visual_normaliser:
        visual = [s for features in sets if (s := features.visual_statistics()) is not None]
        if not visual:
            raise SeldError(f"{predictor.spec.network} needs video, but its data has none")
        model.visual_normaliser.fit(*cmvn.mean_and_deviation(np.sum(visual, axis=0)))
