"""A scene's 360-degree video: each source is a ball, in its class's colours, on a backdrop."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from seld.simulation.scene import Scene
from seld.spatial import pixel_directions

BALL_RADIUS = 0.25  # metres
BACKDROP_WAVES = 12


def render_pictures(scene: Scene, height: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """One for each label frame. A source is in view from its first frame to its last."""
    directions = pixel_directions(height, 2 * height).astype(np.float32).reshape(-1, 3)
    backdrop = _backdrop(directions, rng)
    for frame in range(scene.frames):
        picture = backdrop.copy()
        in_view = [
            (source.path[frame - source.start], source.class_id)
            for source in scene.sources
            if 0 <= frame - source.start < len(source.sounding)
        ]
        for position, class_id in sorted(in_view, key=lambda seen: -np.linalg.norm(seen[0])):
            distance = float(np.linalg.norm(position))
            radius = np.arcsin(min(BALL_RADIUS / distance, 1))
            nearness = directions @ (position / distance).astype(np.float32)
            covered = np.flatnonzero(nearness > np.cos(radius))
            colours = _ring_colours(class_id)
            rings = np.arccos(np.minimum(nearness[covered], 1)) / radius * len(colours)
            picture[covered] = colours[np.minimum(rings.astype(int), len(colours) - 1)]
        yield picture.reshape(height, 2 * height, 3)


@cache
def _ring_colours(class_id: int) -> np.ndarray:
    """Light and dark by turns, so that a ball stands out from any backdrop."""
    hues = np.random.default_rng(class_id).integers(0, 70, (4, 3))
    return np.where(np.arange(4)[:, None] % 2, 255 - hues, hues).astype(np.uint8)


def _backdrop(directions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Patches of muted colour, with edges, as walls and furniture have."""
    waves = np.sin(directions @ rng.normal(0, 2.5, (3, BACKDROP_WAVES)) + rng.uniform(0, 7))
    colours = np.sign(waves) @ rng.normal(0, 6, (BACKDROP_WAVES, 3)) + rng.uniform(105, 150)
    return colours.clip(85, 170).astype(np.uint8)
