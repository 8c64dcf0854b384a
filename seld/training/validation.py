"""The real metric on held-out recordings, through the code that inference uses."""

import numpy as np

from seld.inference.predictor import Predictor
from seld.loading.examples import FeatureSet
from seld.metrics.scores import Scores, macro_scores
from seld.metrics.tally import Rules, tally


def validate(predictor: Predictor, valid: FeatureSet) -> Scores:
    rules = Rules(len(predictor.spec.classes))
    counts = [
        tally(
            example.original_events(),
            predictor.predict(example.audio.blocks(), example.visual_rows()),
            rules,
        )
        for example in valid.examples
    ]
    return macro_scores(np.sum(counts, axis=0), rules)
