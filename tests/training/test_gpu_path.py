"""What the GPU path needs, as far as a CPU can show it."""

from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from seld.augment.settings import AugmentSettings
from seld.inference.predictor import Predictor
from seld.training.learner import Learner
from seld.training.settings import PhaseSettings
from tests.helpers import TINY, random_batch, tiny_spec

EVERYTHING = AugmentSettings(0.5, 0.5, 0.5, 0.5, 0.5, 0.5, colouring_db=3)
SETTINGS = PhaseSettings("rc", ("train",), 1e-3, 1, batch_size=2, augment=EVERYTHING, clip_norm=1)
CASES = [("mvanet", "sed_sce"), ("einv2", "multi_accdoa"), ("steered", "polar")]


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.waits = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & {*operation.tags}:
            is_lookup = operation is torch.ops.aten.index.Tensor and args[1][0].dtype == torch.long
            self.waits += [] if is_lookup else [operation]
        return operation(*args, **kwargs or {})


def learner_of(network, representation, **changes):
    torch.manual_seed(0)
    predictor = Predictor(tiny_spec(network, representation, replace(TINY, dropout=0)))
    for parameter in predictor.model.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)  # so that every branch counts
    batch = random_batch(2, predictor.shape.visual_size)
    return Learner(predictor, replace(SETTINGS, **changes)), batch


@pytest.mark.parametrize(("network", "representation"), CASES)
@pytest.mark.parametrize("optimiser", ["adam", "muon"])
def test_a_step_never_waits_for_a_value(network, representation, optimiser):
    learner, batch = learner_of(network, representation, optimiser=optimiser)
    learner.step([batch], 1e-3)  # it fills the caches of tables
    with Recorder() as recorder:
        loss = learner.step([batch], 1e-3)
        assert not recorder.waits
        loss.item()
    assert recorder.waits


@pytest.mark.parametrize(("network", "representation"), CASES)
def test_the_network_compiles_as_one_graph_with_the_same_loss(network, representation, monkeypatch):
    graphs, compile_ = [], torch.compile

    def traced(model, **options):
        return compile_(model, backend=lambda graph, _: graphs.append(graph) or graph, **options)

    monkeypatch.setattr(torch, "compile", traced)
    losses = []
    for choice in "false", "true":
        learner, batch = learner_of(network, representation, compile=choice, precision="fp32")
        losses.append([learner.step([batch], 1e-3).item() for _ in range(3)])
    assert len(graphs) == 1 and losses[1] == pytest.approx(losses[0], rel=1e-3)
