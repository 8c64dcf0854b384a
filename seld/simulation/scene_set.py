"""A data directory of simulated scenes, which several tasks may render at once."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seld.errors import SeldError
from seld.events.forms import to_csv
from seld.events.table import FRAMES_PER_SECOND
from seld.io.audio import write_audio
from seld.io.datadir import DataDir
from seld.io.files import link_or_copy, read_record, write_record, write_text
from seld.io.recording import Recording
from seld.io.video_writing import write_video
from seld.progress import check_all
from seld.rooms.conversion import convert
from seld.rooms.measured import load_room, stored_at
from seld.rooms.room import Room
from seld.rooms.survey import Survey
from seld.simulation.bank import SoundBank
from seld.simulation.pictures import PictureBank
from seld.simulation.settings import SceneSettings
from seld.simulation.sox import require_sox
from seld.spatial import FOA_CHANNELS
from seld.stamps import stamp

if TYPE_CHECKING:
    from seld.simulation.scene import Scene

SCENES_FORMAT = 1


@dataclass(frozen=True)
class SceneRecipe:
    """A scene depends on this and on its own number, and on nothing else."""

    bank: SoundBank
    settings: SceneSettings
    seed: int
    video: bool
    measured: tuple[Survey, ...] = ()
    shoeboxes: bool = True  # with measured rooms too, each kind gets half of the scenes
    pictures: PictureBank | None = None
    held_out: bool = False  # test scenes, which repeat no training scene's layout
    room_store: Path = field(default=Path(), compare=False)  # for the converted measurements

    def unconverted(self) -> list[Survey]:
        return [s for s in self.measured if not stored_at(s, self.room_store).exists()]

    def convert_rooms(self) -> None:
        check_all(lambda s: convert(s, stored_at(s, self.room_store)), self.unconverted(), "rooms")

    def check(self) -> None:
        if self.settings.uses_sox:
            require_sox()
        self.bank.check()
        if self.pictures:
            self.pictures.check()

    def draw(self, number: int) -> tuple[Scene, np.random.Generator]:
        """The scene, and the generator to render it with."""
        from seld.simulation.scene import Scene  # SciPy is slow to import; a rerun is spared it

        rng = np.random.default_rng([self.seed, self.video + 2 * self.held_out, number])
        return Scene.draw(rng, self.bank, self._draw_room(rng), self.settings), rng

    def render(self, number: int, recording: Recording) -> None:
        from seld.simulation.sound import render_audio
        from seld.simulation.video import render_pictures

        scene, rng = self.draw(number)
        write_audio(Path(recording.audio), [render_audio(scene, rng)], FOA_CHANNELS, "PCM_16")
        if recording.video:
            pictures = render_pictures(scene, self.settings, self.pictures, rng)
            write_video(recording.video, pictures, FRAMES_PER_SECOND)
        assert recording.labels
        write_text(recording.labels, to_csv(scene.events()))

    def _draw_room(self, rng: np.random.Generator) -> Room:
        from seld.rooms.shoebox import Shoebox

        if not self.measured or (self.shoeboxes and rng.random() < 0.5):
            return Shoebox.draw(rng, self.settings.rt60)
        survey = self.measured[rng.integers(len(self.measured))]
        return load_room(stored_at(survey, self.room_store), survey.noise)


@dataclass(frozen=True)
class SceneSet:
    folder: Path
    recipe: SceneRecipe
    count: int

    @cached_property
    def recordings(self) -> list[Recording]:
        kind = "test_" * self.recipe.held_out + ("av" if self.recipe.video else "audio")
        prefix = f"{kind}{self.recipe.seed}"
        return [self._recording(f"{prefix}_scene{number:06d}") for number in range(self.count)]

    @property
    def record(self) -> Path:
        return self.folder / "scenes.json"

    def is_ready(self) -> bool:
        """Whether `claim` has nothing left to do."""
        return self.record.exists() and not (self.recipe.unconverted() and self.pending())

    def claim(self) -> None:
        """Check the materials. Refuse a folder of other data, which would be mixed in or lost."""
        ours, theirs = stamp(self.recipe), read_record(self.record, SCENES_FORMAT).get("stamp")
        if theirs != ours and (theirs or (self.folder / "wav.scp").exists()):
            raise SeldError(
                f"{self.folder}: holds data made from other sounds, rooms or settings; "
                "choose another folder, or delete this one"
            )
        if not theirs:
            self.recipe.check()
        if self.pending():
            self.recipe.convert_rooms()
        if not theirs:
            write_record(self.record, SCENES_FORMAT, stamp=ours)

    def pending(self) -> list[int]:
        return [n for n, scene in enumerate(self.recordings) if not _is_whole(scene)]

    def adopt(self, folder: Path) -> None:
        """Take the scenes of a set that differs only in its size."""
        other = replace(self, folder=folder)
        if read_record(other.record, SCENES_FORMAT).get("stamp") == stamp(self.recipe):
            for number in self.pending():
                theirs, ours = other.recordings[number], self.recordings[number]
                if _is_whole(theirs):
                    for source, target in zip(_files(theirs), _files(ours), strict=True):
                        link_or_copy(source, target)

    def render(self, number: int) -> None:
        self.recipe.render(number, self.recordings[number])

    def finish(self) -> DataDir:
        if pending := self.pending():
            raise SeldError(f"{self.folder}: {len(pending)} scenes are not rendered yet")
        data = DataDir(self.recordings, self.recipe.bank.classes)
        data.write(self.folder)
        return data

    def _recording(self, name: str) -> Recording:
        return Recording(
            name,
            str(self.folder / "wav" / f"{name}.wav"),
            room=name,
            seconds=self.recipe.settings.seconds,
            labels=self.folder / "labels" / f"{name}.csv",
            video=self.folder / "video" / f"{name}.mp4" if self.recipe.video else None,
        )


def _files(scene: Recording) -> list[Path]:
    return [path for path in (Path(scene.audio), scene.video, scene.labels) if path]


def _is_whole(scene: Recording) -> bool:
    return all(map(Path.exists, _files(scene)))
