"""STARSS22 and STARSS23, and any other corpus in their folder layout."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from seld.corpora.downloads import Download
from seld.corpora.plain import is_in_other_format, with_labels
from seld.errors import Problems, SeldError, some_of
from seld.io.audio import AUDIO_SUFFIXES
from seld.io.files import by_name, find_files, room_in
from seld.io.recording import Recording
from seld.io.video import VIDEO_SUFFIXES
from seld.spatial import AudioFormat

SYNTHETIC_SECONDS = 1200 * 60


@dataclass(frozen=True)
class Edition:
    name: str
    record: int
    hours: float
    names_digest: str  # SHA-256 of the development set's sorted names, one a line
    synthetic_name: str  # of the set that its challenge offered
    synthetic_record: int
    synthetic_archive: str

    def downloads(
        self, folder: Path, form: AudioFormat, with_video: bool, evaluation: bool = False
    ) -> list[Download]:
        kinds, sets = [form, *["video"] * with_video], ["dev", *["eval"] * evaluation]
        names = ["metadata_dev.zip", *(f"{kind}_{part}.zip" for part in sets for kind in kinds)]
        return [Download(self.name, self.record, name, folder) for name in names]

    def synthetic_download(self, folder: Path, form: AudioFormat) -> Download:
        def place(name: PurePosixPath) -> PurePosixPath | None:
            return None if is_in_other_format(name, form) else name

        origin = self.synthetic_name, self.synthetic_record, self.synthetic_archive
        return Download(*origin, folder, placement=lambda: place, growth=0.8, part=form)

    def is_genuine(self, recordings: list[Recording]) -> bool:
        """Whether these have the names and the total length of the real development set."""
        names = "\n".join(sorted(recording.name for recording in recordings))
        hours = sum(recording.seconds or 0 for recording in recordings) / 3600
        is_whole = hashlib.sha256(names.encode()).hexdigest() == self.names_digest
        return is_whole and abs(hours - self.hours) < 0.5


STARSS22 = Edition(
    "STARSS22",
    6600531,
    4.9,
    "ce307d04cf46c969ab4663cf479c416e845e3732a65bf49eaaccea943ffea1bf",
    "DCASE2022_synthetic",
    6406873,
    "DCASE2022_SELD_synth_data.zip",
)
STARSS23 = Edition(
    "STARSS23",
    7880637,
    7.4,
    "7f4a2c8575ccd3be26c3d5856847d7824d636efefb07b2b884c8b05bc379befe",
    "DCASE2024_synthetic",
    10932241,
    "DCASE Task 3 synthetic dataset 2024.zip",
)
EDITIONS = {"starss22": STARSS22, "starss23": STARSS23}


def has_layout(folder: Path) -> bool:
    return any(path.name.lower() in ("foa_dev", "mic_dev") for path in folder.iterdir())


def find_recordings(
    folder: Path, form: AudioFormat, problems: Problems
) -> dict[str, list[Recording]]:
    """The "train" and "test" splits. No file is opened."""
    parts = {path.name.lower(): path for path in folder.iterdir() if path.is_dir()}
    if missing := [part for part in (f"{form}_dev", "metadata_dev") if part not in parts]:
        raise SeldError(f"{folder}: not in STARSS's layout, for it has no {' or '.join(missing)}")
    audio_folder = parts[f"{form}_dev"]
    audio = by_name(find_files(audio_folder, AUDIO_SUFFIXES))
    labels = by_name(find_files(parts["metadata_dev"], [".csv"]))
    videos = by_name(find_files(parts["video_dev"], VIDEO_SUFFIXES)) if "video_dev" in parts else {}
    if unheard := [path for name, path in [*labels.items(), *videos.items()] if name not in audio]:
        problems.append(f"no audio in {audio_folder} for {some_of(unheard)}")

    splits: dict[str, list[Recording]] = {"train": [], "test": []}
    for name, path in with_labels(audio, labels, parts["metadata_dev"], problems):
        split = re.search(r"dev-(train|test)", str(path.relative_to(folder)).lower())
        room = room_in(name)
        if not split:
            raise SeldError(f"{path}: is in neither a dev-train-* nor a dev-test-* folder")
        if not room:
            raise SeldError(f"{path}: its name must give its room, as in fold3_room4_mix001")
        recording = Recording(
            name, str(path), room, None, labels[name], videos.get(name), form=form
        )
        splits[split[1]].append(recording)
    if empty := [split for split, recordings in splits.items() if not recordings]:
        problems.append(f"{audio_folder}: no labelled audio in any dev-{empty[0]}-* folder")
    return splits


def find_evaluation(folder: Path, form: AudioFormat, with_video: bool) -> list[Recording]:
    """Those in foa_eval or mic_eval, if the folder has that."""
    parts = {path.name.lower(): path for path in folder.iterdir() if path.is_dir()}

    def files(kind: str, suffixes: tuple[str, ...]) -> dict[str, Path]:
        return (
            by_name(find_files(parts[part], suffixes)) if (part := f"{kind}_eval") in parts else {}
        )

    videos = files("video", VIDEO_SUFFIXES) if with_video else {}
    return [
        Recording(name, str(path), name, video=videos.get(name), form=form)
        for name, path in sorted(files(form, AUDIO_SUFFIXES).items())
    ]
