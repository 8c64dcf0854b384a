import shutil

import pytest

from seld.io.datadir import DataDir
from tests.public_records import write_spatialscaper_output


@pytest.fixture
def output(tmp_path, toy_corpus):
    write_spatialscaper_output(tmp_path / "output", toy_corpus)
    return tmp_path / "output"


def test_spatialscapers_output_becomes_a_data_directory_in_metres(seld, output, tmp_path):
    for _ in range(2):
        seld("prepare", output, tmp_path / "data")
    first, _ = DataDir.read(tmp_path / "data").recordings
    assert first.audio.endswith("foa/fold5_room1_mix000.wav") and first.seconds == 6
    assert first.events().distance.tolist() == [2.676]


def test_its_mic_format_is_never_taken_for_foa(seld, output, tmp_path):
    shutil.rmtree(output / "foa")
    for folder in output, output / "mic":
        assert "no FOA audio" in seld("prepare", folder, tmp_path / "data", fails=True)


def test_unlabelled_audio_and_another_data_directory_are_refused(
    seld, output, toy_corpus, tmp_path
):
    seld("prepare", output, tmp_path / "data")
    assert "another data directory" in seld("prepare", toy_corpus, tmp_path / "data", fails=True)
    next(output.glob("labels/*")).unlink()
    assert "no label file" in seld("prepare", output, tmp_path / "more", fails=True)
