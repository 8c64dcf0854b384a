from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import soundfile
import torch

from seld.errors import SeldError
from seld.events.forms import read_predictions
from seld.inference.model_file import ModelFile
from seld.inference.predictor import Predictor
from seld.representations.settings import DecodeSettings
from seld.spatial import SWAPS
from tests.helpers import assert_same_events, degrees_apart, features_of, plane_wave, tiny_spec


class Echo(torch.nn.Module):
    """Always active; x is the first audio value of each frame, and y the first visual one."""

    def forward(self, audio, visual):
        x, y = audio[:, ::5, :1], visual[..., :1]
        return torch.stack([torch.ones_like(x), x, y, torch.zeros_like(x)], dim=3)


@pytest.mark.parametrize("rows", [1, 7, 50, 51, 100, 149, 6003])
@pytest.mark.parametrize(("window", "overlap"), [(10, False), (10, True), (7, True), (1, True)])
def test_any_length_gives_each_frame_once_and_in_its_place(rows, window, overlap):
    decode = DecodeSettings(overlap=overlap)
    predictor = Predictor(replace(tiny_spec("mvanet"), window_frames=window, decode=decode))
    predictor.model = Echo()
    frames = np.arange(-(-rows // 5))
    audio = (1 + np.arange(rows, dtype=np.float32) // 5)[:, None].repeat(448, axis=1)
    visual = -np.stack([frames, frames], axis=1).astype(np.float32)
    events = predictor.predict(np.array_split(audio, 3), visual)
    assert np.array_equal(events.frame, frames)
    positions = events.direction * events.distance[:, None]
    np.testing.assert_allclose(
        positions[:, :2], np.stack([frames + 1, -frames], axis=1), 1e-6, 1e-6
    )


class Scramble(torch.nn.Linear):
    """Always active, at a place that is a random function of each frame's first row."""

    def forward(self, audio, visual):
        positions = super().forward(audio[:, ::5, None])
        return torch.cat([torch.ones_like(positions[..., :1]), 30 * positions], dim=3)


@pytest.mark.parametrize("swaps", [True, False])
def test_averaged_over_the_swaps_any_network_turns_with_its_input(swaps):
    torch.manual_seed(0)
    predictor = Predictor(replace(tiny_spec(), decode=DecodeSettings(swaps=swaps)), "fp32")
    predictor.model = Scramble(448, 3, device=predictor.device)

    def heard(swap):
        rows = features_of(swap.audio(plane_wave(40, 20))).reshape(-1, 448)
        return predictor.predict([rows], None)

    plain = heard(SWAPS[2])
    assert len(plain) == 10
    errors = [degrees_apart(heard(s).direction, plain.swapped(s).direction) for s in SWAPS]
    assert np.max(errors) < 0.1 if swaps else np.max(errors) > 30


def test_a_model_refuses_other_features_than_its_own():
    with pytest.raises(SeldError, match=r"takes \(448, 0\) .* not \(640, 0\)"):
        Predictor(tiny_spec()).predict([np.zeros((50, 640), np.float32)], None)


@pytest.fixture
def model(tmp_path):
    predictor = Predictor(tiny_spec(threshold=0))
    ModelFile(predictor.spec, predictor.weights()).write(tmp_path / "model.safetensors")
    soundfile.write(tmp_path / "my take.WAV", plane_wave(10, 0, 2.34), 24000, format="WAV")
    return predictor


@pytest.mark.parametrize("form", ["starss23", "submission", "cartesian"])
def test_a_model_file_is_all_that_infer_needs(model, seld, tmp_path, form):
    seld(
        "infer", tmp_path / "model.safetensors", tmp_path, "--out", tmp_path / "out", "--form", form
    )
    events = read_predictions(tmp_path / "out/my_take.csv")
    assert len(events) == 2 * 24
    assert_same_events(
        events, model.predict([features_of(plane_wave(10, 0, 2.34)).reshape(-1, 448)], None), 0.02
    )
    seld("infer", tmp_path, tmp_path, "--out", tmp_path / "out", "--threshold", 1)
    assert (tmp_path / "out/my_take.csv").read_text() == ""


def test_labels_beside_the_audio_are_not_overwritten(model, seld, tmp_path):
    (tmp_path / "my_take.csv").write_text("mine")
    assert "labels" in seld("infer", tmp_path, tmp_path, "--out", tmp_path, fails=True)
    assert (tmp_path / "my_take.csv").read_text() == "mine"


def test_other_files_are_not_taken_for_models(model, tmp_path):
    path = tmp_path / "other"
    torch.save({"a": 1}, path)
    with pytest.raises(SeldError, match="not a seld model"):
        Predictor.load(path)
    safetensors.numpy.save_file({"a": np.zeros(1)}, path, {"spec": "", "format": "2"})
    with pytest.raises(SeldError, match="has format 2"):
        Predictor.load(path)
    ModelFile(tiny_spec(classes=5), model.weights()).write(path)
    with pytest.raises(SeldError, match="do not fit"):
        Predictor.load(path)
