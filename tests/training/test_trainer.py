import signal
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import safetensors.numpy
import torch

from seld.api import Model
from seld.augment.settings import AugmentSettings
from seld.errors import SeldError
from seld.inference.model_file import ModelFile
from seld.inference.predictor import Predictor
from seld.models.model import NETWORKS
from seld.training.curves import read_curves
from seld.training.learner import Learner
from seld.training.schedule import tri_stage
from seld.training.settings import PhaseSettings, ScheduleSettings
from seld.training.trainer import Trainer
from tests.helpers import (
    TINY,
    burst_recording,
    degrees_apart,
    dumped,
    random_batch,
    tiny_spec,
    unit,
)

SHORT = PhaseSettings(
    "rc", ("train",), 3e-3, steps=6, batch_size=4, crop_seconds=1, validate_every=4
)


@pytest.fixture
def trainer(tmp_path):
    recordings = [burst_recording(tmp_path, "a", 25, 30)]
    train, valid = (dumped(tmp_path / "dump", recordings, swapped) for swapped in (True, False))

    def make(name, spec=None, **changes):
        settings = replace(SHORT, **changes)
        return Trainer(tmp_path / name, spec or tiny_spec(), settings, [train], valid, seed=1)

    return make


def test_the_tri_stage_schedule():
    rates = [tri_stage(step, 100, ScheduleSettings()) for step in (0, 5, 10, 70, 85, 100)]
    assert rates == pytest.approx([0.01, 0.505, 1, 1, 0.05**0.5, 0.05])


def test_epochs_count_passes_over_the_data(trainer):
    assert trainer("a", steps=None, epochs=10).steps == 10 * 8 * 3 // 4
    assert trainer("a", epochs=10).steps == 6


@pytest.mark.parametrize("representation", ["sed_sce", "multi_accdoa", "polar"])
@pytest.mark.parametrize("network", NETWORKS)
def test_every_network_learns_with_every_representation(network, representation):
    torch.manual_seed(0)
    predictor = Predictor(tiny_spec(network, representation, replace(TINY, dropout=0)))
    learner = Learner(predictor, replace(SHORT, batch_size=1))  # the hardest for normalisation
    batch = random_batch(1, predictor.shape.visual_size)
    losses = [learner.step([batch], 5e-3) for _ in range(15)]
    assert losses[-1] < 0.8 * losses[0]


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
@pytest.mark.parametrize("network", ["mvanet", "einv2"])
def test_mixed_precision_computes_nearly_the_same_loss(network, precision):
    losses = []
    for choice in "fp32", precision:
        torch.manual_seed(0)
        predictor = Predictor(tiny_spec(network))
        learner = Learner(predictor, replace(SHORT, precision=choice, clip_norm=1))
        losses.append(learner.step([random_batch(4, predictor.shape.visual_size)], 1e-3).item())
    assert losses[1] != losses[0] and losses[1] == pytest.approx(losses[0], rel=0.02)


def test_accumulation_gives_the_whole_batchs_gradient(trainer):
    moments = []
    for part_size in None, 3:
        spec = tiny_spec(model=replace(TINY, dropout=0))
        run = trainer(f"by {part_size}", spec, steps=1, batch_size=8, micro_batch_size=part_size)
        for module in run.predictor.model.modules():
            if isinstance(module, torch.nn.BatchNorm2d):
                module.eval()  # its statistics are each part's own
        run.run()
        state = ModelFile.read(run.folder / "checkpoint.safetensors").optimiser
        moments.append(
            np.concatenate([state[k].ravel() for k in sorted(state) if k.endswith("avg")])
        )
    assert np.linalg.norm(moments[0] - moments[1]) < 0.02 * np.linalg.norm(moments[0])


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
def test_a_stopped_run_resumes_to_the_same_weights(trainer, optimiser):
    noisy = AugmentSettings(noise=0.5, cutout=0.5, superpose=0.5)
    trainer = partial(trainer, optimiser=optimiser)
    straight, stopped = trainer("a", augment=noisy), trainer("b", augment=noisy)
    straight.run()
    step = stopped.learner.step

    def step_and_terminate(*arguments):
        if stopped.progress.step == 2:
            signal.raise_signal(signal.SIGTERM)
        return step(*arguments)

    stopped.learner.step = step_and_terminate
    with pytest.raises(SeldError, match="stopped after step 3"):
        stopped.run()
    resumed = trainer("b", augment=noisy)
    resumed.run()
    for name, values in straight.predictor.weights().items():
        assert np.array_equal(values, resumed.predictor.weights()[name]), name


