"""Kaldi data directories."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from seld.errors import SeldError, some_of
from seld.events.forms import MAX_CLASSES, read_labels
from seld.events.table import Events
from seld.io.audio import foa_blocks, is_pipe
from seld.io.files import read_record, write_record
from seld.io.tables import CLASS_LIST, read_classes, read_table, write_classes, write_table
from seld.spatial import IDENTITY, SWAPS, AudioFormat, Swap

DATA_FORMAT = 1


def view_name(original: str, swap: Swap) -> str:
    return f"{original}-swap{swap.number}"


@dataclass(frozen=True, slots=True)
class Recording:
    """A recording's files, or one of the eight swapped views of them."""

    name: str
    audio: str  # a path, or a command that ends in "|"
    room: str
    seconds: float | None = None
    labels: Path | None = None
    video: Path | None = None
    swap: Swap = IDENTITY
    view_of: str | None = None
    form: AudioFormat = "foa"

    @property
    def original(self) -> str:
        """The name of the recording whose files these are."""
        return self.view_of or self.name

    def view(self, swap: Swap) -> "Recording":
        return replace(self, name=view_name(self.name, swap), swap=swap, view_of=self.name)

    def audio_blocks(self) -> Iterator[np.ndarray]:
        return (self.swap.audio(block, self.form) for block in foa_blocks(self.audio))

    def events(self, classes: int = MAX_CLASSES) -> Events:
        if self.labels is None:
            raise SeldError(f"{self.name} has no entry in labels.scp")
        return read_labels(self.labels, classes).swapped(self.swap)


@dataclass(frozen=True)
class DataDir:
    recordings: Sequence[Recording]
    classes: Sequence[str] = ()
    notes: dict[str, Any] = field(default_factory=dict)  # where the data came from

    @property
    def seconds(self) -> float:
        return sum(recording.seconds or 0 for recording in self.recordings)

    def summary(self) -> str:
        with_video = sum(recording.video is not None for recording in self.recordings)
        return (
            f"{len(self.recordings)} recordings, {self.seconds / 3600:.2f} h, "
            f"{with_video} with video"
        )

    def augmented(self) -> "DataDir":
        """All eight views of every recording. No audio or video is copied."""
        if any(recording.view_of for recording in self.recordings):
            raise SeldError("these recordings are swapped views already")
        views = [recording.view(swap) for recording in self.recordings for swap in SWAPS]
        return replace(self, recordings=views)

    def write(self, folder: Path) -> None:
        tables: dict[str, dict[str, object]] = defaultdict(dict)
        rooms = defaultdict(list)
        for recording in self.recordings:
            name, audio = recording.name, recording.audio
            rooms[recording.room].append(name)
            tables["wav.scp"][name] = audio if is_pipe(audio) else Path(audio).absolute()
            tables["utt2spk"][name] = recording.room
            if recording.seconds is not None:
                tables["utt2dur"][name] = recording.seconds
            if recording.labels:
                tables["labels.scp"][name] = recording.labels.absolute()
            if recording.video:
                tables["video.scp"][name] = recording.video.absolute()
            if recording.view_of:
                tables["utt2swap"][name] = f"{recording.view_of} {recording.swap.number}"
        tables["spk2utt"] = {room: " ".join(sorted(names)) for room, names in rooms.items()}

        if "utt2swap" in tables:
            write_table(folder / "utt2swap", tables["utt2swap"])
        else:
            (folder / "utt2swap").unlink(missing_ok=True)
        if self.classes:
            write_classes(folder, self.classes)
        is_mic = any(recording.form == "mic" for recording in self.recordings)
        write_record(
            folder / "data.json", DATA_FORMAT, audio="mic" if is_mic else "foa", **self.notes
        )
        for table in "labels.scp", "video.scp", "utt2dur", "utt2spk", "spk2utt", "wav.scp":
            write_table(folder / table, tables[table])

    @classmethod
    def read_in(cls, form: AudioFormat, folder: Path) -> "DataDir":
        data = cls.read(folder, form)
        if (held := data.recordings[0].form) != form:
            raise SeldError(f"{folder}: holds {held.upper()} audio; set the format to {held}")
        return data

    @classmethod
    def read(cls, folder: Path, form: AudioFormat = "foa") -> "DataDir":
        """Only wav.scp is required. `form` counts only where there is no data.json to tell."""
        if not (folder / "wav.scp").is_file():
            raise SeldError(f"{folder}: not a data directory, for it has no wav.scp")
        if (folder / "segments").exists():
            raise SeldError(f"{folder / 'segments'}: not supported; list whole files in wav.scp")
        audio = read_table(folder / "wav.scp")
        if not audio:
            raise SeldError(f"{folder / 'wav.scp'}: lists no recordings")

        def optional(name: str) -> dict[str, str]:
            table = read_table(folder / name) if (folder / name).exists() else {}
            if strays := sorted(table.keys() - audio.keys()):
                raise SeldError(f"{folder / name}: not in wav.scp: {some_of(strays)}")
            return table

        rooms, seconds, swaps = optional("utt2spk"), optional("utt2dur"), optional("utt2swap")
        labels, videos = optional("labels.scp"), optional("video.scp")
        notes = read_record(folder / "data.json", DATA_FORMAT)
        form = notes.pop("audio", "foa") if (folder / "data.json").exists() else form
        recordings = [
            Recording(
                name,
                audio[name],
                rooms.get(name, name),
                _seconds(folder, name, seconds[name]) if name in seconds else None,
                Path(labels[name]) if name in labels else None,
                Path(videos[name]) if name in videos else None,
                *_view(folder, name, swaps.get(name)),
                form=form,
            )
            for name in sorted(audio)
        ]
        classes = read_classes(folder / CLASS_LIST) if (folder / CLASS_LIST).exists() else ()
        return cls(recordings, classes, notes)


def _seconds(folder: Path, name: str, text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise SeldError(f"{folder / 'utt2dur'}: {name} has '{text}', which is not a duration")


def _view(folder: Path, name: str, text: str | None) -> tuple[Swap, str | None]:
    if text is None:
        return IDENTITY, None
    match text.split():
        case [original, number] if number in [str(swap.number) for swap in SWAPS]:
            return SWAPS[int(number) - 1], original
    raise SeldError(f"{folder / 'utt2swap'}: {name} needs a recording and a swap from 1 to 8")
