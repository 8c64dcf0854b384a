"""Kaldi data directories."""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from seld.errors import SeldError
from seld.io.audio import is_pipe
from seld.io.files import read_record, write_record
from seld.io.recording import Recording, declared
from seld.io.segments import Segment
from seld.io.tables import CLASS_LIST, read_classes, read_table, write_classes, write_table
from seld.spatial import CONVENTIONS, IDENTITY, SWAPS, Ambisonics, AudioFormat, Swap

DATA_FORMAT = 1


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

    def augmented(self) -> DataDir:
        """All eight views of every recording. No audio or video is copied."""
        if any(recording.view_of for recording in self.recordings):
            raise SeldError("these recordings are swapped views already")
        views = [recording.view(swap) for recording in self.recordings for swap in SWAPS]
        return replace(self, recordings=views)

    def write(self, folder: Path) -> None:
        tables = self._tables()
        for rare in "utt2swap", "segments":
            if rare in tables:
                write_table(folder / rare, tables[rare])
            else:
                (folder / rare).unlink(missing_ok=True)
        if self.classes:
            write_classes(folder, self.classes)
        is_mic = any(recording.form == "mic" for recording in self.recordings)
        kind = {"audio": "mic" if is_mic else "foa"}
        if ambisonics := self.recordings and self.recordings[0].ambisonics:
            kind["ambisonics"] = str(ambisonics)
        write_record(folder / "data.json", DATA_FORMAT, **kind, **self.notes)
        for table in "labels.scp", "video.scp", "utt2dur", "utt2spk", "spk2utt", "wav.scp":
            write_table(folder / table, tables[table])

    def _tables(self) -> dict[str, dict[str, object]]:
        tables: dict[str, dict[str, object]] = defaultdict(dict)
        rooms = defaultdict(list)
        for recording in self.recordings:
            name, audio = recording.name, recording.audio
            part = recording.segment or Segment(name, 0, None)
            rooms[recording.room].append(name)
            tables["wav.scp"][part.recording] = audio if is_pipe(audio) else Path(audio).absolute()
            tables["utt2spk"][name] = recording.room
            if recording.segment:
                tables["segments"][name] = part
            if recording.seconds is not None:
                tables["utt2dur"][name] = recording.seconds
            for table, path, is_cut in (
                ("labels.scp", recording.labels, part.cuts_labels),
                ("video.scp", recording.video, part.cuts_video),
            ):
                if path:
                    tables[table][part.recording if is_cut else name] = path.absolute()
            if recording.view_of:
                tables["utt2swap"][name] = f"{recording.view_of} {recording.swap.number}"
        tables["spk2utt"] = {room: " ".join(sorted(names)) for room, names in rooms.items()}
        return tables

    def declared(self, ambisonics: Ambisonics | None) -> DataDir:
        return replace(self, recordings=declared(self.recordings, ambisonics))

    @classmethod
    def read_in(cls, form: AudioFormat, folder: Path) -> DataDir:
        data = cls.read(folder, form)
        if (held := data.recordings[0].form) != form:
            raise SeldError(f"{folder}: holds {held.upper()} audio; set the format to {held}")
        return data

    @classmethod
    def read(cls, folder: Path, form: AudioFormat = "foa") -> DataDir:
        """Only wav.scp is required. `form` counts only where there is no data.json to tell."""
        if not (folder / "wav.scp").is_file():
            raise SeldError(f"{folder}: not a data directory, for it has no wav.scp")

        def table[Value](
            name: str, parse: Callable[[str], Value], *keys: Container[str]
        ) -> dict[str, Value]:
            return read_table(folder / name, parse, keys) if (folder / name).exists() else {}

        audio = table("wav.scp", str)
        segments = table("segments", partial(Segment.parse, recordings=audio))
        names = segments if (folder / "segments").exists() else audio
        if not names:
            raise SeldError(f"{folder}: lists no recordings")
        rooms, seconds = table("utt2spk", str, names), table("utt2dur", _seconds, names)
        labels, videos = (table(name, Path, names, audio) for name in ("labels.scp", "video.scp"))
        views = table("utt2swap", _view, names)
        notes = read_record(record := folder / "data.json", DATA_FORMAT)
        form = notes.pop("audio", "foa") if record.exists() else form
        ambisonics = notes.pop("ambisonics", None)
        if form not in get_args(AudioFormat) or ambisonics not in (None, *CONVENTIONS):
            raise SeldError(f"{record}: names an unknown kind of audio")

        recordings = []
        for name in sorted(names):
            whole = segments[name].recording if (segment := segments.get(name)) else name
            if segment:
                cuts = (whole in t and (whole == name or name not in t) for t in (labels, videos))
                segment = Segment(whole, segment.start, segment.end, *cuts)
            recordings.append(
                Recording(
                    name,
                    audio[whole],
                    rooms.get(name, whole),
                    seconds.get(name),
                    labels.get(name) or labels.get(whole),
                    videos.get(name) or videos.get(whole),
                    *views.get(name, (IDENTITY, None)),
                    form=form,
                    ambisonics=ambisonics,
                    segment=segment,
                )
            )
        classes = read_classes(folder / CLASS_LIST) if (folder / CLASS_LIST).exists() else ()
        return cls(recordings, classes, notes)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise ValueError("a duration")


def _view(text: str) -> tuple[Swap, str | None]:
    match text.split():
        case [original, number] if number in [str(swap.number) for swap in SWAPS]:
            return SWAPS[int(number) - 1], original
    raise ValueError("a recording and a swap from 1 to 8")
