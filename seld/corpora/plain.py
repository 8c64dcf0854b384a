"""Any folder of audio, labels and video that pair by name, such as SpatialScaper's output."""

import re
from pathlib import Path, PurePath, PurePosixPath

from seld.corpora.downloads import Download
from seld.errors import SeldError, some_of
from seld.io.audio import AUDIO_SUFFIXES
from seld.io.datadir import Recording
from seld.io.files import by_name, find_files, room_in
from seld.io.video import VIDEO_SUFFIXES

SYNTHETIC_NAME = "DCASE2024_synthetic"
SYNTHETIC_RECORD = 10932241
SYNTHETIC_SECONDS = 1200 * 60
_LABEL_SUFFIXES = (".csv",)


def synthetic_downloads(folder: Path) -> list[Download]:
    def place(name: PurePosixPath) -> PurePosixPath | None:
        return None if _is_mic_format(name) else name

    title, archive = "the DCASE 2024 synthetic set", "DCASE Task 3 synthetic dataset 2024.zip"
    return [Download(title, SYNTHETIC_RECORD, archive, folder, placement=lambda: place, growth=0.8)]


def find_recordings(folder: Path) -> list[Recording]:
    """No file is opened. A CSV file that is named like no recording is taken for no label file."""
    everything = find_files(folder, (*AUDIO_SUFFIXES, *_LABEL_SUFFIXES, *VIDEO_SUFFIXES))
    files = [path for path in everything if not _is_mic_format(path.relative_to(folder))]
    audio, labels, videos = (
        by_name(path for path in files if path.suffix.lower() in suffixes)
        for suffixes in (AUDIO_SUFFIXES, _LABEL_SUFFIXES, VIDEO_SUFFIXES)
    )
    if not audio or _is_mic_format(PurePath(folder.name, "any")):
        raise SeldError(f"{folder}: holds no FOA audio; what is in a folder named mic is not FOA")
    if unlabelled := [path for name, path in audio.items() if name not in labels]:
        raise SeldError(
            f"no label file in {folder} for {some_of(unlabelled)}; "
            "a silent recording needs an empty one"
        )
    return [
        Recording(name, str(path), room_in(name) or name, None, labels[name], videos.get(name))
        for name, path in sorted(audio.items())
    ]


def _is_mic_format(path: PurePath) -> bool:
    """Four capsules look just like FOA, so only the folder's name tells: mic, or mic_dev."""
    return any(re.fullmatch(r"mic(_\w+)?", part.lower()) for part in path.parts[:-1])
