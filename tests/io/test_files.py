import kaldi_native_io
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seld.errors import SeldError
from seld.io.ark import index_ark, write_matrix
from seld.io.blocks import in_blocks_of
from seld.io.datadir import DataDir
from seld.io.files import atomic_path, read_record, require_space, write_record
from seld.io.recording import Recording


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyError), atomic_path(tmp_path / "a") as partial:
        partial.write_text("half")
        raise KeyError
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_a_later_format_is_refused(tmp_path):
    write_record(tmp_path / "r.json", 2, a=1)
    assert read_record(tmp_path / "r.json", 2) == {"a": 1}
    with pytest.raises(SeldError, match="has format 2"):
        read_record(tmp_path / "r.json", 1)


def test_too_little_space_is_said_beforehand(tmp_path):
    with pytest.raises(SeldError, match="GB for scenes"):
        require_space(tmp_path / "not/yet", {"scenes": 1e18})


@given(st.lists(st.integers(0, 9), max_size=8), st.integers(1, 7))
def test_cutting_blocks_again_keeps_every_row(sizes, size):
    rows = np.arange(sum(sizes))
    blocks = [list(b) for b in in_blocks_of(size, np.split(rows, np.cumsum(sizes, dtype=int)))]
    assert blocks == [list(rows[start : start + size]) for start in range(0, len(rows), size)]


def test_arks_pass_between_us_and_kaldi(tmp_path):
    values = np.random.default_rng(0).normal(size=(9, 4)).astype(np.float32)
    with (tmp_path / "ours.ark").open("wb") as file:
        write_matrix(file, [values[:2], values[2:]], "a")
        write_matrix(file, [values[:1]], "b")
    reader = kaldi_native_io.SequentialFloatMatrixReader(f"ark:{tmp_path}/ours.ark")
    assert {key: m.tolist() for key, m in reader} == {
        "a": values.tolist(),
        "b": values[:1].tolist(),
    }

    with kaldi_native_io.FloatMatrixWriter(f"ark:{tmp_path}/theirs.ark") as writer:
        writer["x"] = values
    assert np.array_equal(index_ark(tmp_path / "theirs.ark")["x"].read(3, 7), values[3:7])


def test_truncated_and_foreign_arks_are_refused(tmp_path):
    path = tmp_path / "a.ark"
    with path.open("wb") as file:
        write_matrix(file, [np.ones((9, 4), np.float32)], "a")
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(SeldError, match="truncated"):
        index_ark(path)
    path.write_bytes(b"a PKL\x80\x04")
    with pytest.raises(SeldError, match="no uncompressed Kaldi matrix"):
        index_ark(path)


def test_a_data_directory_reads_back(tmp_path):
    recordings = [
        Recording(
            "B", str(tmp_path / "é b.wav"), "r1", 1.5, tmp_path / "b.csv", tmp_path / "b.mp4"
        ),
        Recording("a", "cat a.wav |", "r1", 2.0),
    ]
    for data in (plain := DataDir(recordings, ("x y", "z"), {"note": 1})), plain.augmented():
        data.write(tmp_path / "data")
        assert DataDir.read(tmp_path / "data") == data
    plain.write(tmp_path / "data")
    assert (tmp_path / "data/spk2utt").read_text() == "r1 B a\n"
    assert DataDir.read(tmp_path / "data") == plain


@pytest.mark.parametrize(
    ("table", "text", "message"),
    [
        ("wav.scp", "a x\n\na y\n", "wav.scp:3: 'a' is listed twice"),
        ("wav.scp", "a\n", "wav.scp:1: 'a' has no value"),
        ("video.scp", "b b.mp4\n", "video.scp:1: 'b' is not in wav.scp"),
        ("utt2dur", "a long\n", "utt2dur:1: 'long' is not a duration"),
        ("segments", "a1 a 0 1\na2 a 3 2\n", "segments:2: 'a 3 2' is not a recording of wav.scp"),
        ("segments", "a1 b 0 1\n", "segments:1: "),
        ("segments", "a1 a 0 nan\n", "segments:1: "),
        ("data.json", '{"format": 1, "ambisonics": "mine"}', "unknown kind of audio"),
    ],
)
def test_faulty_tables(tmp_path, table, text, message):
    (tmp_path / "wav.scp").write_text("a a.wav\n")
    (tmp_path / table).write_text(text)
    with pytest.raises(SeldError, match=message):
        DataDir.read(tmp_path)
