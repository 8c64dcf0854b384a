"""A data directory of simulated scenes, which several tasks may render at once."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from seld.errors import SeldError
from seld.events.forms import to_csv
from seld.events.table import FRAMES_PER_SECOND
from seld.io.audio import write_audio
from seld.io.datadir import DataDir, Recording
from seld.io.files import read_record, write_record, write_text
from seld.io.video import write_video
from seld.simulation.bank import SoundBank
from seld.simulation.settings import SceneSettings
from seld.spatial import FOA_CHANNELS
from seld.stamps import stamp

SCENES_FORMAT = 1


@dataclass(frozen=True)
class SceneRecipe:
    """A scene depends on this and on its own number, and on nothing else."""

    bank: SoundBank
    settings: SceneSettings
    seed: int
    video: bool

    def render(self, number: int, recording: Recording) -> None:
        # SciPy's filters take a second to import, which a rerun with nothing to do is spared.
        from seld.simulation.pictures import render_pictures
        from seld.simulation.scene import Scene
        from seld.simulation.sound import render_audio

        rng = np.random.default_rng([self.seed, self.video, number])
        scene = Scene.draw(rng, self.bank, self.settings)
        write_audio(Path(recording.audio), [render_audio(scene, rng)], FOA_CHANNELS, "PCM_16")
        if recording.video:
            pictures = render_pictures(scene, self.settings.video_height, rng)
            write_video(recording.video, pictures, FRAMES_PER_SECOND)
        assert recording.labels
        write_text(recording.labels, to_csv(scene.events()))


@dataclass(frozen=True)
class SceneSet:
    folder: Path
    recipe: SceneRecipe
    count: int

    @cached_property
    def recordings(self) -> list[Recording]:
        prefix = f"{'av' if self.recipe.video else 'audio'}{self.recipe.seed}"
        return [self._recording(f"{prefix}_scene{number:06d}") for number in range(self.count)]

    def claim(self) -> None:
        """Refuse a folder that holds other data, which would be mixed in or overwritten."""
        path, ours = self.folder / "scenes.json", stamp(self.recipe)
        theirs = read_record(path, SCENES_FORMAT).get("stamp")
        if theirs != ours and (theirs or (self.folder / "wav.scp").exists()):
            raise SeldError(
                f"{self.folder}: holds data made from other sounds or settings; "
                "choose another folder, or delete this one"
            )
        if not theirs:
            self.recipe.bank.check()
            write_record(path, SCENES_FORMAT, stamp=ours)

    def pending(self) -> list[int]:
        return [
            number
            for number, scene in enumerate(self.recordings)
            if not all(
                path.exists() for path in (Path(scene.audio), scene.labels, scene.video) if path
            )
        ]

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
