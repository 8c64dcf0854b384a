import numpy as np
import pytest
import soundfile

from seld.io.ark import index_ark
from seld.io.datadir import DataDir
from seld.io.video import pictures_at
from seld.io.video_writing import write_video
from tests.helpers import features_of, plane_wave

WAVE = plane_wave(30, 10, 20)


@pytest.fixture
def data(tmp_path):
    """In second n, the picture's level is 10 n, and a label is n + 1 metres away."""
    soundfile.write(tmp_path / "a.wav", WAVE, 24000, "FLOAT")
    (tmp_path / "a.csv").write_text("".join(f"{10 * n},0,0,30,10,{n + 1}00\n" for n in range(20)))
    write_video(tmp_path / "a.mp4", (np.full((16, 32, 3), 10 * n, np.uint8) for n in range(20)), 1)
    (folder := tmp_path / "data").mkdir()
    for table, suffix in ("wav", "wav"), ("labels", "csv"), ("video", "mp4"):
        (folder / f"{table}.scp").write_text(f"whole {tmp_path}/a.{suffix}\n")
    (folder / "segments").write_text("early whole 1 3.0\nlate whole 17 -1\n")
    return folder


def test_features_are_those_of_the_cut_audio_and_follow_a_change(data, seld, tmp_path):
    for start in 1, 2:
        (data / "segments").write_text(f"early whole {start} 3\n")
        seld("features", data, tmp_path / "dump")
        (ark,) = tmp_path.glob("dump/arks/*")
        expected = features_of(WAVE[24000 * start : 72000]).reshape(-1, 448)
        np.testing.assert_allclose(index_ark(ark)["early"].read(), expected, atol=1e-4)


def test_labels_and_video_of_the_whole_recording_are_cut_with_it(data, seld, tmp_path):
    seld("augment", data, tmp_path / "views")
    assert DataDir.read(tmp_path / "views").recordings == DataDir.read(data).augmented().recordings
    seld("augment", data, tmp_path / "files", "--export")
    late = next(r for r in DataDir.read(tmp_path / "files").recordings if r.name == "late-swap3")
    assert np.array_equal(soundfile.read(late.audio)[0], WAVE[17 * 24000 :])
    assert late.events().frame.tolist() == [0, 10, 20] and late.events().distance[0] == 18
    levels = [picture.mean() for picture in pictures_at(late.video, [0.5, 2.5], 8, 16)]
    assert levels == pytest.approx([170, 190], abs=4)


def test_labels_of_a_segment_itself_count_from_its_start(data, tmp_path):
    (tmp_path / "b.csv").write_text("3,0,0,0,0,100\n")
    (data / "labels.scp").write_text(f"late {tmp_path}/b.csv\n")
    assert DataDir.read(data).recordings[1].events().frame.tolist() == [3]


def test_a_segment_past_the_end_is_refused(data, seld, tmp_path):
    (data / "segments").write_text("late whole 17 25\n")
    assert "no segment from 17 to 25 s" in seld("features", data, tmp_path / "dump", fails=True)


def test_stage_1_cuts_them_out_and_keeps_a_recording_to_one_split(toy_corpus, recipe, tmp_path):
    tables = {"wav": "foa_dev/*/*", "labels": "metadata_dev/*/*"}
    for table, pattern in tables.items():
        paths = sorted(toy_corpus.glob(pattern))
        (tmp_path / f"{table}.scp").write_text("".join(f"{p.stem} {p}\n" for p in paths))
    halves = (f"{p.stem}-{n} {p.stem} {3 * n} {3 * n + 3}\n" for p in paths for n in (0, 1))
    (tmp_path / "segments").write_text("".join(halves))
    (demo := recipe("demo")).run("--corpus", tmp_path, "--stop-stage", 1)
    splits = [DataDir.read(demo.folder / "data" / s).recordings for s in ("train", "valid", "test")]
    assert sum(len({r.name[:-2] for r in split}) for split in splits) == len(paths)
    assert [soundfile.info(r.audio).duration for split in splits for r in split] == [3] * 14
