"""STARSS23, and any other corpus in its folder layout."""

import hashlib
import re
from pathlib import Path

from seld.corpora.downloads import Download
from seld.errors import SeldError, some_of
from seld.io.audio import AUDIO_SUFFIXES
from seld.io.datadir import Recording
from seld.io.files import by_name, find_files, room_in
from seld.io.video import VIDEO_SUFFIXES

NAME = "STARSS23"
RECORD = 7880637
HOURS = 7.4
# SHA-256 of the development set's 168 sorted names, one a line.
_NAMES_DIGEST = "7f4a2c8575ccd3be26c3d5856847d7824d636efefb07b2b884c8b05bc379befe"


def downloads(folder: Path, with_video: bool) -> list[Download]:
    names = ["metadata_dev.zip", "foa_dev.zip", *["video_dev.zip"] * with_video]
    return [Download(NAME, RECORD, name, folder) for name in names]


def find_recordings(folder: Path) -> dict[str, list[Recording]]:
    """The "train" and "test" splits. No file is opened."""
    if not folder.is_dir():
        raise SeldError(f"{folder}: no such folder")
    parts = {path.name.lower(): path for path in folder.iterdir() if path.is_dir()}
    if missing := [part for part in ("foa_dev", "metadata_dev") if part not in parts]:
        raise SeldError(f"{folder}: not in {NAME}'s layout, for it has no {' or '.join(missing)}")
    audio = by_name(find_files(parts["foa_dev"], AUDIO_SUFFIXES))
    labels = by_name(find_files(parts["metadata_dev"], [".csv"]))
    videos = by_name(find_files(parts["video_dev"], VIDEO_SUFFIXES)) if "video_dev" in parts else {}
    if unlabelled := [audio[name] for name in audio if name not in labels]:
        raise SeldError(
            f"no label file in {parts['metadata_dev']} for {some_of(unlabelled)}; "
            "a silent recording needs an empty one"
        )
    if unheard := [path for name, path in [*labels.items(), *videos.items()] if name not in audio]:
        raise SeldError(f"no audio in {parts['foa_dev']} for {some_of(unheard)}")

    splits: dict[str, list[Recording]] = {"train": [], "test": []}
    for name, path in sorted(audio.items()):
        split = re.search(r"dev-(train|test)", str(path.relative_to(folder)).lower())
        room = room_in(name)
        if not split:
            raise SeldError(f"{path}: is in neither a dev-train-* nor a dev-test-* folder")
        if not room:
            raise SeldError(f"{path}: its name must give its room, as in fold3_room4_mix001")
        recording = Recording(name, str(path), room, None, labels[name], videos.get(name))
        splits[split[1]].append(recording)
    if empty := [split for split, recordings in splits.items() if not recordings]:
        raise SeldError(f"{parts['foa_dev']}: no audio in any dev-{empty[0]}-* folder")
    return splits


def is_genuine(recordings: list[Recording]) -> bool:
    """Whether these have the names and the total length of the real development set."""
    names = "\n".join(sorted(recording.name for recording in recordings))
    hours = sum(recording.seconds or 0 for recording in recordings) / 3600
    return hashlib.sha256(names.encode()).hexdigest() == _NAMES_DIGEST and abs(hours - HOURS) < 0.5
