import av
import numpy as np
import pytest
from PIL import Image, ImageColor

from seld.io.video import pictures_at
from seld.io.video_writing import write_video
from seld.report.palette import colour_of
from tests.helpers import burst_recording

COLOUR = np.array(ImageColor.getrgb(colour_of(1)))


@pytest.fixture
def take(tmp_path):
    write_video(tmp_path / "a.mp4", iter([np.zeros((90, 180, 3), np.uint8)] * 75), 25)
    return burst_recording(tmp_path, "a", 90, 30)


def test_the_plot_shows_an_event_under_its_sound(take, seld, tmp_path):
    seld("plot", take.audio, "--prediction", tmp_path, "--out", tmp_path / "a.png")
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"), int)
    dots = np.nonzero(abs(pixels - COLOUR).max(axis=2) < 10)[1]
    red, _, blue = pixels[len(pixels) // 6].T
    loud = np.flatnonzero((red > 230) & (blue < 200))
    half_a_frame = np.ptp(loud) / 20
    assert np.ptp(loud) > 300
    assert (dots.min(), dots.max()) == pytest.approx((loud[0], loud[-1]), abs=1.2 * half_a_frame)


def test_what_the_plot_refuses(take, seld, tmp_path):
    plot = "plot", take.audio, "--reference", take.labels, "--out"
    assert "must end in .png" in seld(*plot, take.audio, fails=True)
    assert "within the 3.0 s" in seld(*plot, tmp_path / "a.svg", "--start", 4, fails=True)
    take.labels.write_text("900,0,0,0,0,100\n")
    assert "runs to 90.0 s" in seld(*plot, tmp_path / "a.svg", fails=True)


def sound_of(path):
    with av.open(str(path)) as container:
        return np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])


def test_the_overlay_rings_the_source_while_it_is_heard_on_its_side(take, seld, tmp_path):
    video, out = tmp_path / "a.mp4", tmp_path / "out.mp4"
    seld("overlay", video, take.labels, "--audio", take.audio, "--out", out, "--height", 360)
    before, during, after = pictures_at(out, [0.46, 0.54, 1.54], 360, 720)
    assert max(before.max(), after.max()) < 30
    rows, columns = np.nonzero(during[108:].max(axis=2) > 80)  # below the name
    centre = 108 + rows.max() - np.ptp(columns) / 2, columns.mean()
    assert centre == pytest.approx((120, 180), abs=2)

    seld("overlay", out, take.labels, "--out", tmp_path / "again.mp4", "--height", 64)
    for left, right in map(sound_of, (out, tmp_path / "again.mp4")):
        heard = np.flatnonzero(abs(left) > 0.03) / 24000
        assert (heard[0], heard[-1]) == pytest.approx((0.5, 1.5), abs=0.02)
        assert left.std() > 5 * right.std()
    assert "the video itself" in seld("overlay", video, take.labels, "--out", video, fails=True)
