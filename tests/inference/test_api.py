import csv
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from seld.api import Event, Model, SeldError
from seld.inference.event_list import event_list
from seld.inference.model_file import ModelFile
from seld.inference.predictor import Predictor
from tests.helpers import assert_same_events, events_of, plane_wave, tiny_spec

NAMES = ('=HYPERLINK("x")', "door, slammed")


@pytest.fixture
def model(tmp_path):
    predictor = Predictor(replace(tiny_spec("steered", "polar", threshold=0), classes=NAMES))
    ModelFile(predictor.spec, predictor.weights()).write(tmp_path / "model.safetensors")
    soundfile.write(tmp_path / "a.wav", plane_wave(100, -20, 1.5), 24000, "FLOAT")
    return Model(tmp_path / "model.safetensors")


def test_even_untrained_the_steered_network_points_at_a_lone_source(model, tmp_path):
    found = model.predict(tmp_path / "a.wav")
    assert [event[:3] for event in found.events] == [(0, 1.5, name) for name in NAMES]
    for event in found.events:
        assert (event.azimuth, event.elevation) == pytest.approx((100, -20), abs=5)
    assert_same_events(model.predict_samples(plane_wave(100, -20, 1.5)).frames, found.frames)


def test_the_event_list_keeps_names_as_text(model, seld, tmp_path):
    seld("infer", tmp_path, tmp_path / "a.wav", "--out", tmp_path / "out", "--form", "events")
    with (tmp_path / "out/a.csv").open() as file:
        rows = [(r["onset_s"], r["offset_s"], r["class"]) for r in csv.DictReader(file)]
    assert rows == [("0.0", "1.5", f"'{NAMES[0]}"), ("0.0", "1.5", NAMES[1])]


def test_events_follow_a_source_and_end_at_a_pause_or_a_jump():
    crossing_behind = [(n, 0, 0, 170 + 10 * n, 0, 1 + n) for n in range(3)]
    others = [(1, 0, 0, 0, 0, 2), (2, 0, 0, 0, 0, 2), (3, 0, 0, 90, 0, 2), (5, 0, 0, 90, 0, 2)]
    found = event_list(events_of(*others, *crossing_behind), ["a"])
    assert [Event(*e[:3], round(e.azimuth) % 360, 0, e.distance) for e in found] == [
        (0.0, 0.3, "a", 180, 0, 2),
        (0.1, 0.3, "a", 0, 0, 2),
        (0.3, 0.4, "a", 90, 0, 2),
        (0.5, 0.6, "a", 90, 0, 2),
    ]
    assert event_list(events_of(), ["a"]) == []


def test_undeclared_fuma_is_refused_and_declared_it_gives_the_same(model, tmp_path):
    fuma = plane_wave(100, -20, 1.5)[:, [0, 3, 1, 2]] * [0.5**0.5, 1, 1, 1]
    soundfile.write(tmp_path / "b.wav", fuma, 24000, "FLOAT")
    with pytest.raises(SeldError, match=r"b\.wav: .* 2\.0 times the power of W"):
        model.predict(tmp_path / "b.wav")
    declared = model.predict(tmp_path / "b.wav", ambisonics="fuma")
    assert_same_events(declared.frames, model.predict(tmp_path / "a.wav").frames, 0.02)


@pytest.mark.parametrize(("samples", "frames"), [(100, 0), (480, 1), (24000, 10)])
def test_very_short_and_silent_recordings(model, tmp_path, samples, frames):
    soundfile.write(tmp_path / "b.wav", np.zeros((samples, 4)), 24000)
    assert len(model.predict(tmp_path / "b.wav").frames) == 2 * frames


@pytest.mark.parametrize(
    "samples", [np.zeros((4, 2400)), np.zeros((2400, 4), int), np.full((2400, 4), np.nan)]
)
def test_samples_of_another_shape_or_kind_are_refused(model, samples):
    with pytest.raises(SeldError, match="samples"):
        model.predict_samples(samples)
