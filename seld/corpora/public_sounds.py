"""FSD50K and FMA as one folder of sounds, with a sub-folder for each of STARSS23's classes."""

import csv
import os
import re
from functools import partial
from pathlib import Path, PurePosixPath

from seld.corpora.archives import Placement
from seld.corpora.downloads import Download
from seld.errors import SeldError
from seld.text import read_text

NAME = "FSD50K_FMA"
SOUNDS = PurePosixPath("sounds")
FSD50K_RECORD, SELECTION_RECORD = 4060432, 6406873
SELECTION = "FSD50K_selected.txt"
FMA_LINK = (
    "https://os.unil.cloud.switch.ch/fma/fma_small.zip"
    "#sha1=ade154f733639d52e35e32f5593efe5be76c6d70"
)
FMA_TRACK_STEP = 16  # about 500 of the 8,000 tracks, as many clips as the larger classes have
# Household noises that belong to no class. STARSS23 names keyboards and dishes among its own.
INTERFERERS = {
    "Computer_keyboard",
    "Crumpling_and_crinkling",
    "Cutlery_and_silverware",
    "Dishes_and_pots_and_pans",
    "Keys_jangling",
    "Scissors",
    "Writing",
    "Zipper_(clothing)",
}
_THEIR_PARENTS = {"Domestic_sounds_and_home_sounds", "Typing"}  # FSD50K lists these with them


def downloads(folder: Path) -> list[Download]:
    """Only FSD50K's development clips are fetched: its evaluation clips stay free for tests."""
    fsd50k = partial(
        Download, "FSD50K", FSD50K_RECORD, folder=folder, terms="each clip has its own"
    )
    return [
        Download("DCASE's choice of FSD50K clips", SELECTION_RECORD, SELECTION, folder, growth=0),
        fsd50k("FSD50K.ground_truth.zip"),
        fsd50k("FSD50K.dev_audio.zip", placement=partial(_place_fsd50k, folder), growth=0.2),
        Download(
            "FMA",
            os.environ.get("SELD_FMA_URL", FMA_LINK),
            "fma_small.zip",
            folder,
            "each track has its own Creative Commons licence; for research",
            lambda: _place_fma,
            growth=1 / FMA_TRACK_STEP,
        ),
    ]


def _place_fsd50k(folder: Path) -> Placement:
    homes = dict.fromkeys(_interferers(folder / "FSD50K.ground_truth/dev.csv"), "interferers")
    listed = re.findall(r"(\w+)/train/(?:.*/)?(\d+)\.wav", read_text(folder / SELECTION))
    if not listed:
        raise SeldError(f"{folder / SELECTION}: expected lines like bell/train/Chime/1234.wav")
    homes |= {clip: class_name for class_name, clip in listed}
    return lambda name: SOUNDS / homes[name.stem] / name.name if name.stem in homes else None


def _interferers(path: Path) -> list[str]:
    rows = csv.DictReader(read_text(path).splitlines())
    if not {"fname", "labels"} <= set(rows.fieldnames or ()):
        raise SeldError(f"{path}:1: expected the columns fname and labels")
    labelled = ((row["fname"], set(row["labels"].split(",")) - _THEIR_PARENTS) for row in rows)
    return [clip for clip, labels in labelled if labels and labels <= INTERFERERS]


def _place_fma(name: PurePosixPath) -> PurePosixPath | None:
    wanted = name.suffix == ".mp3" and name.stem.isdecimal()
    return SOUNDS / "music" / name.name if wanted and not int(name.stem) % FMA_TRACK_STEP else None
