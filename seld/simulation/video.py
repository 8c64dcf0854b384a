"""A scene's 360-degree video: each source at its direction, as large as its distance makes it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from seld.simulation.pictures import PictureBank, load_panorama, load_sprite
from seld.simulation.scene import Scene
from seld.simulation.settings import SceneSettings
from seld.spatial import facing_axes, pixel_directions, to_angles

BALL_RADIUS = 0.25  # metres
BACKDROP_WAVES = 12


def render_pictures(
    scene: Scene, settings: SceneSettings, bank: PictureBank | None, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """One for each label frame. A source is in view from its first frame to its last."""
    height = settings.video_height
    if bank and bank.panoramas:
        panorama = load_panorama(_one_of(bank.panoramas, rng), height)
        backdrop = np.roll(panorama, rng.integers(2 * height), axis=1)
    else:
        backdrop = _patterned_backdrop(height, rng)
    coming = sorted(
        (source for source in scene.sources if source.class_id is not None),
        key=lambda source: -source.start,
    )
    in_view = {}
    for frame in range(scene.frames):
        while coming and coming[-1].start == frame:
            source = coming.pop()
            assert source.class_id is not None
            in_view[source] = _figure(source.class_id, settings, bank, rng)
        in_view = {s: figure for s, figure in in_view.items() if frame < s.start + len(s.sounding)}
        picture = backdrop.copy()
        for source in sorted(in_view, key=lambda s: -np.linalg.norm(s.path[frame - s.start])):
            in_view[source].draw(picture, source.path[frame - source.start], frame - source.start)
        yield picture


@dataclass(frozen=True)
class _Ball:
    """For a class with no pictures: rings of light and dark, which stand out from any backdrop."""

    class_id: int

    def draw(self, picture: np.ndarray, position: np.ndarray, age: int) -> None:
        hues = np.random.default_rng(self.class_id).integers(0, 70, (4, 3))
        colours = np.where(np.arange(4)[:, None] % 2, 255 - hues, hues)
        radius = np.arcsin(min(BALL_RADIUS / float(np.linalg.norm(position)), 1))
        pixels, views = _pixels_around(position, radius, len(picture))
        rings = np.arccos(np.minimum(views[:, 0], 1)) / radius * len(colours)
        picture[pixels] = colours[np.minimum(rings.astype(int), len(colours) - 1)]


@dataclass(frozen=True)
class _Sprite:
    """A flat picture that faces the camera. A clip plays to and fro."""

    frames: list[Image.Image]
    metres: float  # of its longer side

    def draw(self, picture: np.ndarray, position: np.ndarray, age: int) -> None:
        last = len(self.frames) - 1
        image = self.frames[last - abs(age % max(2 * last, 1) - last)]
        half = np.array(image.size) / max(image.size) * self.metres / 2 / np.linalg.norm(position)
        pixels, views = _pixels_around(position, np.arctan(np.hypot(*half)), len(picture))
        # Scaled first to about the size it is shown at, so that it does not alias.
        size = np.clip(2 * half / np.pi * len(picture) * 1.5, 1, image.size).astype(int)
        texels = np.asarray(image.resize(tuple(size), Image.Resampling.BOX))
        places = (views[:, 1:] / views[:, :1] / half + 1) / 2
        inside = ((places >= 0) & (places < 1)).all(axis=1)
        columns, rows = (places[inside] * size).astype(int).T
        colours, covered = texels[rows, columns], (pixels[0][inside], pixels[1][inside])
        opacity = colours[:, 3:] / np.float32(255)
        picture[covered] = np.rint(opacity * colours[:, :3] + (1 - opacity) * picture[covered])


def _figure(
    class_id: int, settings: SceneSettings, bank: PictureBank | None, rng: np.random.Generator
) -> _Ball | _Sprite:
    if not (bank and bank.pictures[class_id]):
        return _Ball(class_id)
    frames = load_sprite(_one_of(bank.pictures[class_id], rng), settings.video_height // 2)
    return _Sprite(frames, settings.picture_metres)


def _one_of(paths: tuple[Path, ...], rng: np.random.Generator) -> Path:
    return paths[rng.integers(len(paths))]


def _pixels_around(
    position: np.ndarray, radius: float, height: int
) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
    """The rows and columns within this angle, and their directions along `facing_axes`."""
    middle, reach = (90 - to_angles(position)[1]) / 180 * height, radius / np.pi * height + 1
    top = max(0, int(middle - reach))
    band, axes = _directions(height)[top : int(middle + reach) + 1], facing_axes(position)
    rows, columns = np.nonzero(band @ axes[0].astype(np.float32) > np.cos(radius))
    return (rows + top, columns), band[rows, columns] @ axes.T


@cache
def _directions(height: int) -> np.ndarray:
    return pixel_directions(height, 2 * height).astype(np.float32)


def _patterned_backdrop(height: int, rng: np.random.Generator) -> np.ndarray:
    """Patches of muted colour, with edges, as walls and furniture have."""
    phases = _directions(height) @ rng.normal(0, 2.5, (3, BACKDROP_WAVES)) + rng.uniform(0, 7)
    colours = np.sign(np.sin(phases)) @ rng.normal(0, 6, (BACKDROP_WAVES, 3))
    return (colours + rng.uniform(105, 150)).clip(85, 170).astype(np.uint8)