def test_the_seed_changes_the_random_masks(trainer):
    draws = []
    for seed in 1, 2:
        run = trainer(f"seed {seed}", steps=1)
        run.seed = seed
        run.learner.step = lambda *_: draws.append(torch.rand(())) or draws[-1]
        run.run()
    assert draws[0] != draws[1]


def test_a_plateau_halves_the_rate_and_then_stops_training(trainer, monkeypatch):
    scores = iter([0, 0, 0, 0, 0.3, 0.2, 0.2, 0.1, 0.9])
    monkeypatch.setattr(
        "seld.training.trainer.validate", lambda *_: {"F": next(scores), "DOAE": 0, "RDE": 0}
    )
    schedule = ScheduleSettings(warmup=0, hold=1, halve_after=2)
    run = trainer("a", steps=50, validate_every=1, patience=3, schedule=schedule)
    outcome = run.run()
    assert (outcome.step, outcome.best_step) == (8, 5)
    assert run.learner.optimisers[0].param_groups[0]["lr"] == SHORT.learning_rate / 2
    assert ModelFile.read(run.folder / "model.safetensors").notes["step"] == "5"


@pytest.mark.parametrize(("keep", "step"), [("best", "4"), ("last", "6")])
def test_the_best_or_the_last_weights_are_kept(trainer, monkeypatch, keep, step):
    falling = ({"F": f, "DOAE": 9, "RDE": 0.2} for f in (0.6, 0.5))
    monkeypatch.setattr("seld.training.trainer.validate", lambda *_: next(falling))
    (run := trainer("a", keep=keep)).run()
    assert ModelFile.read(run.folder / "model.safetensors").notes["step"] == step


def test_the_last_weights_cannot_be_kept_with_patience():
    with pytest.raises(ValueError, match="keep must be best"):
        replace(SHORT, keep="last", patience=3)


def test_a_bad_loss_saves_its_batch_and_no_checkpoint(trainer):
    run = trainer("a", learning_rate=1e30)
    with pytest.raises(SeldError, match=r"the loss is (nan|inf) at step 2"):
        run.run()
    assert [path.name for path in run.folder.glob("*.safetensors")] == ["bad_batch.safetensors"]
    assert safetensors.numpy.load_file(run.folder / "bad_batch.safetensors")["audio"].shape[0] == 4


def test_a_trained_model_finds_the_source_and_leaves_curves(trainer, tmp_path):
    run = trainer("a", steps=600, batch_size=8, learning_rate=1e-2, validate_every=300)
    run.run()
    events = Model(run.folder).predict(tmp_path / "a.wav").frames
    assert events.frame.tolist() == list(range(5, 15))
    assert degrees_apart(events.direction, unit(25, 30)).max() < 20

    curves = read_curves(run.folder)
    assert {"train/loss", "train/learning_rate", "valid/F", "valid/DOAE"} <= curves.keys()
    assert list(curves["valid/F"]) == [300, 600]
    assert max(curves["valid/F"].values()) == pytest.approx(run.progress.best_f)
    written = next((run.folder / "tensorboard").iterdir())
    written.write_bytes(written.read_bytes()[:-7])  # as a killed run leaves it
    assert sum(map(len, read_curves(run.folder).values())) == sum(map(len, curves.values())) - 1
