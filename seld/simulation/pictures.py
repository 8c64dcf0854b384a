"""Stills and clips to show sources by, in a sub-folder a class, and panoramas to show them on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from seld.errors import SeldError
from seld.events.table import FRAMES_PER_SECOND
from seld.io.video import VIDEO_SUFFIXES, clip_pictures, require_panorama
from seld.progress import check_all
from seld.simulation.class_folders import ClassFolders

PANORAMAS = "panoramas"
STILL_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
MAX_CLIP_SECONDS = 5
SOFT_EDGE = 0.08  # of a picture's sides: a hard edge would give every source away


@dataclass(frozen=True)
class PictureBank:
    pictures: tuple[tuple[Path, ...], ...]  # for each class; a class may have none
    panoramas: tuple[Path, ...]

    @classmethod
    def scan(cls, folder: Path, classes: Sequence[str]) -> PictureBank:
        found = ClassFolders.scan(folder, classes, STILL_SUFFIXES + VIDEO_SUFFIXES, PANORAMAS)
        return cls(tuple(map(tuple, found.files)), tuple(found.extras))

    @classmethod
    def of_user(cls, folder: Path | None, classes: Sequence[str]) -> PictureBank | None:
        bank = cls.scan(folder, classes) if folder else None
        if bank and not (any(bank.pictures) or bank.panoramas):
            raise SeldError(f"{folder}: expected a sub-folder of pictures for each class")
        return bank

    def summary(self) -> str:
        lacking = sum(not pictures for pictures in self.pictures)
        counts = f"{sum(map(len, self.pictures))} pictures and {len(self.panoramas)} panoramas"
        return counts + (
            f"; {lacking} classes have none, and are drawn as balls" if lacking else ""
        )

    def check(self) -> None:
        def open_small(path: Path) -> object:
            return load_panorama(path, 8) if path in self.panoramas else load_sprite(path, 8)

        paths = [path for group in (*self.pictures, self.panoramas) for path in group]
        check_all(open_small, paths, "pictures")


def load_sprite(path: Path, side: int) -> list[Image.Image]:
    """RGBA frames, at most this wide and high. One with no transparency gets a soft edge."""
    frames = _frames(path, side, MAX_CLIP_SECONDS * FRAMES_PER_SECOND)
    if frames[0].getchannel("A").getextrema()[0] == 255:
        across, down = ((np.arange(size) + 0.5) / size for size in frames[0].size)
        edges = np.minimum.outer(np.minimum(down, 1 - down), np.minimum(across, 1 - across))
        alpha = Image.fromarray((255 * np.minimum(edges / SOFT_EDGE, 1)).astype(np.uint8))
        for frame in frames:
            frame.putalpha(alpha)
    return frames


def load_panorama(path: Path, height: int) -> np.ndarray:
    (first,) = _frames(path, max(2 * height, 512), 1)
    require_panorama(path, first.height, first.width)
    return np.asarray(first.convert("RGB").resize((2 * height, height)))


def _frames(path: Path, side: int, count: int) -> list[Image.Image]:
    if path.suffix.lower() in VIDEO_SUFFIXES:
        clip = clip_pictures(path, FRAMES_PER_SECOND, count, side)
        return [Image.fromarray(picture).convert("RGBA") for picture in clip]
    try:
        with Image.open(path) as file:
            file.draft(None, (side, side))
            still = ImageOps.exif_transpose(file).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise SeldError(f"{path}: not readable as a picture ({error})") from None
    still.thumbnail((side, side))
    return [still]
