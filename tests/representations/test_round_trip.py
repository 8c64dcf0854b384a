from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import torch

from seld.events.forms import read_labels
from seld.representations.choice import representation_for
from seld.representations.settings import OutputSettings
from seld.representations.sources import source_positions
from tests.helpers import assert_same_events, degrees_apart, events_of, unit

LIMITS = {"sed_sce": 1, "multi_accdoa": 3}


def round_trip(name, events):
    """Through the targets, and the outputs that a perfect network would give for them."""
    representation = representation_for(OutputSettings(name))
    positions = source_positions(events, events.last_frame + 1, 13)
    targets = representation.targets(torch.from_numpy(positions))
    outputs = targets.clone()
    if name == "sed_sce":
        outputs[..., 0] = 40 * targets[..., 0] - 20
    else:
        outputs = torch.where(targets[..., 3:] > 0, targets, targets[..., :1, :]).flatten(2)
    assert representation.loss(outputs, targets) < 1e-6
    return representation.decode(outputs.numpy(), 0.5)


def by_cell(events):
    cells = defaultdict(list)
    positions = events.direction * events.distance[:, None]
    for frame, class_id, position in zip(events.frame, events.class_id, positions, strict=True):
        cells[frame, class_id].append(position)
    return cells


@pytest.mark.parametrize("name", LIMITS)
def test_real_labels_survive_up_to_the_stated_limits(outside, name):
    whole = total = 0
    for path in [*(outside / "labels").rglob("*.csv"), *(outside / "foa").glob("*.csv")]:
        events = read_labels(path)
        if events.lacks_distance:
            events = replace(events, distance=1 + events.source / 10)
        before, after = by_cell(events), by_cell(round_trip(name, events))
        assert before.keys() == after.keys()
        kept, found = [], []
        for cell, sources in before.items():
            apart = all(degrees_apart(*pair) > 15.001 for pair in combinations(sources, 2))
            assert len(after[cell]) <= min(len(sources), LIMITS[name])
            if len(sources) <= LIMITS[name] and apart:
                assert len(after[cell]) == len(sources)
                kept += sorted(sources, key=lambda position: position @ [1, 3.1, 7.7])
                found += sorted(after[cell], key=lambda position: position @ [1, 3.1, 7.7])
        np.testing.assert_allclose(found, kept, atol=1e-5)
        whole, total = whole + len(kept), total + len(events)
    assert whole / total > {"sed_sce": 0.8, "multi_accdoa": 0.98}[name]


@pytest.mark.parametrize("name", LIMITS)
def test_the_nearest_sources_are_kept_whatever_the_order(name):
    rows = [(2, 5, 0, 0, 0, 4), (2, 5, 0, 90, 0, 1), (2, 5, 0, 180, 0, 3), (2, 5, 0, -90, 0, 2)]
    assert_same_events(*(round_trip(name, events_of(*order)) for order in (rows, rows[::-1])))
    assert round_trip(name, events_of(*rows)).distance == pytest.approx([1, 2, 3][: LIMITS[name]])


@pytest.mark.parametrize(
    ("azimuths", "lengths", "expected"),
    [
        ([0, 10, 90], [1, 1, 1], [(0, 5, 1.5), (2, 90, 3)]),
        ([-12, 12, 0], [1, 1, 1], [(0, 0, 2)]),
        ([0, 10, 16], [0.6, 0.4, 0.6], [(0, 0, 1), (2, 16, 3)]),
    ],
)
def test_tracks_within_15_degrees_merge(azimuths, lengths, expected):
    vectors = unit(np.array(azimuths), np.zeros(3)) * np.array(lengths)[:, None]
    outputs = np.column_stack([vectors, [1, 2, 3]]).reshape(1, 1, 12)
    events = representation_for(OutputSettings("multi_accdoa")).decode(outputs, 0.5)
    assert_same_events(events, events_of(*((0, 0, t, az, 0, d) for t, az, d in expected)))


def test_distance_is_never_negative():
    outputs = np.array([[[1, 0, 0, -2] * 3]])
    assert representation_for(OutputSettings("multi_accdoa")).decode(outputs, 0.5).distance > 0
