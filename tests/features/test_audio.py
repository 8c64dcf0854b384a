import os
import tracemalloc

import kaldi_native_io
import numpy as np
import pytest
import soundfile

from seld.features.audio import audio_features
from seld.features.settings import AudioFeatureSettings
from seld.io.datadir import DataDir
from tests.helpers import burst_recording, dumped, features_of, plane_wave, unit


def read_with_kaldi(folder):
    reader = kaldi_native_io.SequentialFloatMatrixReader(f"scp:{folder}/feats.scp")
    return {key: matrix.copy() for key, matrix in reader}


def test_the_official_features(outside, seld, tmp_path):
    name = "fold3_room4_mix007_10s-15s"
    (tmp_path / "wav.scp").write_text(f"a {outside}/foa/{name}.wav\n")
    seld("features", tmp_path, tmp_path / "out dir")
    ours = read_with_kaldi(tmp_path / "out dir")["a"].reshape(250, 7, 64)
    official = np.load(outside / f"expected/{name}.features.npy").reshape(250, 7, 64)
    floor = official[:, :4].max(axis=(0, 2), keepdims=True) - 80
    above = official[:, :4] > floor + 0.01
    assert above.mean() > 0.9
    assert abs(ours - official)[:, :4][above].max() < 0.01
    assert abs(ours - official)[:, 4:].max() < 1e-4


def test_a_plane_waves_intensity_is_its_direction():
    intensity = features_of(plane_wave(120, -30))[:, [6, 4, 5]].transpose(0, 2, 1)
    directions = intensity / np.linalg.norm(intensity, axis=2, keepdims=True)
    assert abs(directions - unit(120, -30)).max() < 1e-4


def test_a_frame_depends_neither_on_blocks_nor_on_louder_moments():
    quiet = plane_wave(10, 10, 2.51) * 1e-4
    whole = features_of(quiet)
    blocks = [*np.array_split(quiet, 17), 15 * plane_wave(0, 0)]
    streamed = np.concatenate(list(audio_features(blocks, AudioFeatureSettings())))
    assert len(whole) == len(quiet) // 480
    np.testing.assert_allclose(streamed[: len(whole)].reshape(whole.shape), whole, atol=1e-4)


def test_silence_is_finite():
    features = features_of(np.zeros((4800, 4), np.float32))
    np.testing.assert_allclose(features[:, :4], -100, rtol=1e-6)
    assert not features[:, 4:].any()


def test_cmvn_of_unswapped_features_gives_that_of_all_eight_views(seld, tmp_path):
    recordings = [burst_recording(tmp_path, "a", 20, 30), burst_recording(tmp_path, "b", 100, 0)]
    DataDir(recordings).write(tmp_path / "data")
    seld("augment", tmp_path / "data", tmp_path / "aug")
    seld("features", tmp_path / "aug", tmp_path / "views")
    rows = np.concatenate(list(read_with_kaldi(tmp_path / "views").values())).astype(float)
    expected = [[*rows.sum(axis=0), 16 * 150], [*(rows**2).sum(axis=0), 0]]
    stored = kaldi_native_io.DoubleMatrix.read(str(tmp_path / "views/cmvn.ark"))
    np.testing.assert_allclose(stored.numpy(), expected, atol=1e-6)
    derived = dumped(tmp_path / "dump", recordings, swapped=True).audio_statistics()
    np.testing.assert_allclose(derived, expected, rtol=1e-5, atol=1e-3)


@pytest.mark.parametrize("entry", ["{}", "cat '{}' |"])
def test_only_stale_features_are_redone(seld, tmp_path, entry):
    paths = [burst_recording(tmp_path, name, 0, 0).audio for name in "ab"]
    (tmp_path / "wav.scp").write_text(f"a {entry.format(paths[0])}\nb {paths[1]}\n")

    def dump(*options):
        seld("features", tmp_path, tmp_path / "out", *options)
        return [os.stat(ark).st_mtime_ns for ark in sorted(tmp_path.glob("out/arks/*"))]  # noqa: PTH116

    first = dump()
    assert dump() == first
    soundfile.write(paths[0], plane_wave(0, 0, 1), 24000)
    new_a, same_b = dump()
    assert new_a != first[0] and same_b == first[1]
    assert (tmp_path / "out/utt2num_frames").read_text() == "a 50\nb 150\n"
    dump("--set", "mel_bands=32")
    assert read_with_kaldi(tmp_path / "out")["b"].shape == (150, 7 * 32)


def test_memory_grows_with_neither_the_recording_nor_the_corpus(seld, tmp_path):
    peaks = []
    for seconds, count in (20, 1), (20, 1), (200, 1), (20, 10):  # the first run also imports
        soundfile.write(tmp_path / "a.wav", plane_wave(0, 0, seconds), 24000)
        (tmp_path / "wav.scp").write_text("".join(f"{n} {tmp_path}/a.wav\n" for n in range(count)))
        tracemalloc.start()
        seld("features", tmp_path, tmp_path / "dump", "--nj", 1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert max(peaks[2:]) < 1.5 * peaks[1]
