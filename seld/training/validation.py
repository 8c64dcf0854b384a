"""The real metric on held-out recordings, through the code that inference uses."""

import numpy as np

from seld.inference.predictor import Predictor
from seld.loading.examples import FeatureSet
from seld.metrics.scores import Scores, macro_scores
from seld.metrics.tally import Row, Rules, tally
from seld.training.team import Team


def validate(predictor: Predictor, valid: FeatureSet, team: Team) -> Scores:
    """Each recording is counted once, by one process."""
    team.agree_on_statistics(predictor.model)
    rules = Rules(len(predictor.spec.classes), predictor.spec.distance)
    counts = np.zeros((len(Row), rules.classes))
    for example in map(valid.__getitem__, team.own(len(valid))):
        predicted = predictor.predict(example.audio.blocks(), example.visual_rows())
        counts += tally(example.original_events(), predicted, rules)
    return macro_scores(team.total(counts), rules)
