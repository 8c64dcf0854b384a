import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from seld.errors import SeldError
from seld.io.datadir import DataDir
from seld.simulation.bank import SoundBank
from seld.simulation.harvest import harvest_sounds
from tests.helpers import RATE, burst_recording
from tests.room_files import write_tau


@pytest.fixture
def simulate(seld, toy_corpus, tmp_path):
    def run(name, *options, fails=False):
        sounds = toy_corpus / "sounds/train"
        said = seld("simulate", tmp_path / name, "--events", sounds, *options, fails=fails)
        return said if fails else DataDir.read(tmp_path / name)

    return run


def test_scenes_last_a_minute_by_default(simulate):
    (scene,) = simulate("a", "--scenes", 1).recordings
    info = soundfile.info(scene.audio)
    assert (info.duration, info.channels, info.samplerate) == (60, 4, RATE)
    assert 1 <= np.bincount(scene.events(3).frame).max() <= 3


@pytest.mark.parametrize("measured", [False, True])
def test_a_scene_depends_on_its_seed_and_number_alone(simulate, tmp_path, measured):
    write_tau(tmp_path / "tau")
    rooms = ["--rirs", tmp_path / "tau"] * measured

    def contents(name, *options):
        scenes = simulate(
            name, "--video", "--set", "seconds=2 video_height=32", *rooms, *options
        ).recordings
        return [[Path(p).read_bytes() for p in (s.audio, s.labels, s.video)] for s in scenes]

    few = contents("few", "--scenes", 2, "--nj", 1)
    assert contents("more", "--scenes", 3, "--nj", 2)[:2] == few
    assert few[0] != few[1] and few[0] != contents("other", "--scenes", 1, "--seed", 1)[0]


def test_a_folder_of_other_scenes_is_not_mixed_in(simulate):
    simulate("a", "--scenes", 1, "--set", "seconds=1")
    assert "other sounds, rooms or settings" in simulate("a", "--scenes", 1, fails=True)


def test_every_bad_clip_is_named_before_any_scene_is_made(seld, toy_corpus, tmp_path):
    sounds = Path(shutil.copytree(toy_corpus / "sounds/train", tmp_path / "sounds"))
    soundfile.write(sounds / "00/quiet.wav", np.zeros(RATE), RATE)
    (sounds / "01/text.wav").write_text("not audio")
    said = seld("simulate", tmp_path / "out", "--events", sounds, "--scenes", 1, fails=True)
    assert "quiet.wav: is silent" in said and "text.wav: not readable" in said
    assert not (tmp_path / "out").exists()


def bank_of(folder, names, classes=()):
    for name in names:
        (folder / name).mkdir()
        (folder / name / "a.WAV").touch()
    return SoundBank.scan(folder, classes)


def test_folders_are_matched_to_classes_by_number_or_name(tmp_path):
    bank = bank_of(tmp_path, ["Water_Tap", "2-anything"], ("bell", "water tap", "door"))
    assert [[p.parent.name for p in clips] for clips in bank.clips] == [
        [],
        ["Water_Tap"],
        ["2-anything"],
    ]
    assert bank.absent_classes == ["bell"]


@pytest.mark.parametrize(
    ("name", "message"), [("01_bell", "is class 0, not 1"), ("cat", "is none of the classes")]
)
def test_folders_that_contradict_the_class_list(tmp_path, name, message):
    with pytest.raises(SeldError, match=message):
        bank_of(tmp_path, [name], ("bell", "door"))


def test_harvested_clips_are_the_solo_stretches(tmp_path):
    recording = burst_recording(tmp_path, "a", 70, -20)
    with recording.labels.open("a") as labels:
        labels.write("13,0,1,0,0,100\n14,0,1,0,0,100\n")
    assert harvest_sounds(DataDir([recording]), tmp_path / "bank") == 1
    clip = soundfile.read(tmp_path / "bank/01/a_1.wav")[0]
    np.testing.assert_allclose(clip, soundfile.read(recording.audio)[0][12000:31200, 0], atol=1e-6)
