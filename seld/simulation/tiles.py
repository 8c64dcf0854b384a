"""A picture bank cut out of labelled videos, at the labelled directions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from seld.events.table import FRAMES_PER_SECOND, Events
from seld.io.files import atomic_path
from seld.io.recording import Recording
from seld.io.video import pictures_at
from seld.io.video_writing import write_video
from seld.progress import progress
from seld.simulation.pictures import PANORAMAS
from seld.spatial import facing_axes, to_pixel

TILE_PIXELS = 112
PANORAMA_HEIGHT = 480
TILE_FRAMES = 10
TILES_A_CLASS_AND_RECORDING = 2
GUESSED_METRES = 2  # for labels without distance
MIN_FRAMES_APART = 50  # between the tiles of one source


@dataclass(frozen=True)
class _Tile:
    class_id: int
    positions: dict[int, np.ndarray]  # by frame


def cut_tiles(recordings: Sequence[Recording], folder: Path, metres: float) -> None:
    """Each tile is `metres` wide where its source stands, and follows it for up to a second."""
    for recording in progress([r for r in recordings if r.video], "cutting out pictures"):
        assert recording.video and recording.seconds
        frames = int(recording.seconds * FRAMES_PER_SECOND)
        events = recording.events().between(0, frames)
        tiles = list(
            _choose(events.at_distance(GUESSED_METRES) if events.lacks_distance else events)
        )
        quietest = int(np.bincount(events.frame, minlength=frames).argmin())
        wanted = sorted({quietest, *(frame for tile in tiles for frame in tile.positions)})
        times = ((frame + 0.5) / FRAMES_PER_SECOND for frame in wanted)
        pictures = pictures_at(recording.video, times, PANORAMA_HEIGHT, 2 * PANORAMA_HEIGHT)
        clips = defaultdict(list)
        for frame, picture in zip(wanted, pictures, strict=True):
            if frame == quietest:
                with atomic_path(folder / PANORAMAS / f"{recording.name}.jpg") as partial:
                    Image.fromarray(picture).save(partial, quality=90)
            for number, tile in enumerate(tiles):
                if frame in tile.positions:
                    clips[number].append(_view(picture, tile.positions[frame], metres))
        for number, clip in clips.items():
            path = folder / f"{tiles[number].class_id:02d}" / f"{recording.name}_{number}.mp4"
            write_video(path, iter(clip), FRAMES_PER_SECOND)


def _choose(events: Events) -> Iterator[_Tile]:
    """The earliest, so that the rest of a long video need not be decoded."""
    for class_id in np.unique(events.class_id).tolist():
        left = events[events.class_id == class_id]
        for _ in range(TILES_A_CLASS_AND_RECORDING):
            if len(left):
                same, age = left.source == left.source[0], left.frame - left.frame[0]
                shown = left[same & (age < TILE_FRAMES)]
                positions = shown.direction * shown.distance[:, None]
                yield _Tile(class_id, dict(zip(shown.frame.tolist(), positions, strict=True)))
                left = left[~same | (age >= MIN_FRAMES_APART)]


def _view(panorama: np.ndarray, position: np.ndarray, metres: float) -> np.ndarray:
    """What an ordinary camera would see of a square around this position."""
    _, right, down = facing_axes(position)
    offsets = ((np.arange(TILE_PIXELS) + 0.5) / TILE_PIXELS - 0.5) * metres
    points = position + offsets[:, None] * right + offsets[:, None, None] * down
    return panorama[to_pixel(points, *panorama.shape[:2])]
