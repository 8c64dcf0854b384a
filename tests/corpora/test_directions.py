import shutil

import numpy as np
import pytest
import soundfile

from seld.corpora.layouts import find_plain
from seld.corpora.validation import validated
from seld.errors import Problems
from seld.io.datadir import DataDir
from seld.io.foa import Foa
from seld.io.listening import listen, require_sn3d
from seld.simulation.toy import write_sounds
from tests.helpers import degrees_apart, unit


@pytest.fixture
def corpus(toy_corpus, tmp_path):
    return shutil.copytree(toy_corpus, tmp_path / "corpus", ignore=shutil.ignore_patterns("sounds"))


def problems_of(folder):
    validated(find_plain(folder, "foa").recordings, 13, problems := Problems())
    return problems


def remix(paths, channels, gains=1):
    for path in paths:
        soundfile.write(path, soundfile.read(path)[0][:, channels] * gains, 24000, "FLOAT")


def scenes(seld, folder, count, settings):
    write_sounds(folder / "sounds", 4, seed=0)
    seld(
        "simulate",
        folder / "a",
        "--events",
        folder / "sounds",
        "--scenes",
        count,
        "--set",
        settings,
    )
    return folder / "a"


@pytest.mark.parametrize(
    ("channels", "gains", "cause"),
    [
        ([0, 1, 2, 3], [1, -1, 1, 1], "left and right are mirrored"),
        ([0, 1, 2, 3], [1, 1, -1, 1], "up and down are mirrored"),
        ([0, 1, 2, 3], [1, 1, 1, -1], "front and back are mirrored"),
        ([0, 3, 1, 2], [0.5**0.5, 1, 1, 1], "FuMa's order"),
        ([0, 3, 2, 1], [1, 1, 1, -1], "add 90 degrees"),
        ([0, 1, 3, 2], [1, -1, 1, 1], "are heard as z -y x"),
        ([0, 1, 2, 3], [1, *[3**0.5] * 3], "declare fuma, acn_n3d"),
    ],
)
def test_the_likely_cause_is_named(corpus, channels, gains, cause):
    assert not problems_of(corpus)
    remix(corpus.rglob("*.wav"), channels, gains)
    (problem,) = problems_of(corpus)
    assert cause in problem


def test_declared_fuma_passes_and_is_read_as_the_original(corpus, toy_corpus, seld, tmp_path):
    remix(corpus.rglob("*.wav"), [0, 3, 1, 2], [0.5**0.5, 1, 1, 1])
    assert "declare fuma" in seld("prepare", corpus, tmp_path / "data", fails=True)
    seld("prepare", corpus, tmp_path / "data", "--ambisonics", "fuma")
    first = DataDir.read(tmp_path / "data").recordings[0]
    original = soundfile.read(next(toy_corpus.rglob(f"{first.name}.wav")))[0]
    np.testing.assert_allclose(np.concatenate([*first.audio_blocks()]), original, atol=1e-6)


def test_far_sources_in_very_reverberant_rooms_pass(seld, tmp_path):
    harsh = "seconds=20 rt60=[1.2,2] distance=[3,8] background_level=[-50,-45]"
    assert not problems_of(scenes(seld, tmp_path, 8, harsh))


def test_one_wrong_room_among_right_ones_and_w_out_of_place(seld, tmp_path):
    folder = scenes(seld, tmp_path, 9, "seconds=20 max_overlap=1 density=0.9 event_seconds=[1,2]")
    for path in [*folder.glob("wav/*"), *folder.glob("labels/*")]:
        path.rename(path.with_name(f"room{int(path.stem[-1]) // 3}_{path.name}"))
    remix(folder.glob("wav/room1*"), [0, 1, 2, 3], [1, -1, 1, 1])
    (problem,) = problems_of(folder)
    assert problem.startswith("room1: ") and "left and right" in problem
    remix(folder.glob("wav/*"), [3, 1, 2, 0])
    assert problems_of(folder)


def test_real_recordings_are_taken_for_sn3d_and_heard_where_they_are_labelled(outside):
    paths = sorted(outside.glob("foa/*.wav"))
    for sound in (Foa(str(path)) for path in paths):
        require_sn3d(sound, sound.duration())
    labels = next(outside.glob("foa/*.csv"))
    starts = np.loadtxt(labels, delimiter=",")[:, 0] / 10
    heard = listen(Foa(str(labels.with_suffix(".wav"))), starts.tolist())[1]
    assert len(heard) > 5 and np.median(degrees_apart(heard, unit(-2, -1))) < 20
