from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile

from seld.errors import SeldError
from seld.io.audio import foa_blocks, read_mono
from seld.io.video import check_video, pictures_at, write_video
from tests.helpers import plane_wave


def tone(rate, seconds=5):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate * seconds) / rate)


def read(source):
    return np.concatenate(list(foa_blocks(str(source))))


@pytest.mark.parametrize(
    ("name", "rate", "subtype"),
    [("a.wav", 24000, "PCM_16"), ("a.flac", 44100, "PCM_24"), ("a.rf64", 48000, "FLOAT")],
)
def test_any_rate_and_depth_gives_the_same_wave(tmp_path, name, rate, subtype):
    gains = [1, 0.5, -0.5, 0.2]
    soundfile.write(tmp_path / name, np.outer(tone(rate), gains), rate, subtype)
    samples = read(tmp_path / name)
    assert samples.shape == (120000, 4)
    assert abs(samples - np.outer(tone(24000), gains))[500:-500].max() < 1e-3


def test_mp3_clips_are_not_garbled_along_the_way(tmp_path):
    soundfile.write(tmp_path / "a.mp3", tone(44100, 9), 44100)
    levels = read_mono(tmp_path / "a.mp3", 8)[2400:].reshape(-1, 600).std(axis=1)
    np.testing.assert_allclose(levels, 0.5 / np.sqrt(2), rtol=0.05)


def test_pipes(tmp_path):
    soundfile.write(tmp_path / "a.wav", plane_wave(0, 0), 24000)
    assert np.array_equal(read(f"cat {tmp_path}/a.wav |"), read(tmp_path / "a.wav"))
    with pytest.raises(SeldError, match="failed with status 1"):
        read("false | cat |")


def test_faulty_audio_is_named(tmp_path):
    path, samples = tmp_path / "a.wav", plane_wave(0, 0)
    soundfile.write(path, samples[:, :2], 24000)
    with pytest.raises(SeldError, match=r"a\.wav: has 2 channels"):
        read(path)
    samples[100] = np.nan
    soundfile.write(path, samples, 24000, "FLOAT")
    with pytest.raises(SeldError, match=r"a\.wav: holds NaN"):
        read(path)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(SeldError, match=r"a\.wav: truncated"):
        read(path)
    path.write_text("not audio")
    with pytest.raises(SeldError, match=r"a\.wav: not readable"):
        read(path)


@pytest.mark.parametrize("name", ["a.rf64", "a.flac"])
def test_other_containers_are_not_read_in_part_either(tmp_path, name):
    soundfile.write(path := tmp_path / name, plane_wave(0, 0, 5), 24000)
    path.write_bytes(path.read_bytes()[:100_000])
    with pytest.raises(SeldError, match=name):
        read(path)


def grey(level, width=32):
    return np.full((16, width, 3), level, np.uint8)


def test_sampling_2997_video_does_not_drift_in_nine_minutes(tmp_path):
    rate = Fraction(30000, 1001)
    seconds = (int(index / rate) for index in range(int(540 * rate)))
    write_video(tmp_path / "a.mp4", (grey(255 * (second % 2)) for second in seconds), rate)
    times = (np.arange(5400) + 0.5) / 10
    bright = [picture.mean() > 128 for picture in pictures_at(tmp_path / "a.mp4", times, 8, 16)]
    assert bright == [int(time) % 2 == 1 for time in times]


def test_variable_rate_video_that_starts_late(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("libx264", 1000, width=32, height=16)
        for milliseconds, level in (5000, 0), (5100, 80), (5900, 160), (6000, 240):
            frame = av.VideoFrame.from_ndarray(grey(level), format="rgb24")
            frame.pts = milliseconds
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    shown = pictures_at(tmp_path / "a.mkv", [0.05, 0.15, 0.85, 0.95, 1.5], 8, 16)
    assert [round(picture.mean() / 80) for picture in shown] == [0, 1, 1, 2, 3]


def test_faulty_video_is_named(tmp_path):
    path = tmp_path / "a.mp4"
    write_video(path, iter([grey(0, width=24)] * 10), 10)
    with pytest.raises(SeldError, match="not an equirectangular panorama"):
        check_video(path, 1)
    write_video(path, iter([grey(0)] * 10), 10)
    with pytest.raises(SeldError, match=r"lasts 1\.0 s, but its audio 30\.0 s"):
        check_video(path, 30)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(SeldError, match=r"a\.mp4: "):
        check_video(path, 1)
