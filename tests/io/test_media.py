import subprocess
from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile

from seld.errors import SeldError
from seld.io.audio import read_mono
from seld.io.foa import Foa
from seld.io.video import check_video, pictures_at
from seld.io.video_writing import write_video
from tests.helpers import needs_programs, plane_wave


def tone(rate, seconds=5):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate * seconds) / rate)


def read(source, *more):
    return np.concatenate(list(Foa(str(source), *more).blocks()))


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


@pytest.mark.parametrize("name", ["a.rf64", "a.flac", "a.aiff", "a.w64"])
def test_other_containers_are_not_read_in_part_either(tmp_path, name):
    soundfile.write(path := tmp_path / name, plane_wave(0, 0, 5), 24000)
    path.write_bytes(path.read_bytes()[:100_000])
    for use in Foa.checked_duration, lambda sound: list(sound.blocks()):
        with pytest.raises(SeldError, match=name):
            use(Foa(str(path)))


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "DOUBLE"])
def test_extensible_wav_at_every_depth(tmp_path, subtype):
    soundfile.write(tmp_path / "a.wav", plane_wave(30, 10), 24000, subtype, format="WAVEX")
    assert abs(read(tmp_path / "a.wav") - plane_wave(30, 10)).max() < 0.01


@pytest.mark.parametrize(
    ("ambisonics", "channels"), [("fuma", 4), ("fuma", 6), ("acn_n3d", 4), ("acn_sn3d", 16)]
)
def test_declared_conventions_and_orders(tmp_path, ambisonics, channels):
    w, y, z, x = (wave := plane_wave(30, 10)).T
    first = {
        "fuma": [w / 2**0.5, x, y, z],
        "acn_n3d": [w, *3**0.5 * wave.T[1:]],
        "acn_sn3d": wave.T,
    }
    samples = np.column_stack([*first[ambisonics], *[w[::-1]] * (channels - 4)])
    soundfile.write(path := tmp_path / "a.wav", samples, 24000, "FLOAT")
    np.testing.assert_allclose(read(path, ambisonics), wave, atol=1e-6)
    if channels > 4:
        with pytest.raises(SeldError, match="declare" if channels == 16 else "has 6 channels"):
            read(path)


@needs_programs("sox")
def test_soxs_pipes_and_its_amb_files_which_declare_themselves(tmp_path):
    soundfile.write(path := tmp_path / "á b.wav", wave := plane_wave(30, 10), 24000, "FLOAT")
    np.testing.assert_allclose(read(f"sox '{path}' -t wav - trim 0.5 |"), wave[12000:], atol=1e-6)
    for name, depth in ("a.amb", "32"), ("marked.wav", "24"):
        as_fuma = ["-b", depth, "-t", "amb", tmp_path / name, "remix", "1v0.70711", "4", "2", "3"]
        subprocess.run(["sox", path, *as_fuma], check=True)
        np.testing.assert_allclose(read(tmp_path / name), wave, atol=1e-4)
        with pytest.raises(SeldError, match="says that it is FuMa"):
            read(tmp_path / name, "acn_sn3d")


def test_whole_numbers_saved_as_floats_are_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", 2**15 * plane_wave(0, 0), 24000, "FLOAT")
    with pytest.raises(SeldError, match="scale it to between -1 and 1"):
        read(tmp_path / "a.wav")


def grey(level, width=32):
    return np.full((16, width, 3), level, np.uint8)


def test_sampling_2997_video_does_not_drift_in_nine_minutes(tmp_path):
    rate = Fraction(30000, 1001)
    seconds = (int(index / rate) for index in range(int(540 * rate)))
    write_video(tmp_path / "a.mp4", (grey(255 * (second % 2)) for second in seconds), rate)
    times = (np.arange(5400) + 0.5) / 10
    bright = [picture.mean() > 128 for picture in pictures_at(tmp_path / "a.mp4", times, 8, 16)]
    assert bright == [int(time) % 2 == 1 for time in times]
    after_a_seek = pictures_at(tmp_path / "a.mp4", times[4008:4030], 8, 16)
    assert [picture.mean() > 128 for picture in after_a_seek] == bright[4008:4030]


def test_variable_rate_video_that_starts_late(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("libx264", 1000, width=32, height=16)
        for milliseconds, level in (9000, 0), (9100, 80), (9900, 160), (10_000, 240):
            frame = av.VideoFrame.from_ndarray(grey(level), format="rgb24")
            frame.pts = milliseconds
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    shown = pictures_at(tmp_path / "a.mkv", [0.05, 0.15, 0.85, 0.95, 1.5], 8, 16)
    assert [round(picture.mean() / 80) for picture in shown] == [0, 1, 1, 2, 3]
    assert check_video(tmp_path / "a.mkv", 1).seconds == pytest.approx(1, abs=0.1)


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
    write_video(path := tmp_path / "a.mkv", iter([grey(0)] * 10), 10)
    path.write_bytes(path.read_bytes().replace(b"V_MPEG4/ISO/AVC", b"V_ZZZZZ/ZZZ/ZZZ"))
    with pytest.raises(SeldError, match="its codec is unknown"):
        check_video(path, 1)
