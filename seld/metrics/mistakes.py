"""Where predictions go wrong: in which classes, directions, distances and recordings."""

from dataclasses import dataclass, field, replace

import numpy as np

from seld.events.table import Events
from seld.metrics.matching import match
from seld.metrics.scores import micro_scores
from seld.metrics.tally import MAX_ANGLE, Rules, tally
from seld.spatial import angle_between, to_angles

EDGES: dict[str, np.ndarray] = {
    "azimuth": np.arange(-180, 181, 30),
    "elevation": np.arange(-90, 91, 15),
    "distance": np.array([0, 1, 1.5, 2, 2.5, 3, 4, 5, 7, np.inf]),
}


@dataclass
class Mistakes:
    """Sums over recordings, which do not grow with their length."""

    rules: Rules
    # From the reference's class to the predicted one. The last of each stands for none.
    confusions: np.ndarray = field(init=False)
    # For each bin: references, pairs, and the pairs' angles and relative distance errors.
    binned: dict[str, np.ndarray] = field(init=False)
    f_by_recording: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.confusions = np.zeros((self.rules.classes + 1,) * 2, int)
        self.binned = {axis: np.zeros((4, len(edges) - 1)) for axis, edges in EDGES.items()}

    def add(self, name: str, reference: Events, prediction: Events) -> None:
        if reference or prediction:
            scores = micro_scores(tally(reference, prediction, self.rules), self.rules)
            self.f_by_recording[name] = scores["F"]
        ref_rows, pred_rows = match(reference, prediction, self.rules.classes)
        np.add.at(self.confusions, (reference.class_id[ref_rows],) * 2, 1)
        self._confuse(_without(reference, ref_rows), _without(prediction, pred_rows))

        true, found = reference[ref_rows], prediction[pred_rows]
        values = np.zeros((4, len(reference)))
        values[0], values[1, ref_rows] = 1, 1
        values[2, ref_rows] = angle_between(true.direction, found.direction)
        values[3, ref_rows] = abs(found.distance / true.distance - 1)
        places = *to_angles(reference.direction), np.nan_to_num(reference.distance)
        for (axis, edges), place in zip(EDGES.items(), places, strict=True):
            np.add.at(self.binned[axis].T, np.digitize(place.round(6), edges[1:-1]), values.T)

    def worst(self, count: int) -> list[str]:
        return sorted(self.f_by_recording, key=self.f_by_recording.__getitem__)[:count]

    def _confuse(self, missed: Events, extra: Events) -> None:
        """A confusion is a prediction of another class, at the same time and in the same place."""
        classless = [replace(events, class_id=0 * events.frame) for events in (missed, extra)]
        ref_rows, pred_rows = match(classless[0], classless[1], 1)
        near = angle_between(missed.direction[ref_rows], extra.direction[pred_rows]) <= MAX_ANGLE
        ref_rows, pred_rows = ref_rows[near], pred_rows[near]
        np.add.at(self.confusions, (missed.class_id[ref_rows], extra.class_id[pred_rows]), 1)
        np.add.at(self.confusions[:, -1], _without(missed, ref_rows).class_id, 1)
        np.add.at(self.confusions[-1], _without(extra, pred_rows).class_id, 1)


def _without(events: Events, rows: np.ndarray) -> Events:
    return events[np.delete(np.arange(len(events)), rows)]
