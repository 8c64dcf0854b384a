from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from seld.losses import adpit_loss, polar_loss, sed_sce_loss


def test_sed_sce_is_equations_5_to_7():
    outputs = torch.tensor([[0.0, 1, 2, 2], [np.log(3), 9, 9, 9]])  # activities 0.5 and 0.75
    targets = torch.tensor([[1.0, 0, 0, 0], [0, 0, 0, 0]])
    expected = (-np.log(0.5) - np.log(0.25)) / 2 + 2 * 9 / 2
    assert sed_sce_loss(outputs, targets, 2) == pytest.approx(expected)


def test_the_distance_weight_scales_only_the_distances_error():
    outputs, sources = torch.tensor([[1.0, 1, 1, 2]] * 3), torch.zeros(3, 4)
    assert adpit_loss(outputs, sources, distance_weight=0.1) == pytest.approx((3 + 0.4) / 4)


@given(st.lists(st.integers(0, 3), min_size=1, max_size=6), st.integers(0, 999))
def test_adpit_equals_a_brute_force_search(counts, seed):
    rng = np.random.default_rng(seed)
    outputs, sources = rng.normal(size=(len(counts), 3, 4)), np.zeros((len(counts), 3, 4))
    best = []
    for cell, count in enumerate(counts):
        sources[cell, :count] = rng.uniform([-1, -1, -1, 0.2], [1, 1, 1, 3], (count, 4))
        fillings = [f for f in product(range(count), repeat=3) if len(set(f)) == count]
        assert len(fillings) == [0, 1, 6, 6][count]
        targets = [sources[cell, list(filling)] for filling in fillings] or [0]
        best.append(min(np.mean((outputs[cell] - target) ** 2) for target in targets))
    loss = adpit_loss(torch.tensor(outputs).float(), torch.tensor(sources).float())
    assert loss == pytest.approx(np.mean(best), rel=1e-5)


def test_the_polar_loss_counts_errors_as_the_metric_does():
    targets = torch.tensor([[1.0, 1, 0, 0, 4], [0, 0, 0, 0, 1]])
    outputs = torch.tensor([[30, 0.5, 0.75**0.5, 0, np.log(5)], [-30, 9, 9, 9, 200]]).float()
    chord_of_60_degrees, relative_error = 1, 0.25
    expected = (2 * chord_of_60_degrees + 3 * relative_error) / 2
    assert polar_loss(outputs, targets, 2, 3).item() == pytest.approx(expected, rel=1e-3)
