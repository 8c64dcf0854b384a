import shutil

import numpy as np
import pytest
import soundfile
from scipy import signal

from seld.errors import SeldError
from seld.io.datadir import DataDir
from seld.simulation import sox
from seld.simulation.bank import SoundBank
from seld.simulation.convolution import Piece, add_convolved
from tests.helpers import RATE, needs_programs


def write_tones(folder, **hertz):
    for name, pitch in hertz.items():
        (path := folder / f"{name.replace('__', '/')}.wav").parent.mkdir(
            parents=True, exist_ok=True
        )
        soundfile.write(path, 0.3 * np.sin(2 * np.pi * pitch * np.arange(RATE) / RATE), RATE)
    return folder


@pytest.fixture
def scene_of(seld, tmp_path):
    """The labels, and the strength of each pitch in each frame, in steps of 10 Hz."""

    def run(sounds, *options, settings=""):
        out = tmp_path / f"out{len(list(tmp_path.iterdir()))}"
        dry = f"seconds=40 resampling=0 moving_share=0 rt60=[0.1,0.1] {settings}"
        seld("simulate", out, "--events", sounds, "--scenes", 1, "--set", dry, *options)
        (scene,) = DataDir.read(out).recordings
        frames = soundfile.read(scene.audio)[0][:, 0].reshape(-1, 2400)
        return scene.events(), abs(np.fft.rfft(frames * np.hanning(2400))) / 600

    return run


def test_convolution_in_blocks_equals_the_direct_sum():
    rng = np.random.default_rng(0)
    responses, mix = (
        rng.normal(size=(2, 4, 300)).astype(np.float32),
        np.zeros((4, 70000), np.float32),
    )
    pieces = [Piece(5, rng.normal(size=69995), 1), Piece(900, rng.normal(size=7), 0)]
    add_convolved(mix, pieces, responses)
    for start, samples, number in pieces:
        direct = signal.convolve(samples[None], responses[number], method="direct")
        mix[:, start : start + direct.shape[1]] -= direct[:, : 70000 - start]
    assert abs(mix).max() < 1e-3


def test_interferers_are_heard_but_not_labelled(scene_of, tmp_path):
    sounds = write_tones(tmp_path / "sounds", tone__a=500, Interferers__b=2000)
    events, spectra = scene_of(sounds, settings="max_overlap=1")
    target, interferer = spectra[:, 50] > 1e-3, spectra[:, 200] > 1e-3
    assert set(events.class_id) == {0} and target[events.frame].all()
    assert len(np.setdiff1d(np.flatnonzero(interferer), events.frame)) > 5
    assert not np.setdiff1d(np.flatnonzero(target), [events.frame, events.frame + 1]).size


def test_sources_of_one_class_overlap(scene_of, tmp_path):
    events, _ = scene_of(write_tones(tmp_path / "sounds", tone__a=500))
    assert np.bincount(events.frame).max() == 3


@pytest.mark.parametrize(
    "layout", [("tone__train__x__a", "tone__test__b"), ("train__tone__a", "Test__tone__b")]
)
def test_no_clip_is_in_both_training_and_test_scenes(scene_of, tmp_path, layout):
    sounds = write_tones(tmp_path / "sounds", **dict(zip(layout, (500, 2000), strict=True)))
    (train, in_train), (test, in_test) = scene_of(sounds), scene_of(sounds, "--split", "test")
    assert in_train[:, 50].max() > 1e-3 > in_train[:, 200].max()
    assert in_test[:, 200].max() > 1e-3 > in_test[:, 50].max()
    assert not np.array_equal(train.direction[0], test.direction[0])


def test_a_copy_in_both_splits_is_refused_and_so_is_a_test_split_that_is_not_there(tmp_path):
    with pytest.raises(SeldError, match="no clips in sub-folders named test"):
        SoundBank.scan(write_tones(tmp_path, tone__a=500), held_out=True)
    with pytest.raises(SeldError, match=r"a\.wav: is also .*copy\.wav"):
        SoundBank.scan(write_tones(tmp_path, tone__test__copy=500)).check()


@needs_programs("sox")
@pytest.mark.parametrize(("semitones", "tempo"), [(3, 1), (0, 1.25), (-2, 0.8)])
def test_sox_changes_pitch_and_tempo_apart(semitones, tempo):
    tone = 4 * np.sin(2 * np.pi * 1000 * np.arange(2 * RATE) / RATE)
    changed = sox.shifted(tone, semitones, tempo)
    pitch = abs(np.fft.rfft(changed)).argmax() * RATE / len(changed)
    assert pitch == pytest.approx(1000 * 2 ** (semitones / 12), rel=0.01)
    assert len(changed) == pytest.approx(len(tone) / tempo, rel=0.01)
    assert changed.std() == pytest.approx(tone.std(), rel=0.05)


@needs_programs("sox")
def test_scenes_vary_in_pitch_within_the_limit_and_repeat_exactly(scene_of, tmp_path):
    sounds, varied = write_tones(tmp_path / "sounds", tone__a=1000), "pitch_semitones=2 tempo=0.2"
    _, spectra = scene_of(sounds, settings=varied)
    pitches = 10 * spectra[spectra.max(axis=1) > 3e-3].argmax(axis=1)
    assert len(set(pitches)) > 5 and pitches.min() >= 870 and pitches.max() <= 1140
    assert np.array_equal(spectra, scene_of(sounds, settings=varied)[1])


def test_a_missing_sox_stops_before_any_scene(seld, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    options = "--events", write_tones(tmp_path / "sounds", a__a=500), "--set", "tempo=0.1"
    assert "SoX" in seld("simulate", tmp_path / "out", "--scenes", 1, *options, fails=True)
    assert not (tmp_path / "out").exists()
