"""Direction and size, measured back from the pixels."""

from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image

from seld.errors import SeldError
from seld.io.datadir import DataDir
from seld.io.recording import Recording
from seld.io.video_writing import write_video
from seld.simulation.pictures import PictureBank, load_sprite
from seld.simulation.scene import Scene, Source
from seld.simulation.settings import SceneSettings
from seld.simulation.tiles import cut_tiles
from seld.simulation.video import render_pictures
from tests.helpers import degrees_apart, unit
from tests.room_files import WRITERS

RED, BLUE, GREY = (255, 0, 0), (0, 0, 255), (128, 128, 128)
SETTINGS = SceneSettings(video_height=360)


def seen(mask):
    """The direction of a patch of a panorama, and the angle to its farthest pixel."""
    rows, columns = (np.array(np.nonzero(mask)) + 0.5) * 180 / len(mask)
    pixels = unit(180 - columns, 90 - rows)
    middle = np.cos(np.radians(90 - rows)) @ pixels
    return middle, degrees_apart(pixels, middle).max()


def is_like(picture, colour):
    return abs(picture[..., :3].astype(int) - colour).max(axis=-1) < 64


def shown(bank, positions, class_id=0):
    positions = np.atleast_2d(positions)
    source = Source(class_id, 0, None, np.ones(len(positions), bool), None, positions, 1)
    scene = Scene(len(positions) + 1, None, [source], 0)
    return list(render_pictures(scene, SETTINGS, bank, np.random.default_rng(0)))


@pytest.fixture
def pictures(tmp_path):
    for name, size, colour in ("0/disc.PNG", (99, 99), RED), ("panoramas/a.jpg", (64, 32), GREY):
        (tmp_path / "pictures" / name).parent.mkdir(parents=True)
        image = Image.new("RGB", size, colour)
        if name.endswith("PNG"):
            radii = np.hypot(*np.mgrid[-49:50, -49:50])
            image.putalpha(Image.fromarray((255 * (radii < 49.5)).astype(np.uint8)))
        image.save(tmp_path / "pictures" / name)
    return tmp_path / "pictures"


PLACES = [(0, 0, 2), (179, -10, 1), (-100, 70, 1.5), (40, -35, 5)]


@pytest.mark.parametrize(("azimuth", "elevation", "metres"), PLACES)
def test_a_picture_is_at_its_direction_and_true_to_its_distance(
    pictures, azimuth, elevation, metres
):
    during, after = shown(PictureBank.scan(pictures, ["a"]), metres * unit(azimuth, elevation))
    direction, radius = seen(is_like(during, RED))
    assert degrees_apart(direction, unit(azimuth, elevation)) < 0.4
    assert radius == pytest.approx(np.degrees(np.arctan(0.4 / metres)), abs=0.8)
    assert is_like(after, GREY).all()


@pytest.mark.parametrize(("azimuth", "elevation", "metres"), PLACES)
def test_so_is_the_ball_of_a_class_without_pictures(pictures, azimuth, elevation, metres):
    bank = PictureBank.scan(pictures, ["a", "b"])
    during, after = shown(bank, metres * unit(azimuth, elevation), class_id=1)
    direction, radius = seen((during != after).any(axis=2))
    assert degrees_apart(direction, unit(azimuth, elevation)) < 0.4
    assert radius == pytest.approx(np.degrees(np.arcsin(0.25 / metres)), abs=0.5)


def test_a_clip_plays_upright_unmirrored_and_to_and_fro(pictures):
    (pictures / "0/disc.PNG").unlink()
    frames = np.full((3, 64, 64, 3), GREY, np.uint8)
    frames[:2, :32, :32], frames[2, :32, :32] = RED, BLUE
    write_video(pictures / "0/clip.mp4", iter(frames), 10)
    views = shown(PictureBank.scan(pictures, ["a"]), np.tile([2.0, 0, 0], (7, 1)))
    assert [is_like(view, BLUE).any() for view in views] == [0, 0, 1, 0, 0, 0, 1, 0]
    _, y, z = seen(is_like(views[0], RED))[0]
    assert y > 0 and z > 0  # its top left is up, and to the left


def test_a_phones_sideways_photograph_is_set_upright(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "a.jpg", exif=exif)
    assert load_sprite(tmp_path / "a.jpg", 100)[0].size == (20, 40)


def test_every_bad_picture_is_named(pictures):
    (pictures / "0/text.jpg").write_text("no picture")
    Image.new("RGB", (30, 30)).save(pictures / "panoramas/square.png")
    with pytest.raises(SeldError, match=r"(?s)text.jpg: not readable.*square.png: 30 x 30 is not"):
        PictureBank.scan(pictures, ["a"]).check()


def test_a_tile_shows_its_source_at_another_place_at_the_size_that_it_would_have_there(tmp_path):
    elevation, azimuth = np.meshgrid(
        89.75 - np.arange(360) / 2, 179.75 - np.arange(720) / 2, indexing="ij"
    )
    frames = np.full((30, 360, 720, 3), GREY, np.uint8)
    frames[:20, degrees_apart(unit(azimuth, elevation), unit(170, -40)) < 8] = RED
    write_video(tmp_path / "a.mp4", iter(frames), 10)
    (tmp_path / "a.csv").write_text("".join(f"{frame},1,0,170,-40,150\n" for frame in range(20)))
    recording = Recording("a", "", "", 3.0, tmp_path / "a.csv", tmp_path / "a.mp4")
    cut_tiles([recording, replace(recording, video=None)], tmp_path / "tiles", 0.8)

    bank = PictureBank.scan(tmp_path / "tiles", ["a", "b"])
    during, after = shown(bank, 3 * unit(-60, 20), class_id=1)
    direction, radius = seen(is_like(during, RED))
    assert degrees_apart(direction, unit(-60, 20)) < 0.5
    assert radius == pytest.approx(4, abs=0.6)
    assert is_like(after, GREY).all()  # the backdrop is from a moment with no source


@pytest.mark.parametrize("kind", ["shoebox", "acn", "sofa", "metu", "tau"])
def test_the_video_file_follows_moving_sources_in_every_kind_of_room(
    seld, toy_corpus, pictures, tmp_path, kind
):
    (tmp_path / "sounds").mkdir()
    (tmp_path / "sounds/0").symlink_to(toy_corpus / "sounds/train/00")
    options = ["--events", tmp_path / "sounds", "--pictures", pictures, "--scenes", 1]
    if kind != "shoebox":
        WRITERS[kind](tmp_path / "rooms")
        options += ["--rirs", tmp_path / "rooms"]
    settings = "seconds=6 max_overlap=1 density=1 moving_share=1"
    seld("simulate", tmp_path / "out", *options, "--set", settings)
    (scene,) = DataDir.read(tmp_path / "out").recordings
    with av.open(scene.video) as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    events = scene.events()
    directions, radii = zip(*(seen(is_like(frames[f], RED)) for f in events.frame), strict=True)
    assert len(frames) == 60 and len(np.unique(events.direction, axis=0)) > 2
    assert degrees_apart(np.array(directions), events.direction).max() < 1.5
    np.testing.assert_allclose(radii, np.degrees(np.arctan(0.4 / events.distance)), atol=1.5)
