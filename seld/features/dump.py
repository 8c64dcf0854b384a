"""Features on disk.

Each recording has its own ark, named by a stamp of its source file and the settings. So an ark
that exists is fresh, any number of tasks can share the work, and a rerun does only what is missing.
"""

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from seld.errors import SeldError
from seld.features import cmvn
from seld.features.audio import HOP, audio_features
from seld.features.settings import AudioFeatureSettings, VisualFeatureSettings
from seld.features.weights import local_file
from seld.io.ark import Matrix, index_ark, write_matrix
from seld.io.files import atomic_path, read_record, write_record
from seld.io.recording import Recording
from seld.io.tables import write_table
from seld.progress import progress
from seld.stamps import stamp

DUMP_FORMAT = 1
Matrices = Iterator[tuple[str, Iterable[np.ndarray]]]


class Dump[Settings: (AudioFeatureSettings, VisualFeatureSettings)](ABC):
    kind: ClassVar[str]

    def __init__(self, folder: Path, recordings: Sequence[Recording], settings: Settings) -> None:
        self.folder, self.recordings = folder, recordings
        self.settings: Settings = settings
        self._arks_folder = folder / "arks"

    @property
    @abstractmethod
    def arks(self) -> dict[Path, list[Recording]]:
        """Every ark that belongs in the folder, with the recordings that it holds."""

    @abstractmethod
    def _matrices(self, recordings: list[Recording]) -> Matrices: ...

    @cached_property
    def stamp(self) -> str:
        return stamp(sorted(ark.name for ark in self.arks))

    def pending(self) -> list[Path]:
        held = read_record(self.folder / "dump.json", DUMP_FORMAT).get("kind", self.kind)
        if held != self.kind:
            raise SeldError(f"{self.folder}: holds {held} features; choose another folder")
        present = set(os.listdir(self._arks_folder)) if self._arks_folder.exists() else ()  # noqa: PTH208
        return [ark for ark in self.arks if ark.name not in present]

    def write(self, ark: Path) -> None:
        with atomic_path(ark) as partial, partial.open("wb") as file:
            for key, blocks in self._matrices(self.arks[ark]):
                write_matrix(file, blocks, key)

    def require_finished(self) -> None:
        record = read_record(self.folder / "dump.json", DUMP_FORMAT)
        if record.get("stamp") != self.stamp or self.pending():
            raise SeldError(f"{self.folder}: missing or out of date; run stage 4")

    def matrices(self) -> dict[str, Matrix]:
        if pending := self.pending():
            name = self.arks[pending[0]][0].original
            raise SeldError(f"{self.folder}: {name} is missing or out of date; run stage 4")
        return {key: matrix for ark in self.arks for key, matrix in index_ark(ark).items()}

    def finish(self, with_cmvn: bool) -> None:
        """Write the tables, and delete the arks that newer ones have replaced."""
        matrices, record = self.matrices(), self.folder / "dump.json"
        statistics = self.folder / "cmvn.ark"
        if read_record(record, DUMP_FORMAT).get("stamp") != self.stamp:
            statistics.unlink(missing_ok=True)
        write_table(self.folder / "feats.scp", {k: m.scp_entry for k, m in matrices.items()})
        write_table(self.folder / "utt2num_frames", {k: m.rows for k, m in matrices.items()})
        write_record(
            record, DUMP_FORMAT, kind=self.kind, stamp=self.stamp, settings=asdict(self.settings)
        )
        for ark in self.folder.glob(f"arks/[!.]*.{'[0-9a-f]' * len(self.stamp)}.ark"):
            if ark not in self.arks:
                ark.unlink(missing_ok=True)
        if with_cmvn and matrices and not statistics.exists():
            listed = list(matrices.values())
            blocks = (block for matrix in progress(listed, "CMVN") for block in matrix.blocks())
            with atomic_path(statistics) as partial, partial.open("wb") as file:
                write_matrix(file, [cmvn.accumulate(blocks, listed[0].columns)])

    def _ark(self, name: str, *ingredients: Any) -> Path:
        readable = name.replace("/", "_").lstrip(".")[:60]
        return self._arks_folder / f"{readable}.{stamp(name, self.settings, ingredients)}.ark"


class AudioDump(Dump[AudioFeatureSettings]):
    kind = "audio"

    @cached_property
    def arks(self) -> dict[Path, list[Recording]]:
        return {self._ark(r.name, r.audio_ingredients, r.swap): [r] for r in self.recordings}

    def _matrices(self, recordings: list[Recording]) -> Matrices:
        for recording in recordings:
            blocks = audio_features(recording.audio_blocks(), self.settings)
            if (first := next(blocks, None)) is None:
                raise SeldError(f"{recording.audio}: shorter than one hop of {HOP} samples")
            yield recording.name, chain([first], blocks)


class VisualDump(Dump[VisualFeatureSettings]):
    """All views of a recording share an ark. Recordings without video have no entry."""

    kind = "visual"
    weights_file: Path | None = None  # where the weights that the settings name have been found

    @cached_property
    def arks(self) -> dict[Path, list[Recording]]:
        views = defaultdict(list)
        for recording in self.recordings:
            if recording.video:
                views[recording.original].append(recording)
        weights = local_file(self.settings.weights)

        def made_from(r: Recording) -> tuple[object, ...]:
            return r.name, r.video, r.seconds, r.swap, *filter(None, [r.segment])

        return {
            self._ark(n, weights, [*map(made_from, group)]): group for n, group in views.items()
        }

    def _matrices(self, recordings: list[Recording]) -> Matrices:
        from seld.features.visual import visual_features  # only now is torch needed

        first = recordings[0]
        assert first.video
        seconds = first.seconds or first.sound.duration()
        settings = replace(self.settings, weights=str(self.weights_file or self.settings.weights))
        swaps = [recording.swap for recording in recordings]
        views = visual_features(first.video, seconds, swaps, settings, start=first.video_start)
        for recording, view in zip(recordings, views, strict=True):
            yield recording.name, [view]
