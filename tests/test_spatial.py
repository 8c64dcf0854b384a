import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seld.spatial import SWAPS, to_angles, to_vector
from tests.helpers import degrees_apart, heard_direction, plane_wave, unit

# The published ACS table: new azimuth and elevation, and the new Y, Z and X.
PUBLISHED = [
    (lambda az, el: (az - 90, -el), "-X -Z Y"),
    (lambda az, el: (-az - 90, el), "-X Z -Y"),
    (lambda az, el: (az, el), "Y Z X"),
    (lambda az, el: (-az, -el), "-Y -Z X"),
    (lambda az, el: (az + 90, -el), "X -Z -Y"),
    (lambda az, el: (-az + 90, el), "X Z Y"),
    (lambda az, el: (az + 180, el), "-Y Z -X"),
    (lambda az, el: (-az + 180, -el), "Y -Z -X"),
]
each_swap = pytest.mark.parametrize(("swap", "row"), list(zip(SWAPS, PUBLISHED, strict=True)))
azimuths, elevations = st.floats(-179, 179), st.floats(-89, 89)


@given(azimuths, elevations)
def test_angles_survive_the_round_trip(azimuth, elevation):
    assert to_angles(3 * to_vector(azimuth, elevation)) == pytest.approx((azimuth, elevation))


@each_swap
def test_channels_follow_the_published_table(swap, row):
    codes = {"Y": 2, "Z": 3, "X": 4}
    expected = [1] + [codes[name[-1]] * (-1 if "-" in name else 1) for name in row[1].split()]
    assert swap.audio(np.array([[1, 2, 3, 4]], np.float32)).tolist() == [expected]


@each_swap
@given(azimuths, elevations)
def test_plane_waves_land_where_the_labels_say(swap, row, azimuth, elevation):
    label = swap.vectors(unit(azimuth, elevation))
    assert degrees_apart(label, unit(*row[0](azimuth, elevation))) < 1e-6
    heard = heard_direction(swap.audio(plane_wave(azimuth, elevation, 0.05)))
    assert degrees_apart(heard, label) < 0.01


@each_swap
def test_a_marker_on_a_real_frame_lands_where_the_label_says(swap, row, outside):
    with av.open(str(outside / "video/starss23_frame.png")) as file:
        picture = next(file.decode(video=0)).to_ndarray(format="rgb24")
    height, width = picture.shape[:2]
    top, left = int((90 + 17) / 180 * height), int((180 + 111) / 360 * width)  # a speaker's face
    picture[top - 2 : top + 3, left - 2 : left + 3] = (255, 0, 255)

    sources = swap.pixel_sources(height, width)
    assert len(np.unique(sources)) == height * width
    rows, columns = np.nonzero((picture.reshape(-1, 3)[sources] == (255, 0, 255)).all(axis=2))
    seen = unit(180 - (columns.mean() + 0.5) / width * 360, 90 - (rows.mean() + 0.5) / height * 180)
    assert degrees_apart(seen, swap.vectors(unit(-111, -17))) < 360 / width
