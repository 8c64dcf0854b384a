"""From the name of a set to its data directory and its dumps.

A folder's name ends in a stamp of its settings, so systems share it exactly where those agree.
"""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from seld.errors import SeldError
from seld.features.dump import AudioDump, Dump, VisualDump
from seld.io.datadir import DATA_FORMAT, DataDir
from seld.io.files import read_record
from seld.io.recording import view_name
from seld.loading.examples import FeatureSet
from seld.recipe.corpus import preparation_notes, synthetic_notes
from seld.recipe.materials import Materials
from seld.recipe.run import Run
from seld.recipe.sources import SYNTHETIC
from seld.simulation.scene_set import SceneSet
from seld.spatial import IDENTITY, SWAPS
from seld.stamps import NAME_DIGITS, stamp

AUGMENTED = "_aug"
SIMULATED = "sim_"


def original_of(name: str) -> str:
    return name.removesuffix(AUGMENTED)


class Sets:
    def __init__(self, run: Run) -> None:
        self.run, self.system = run, run.system
        self._read: dict[str, DataDir] = {}
        self._audio: dict[str, AudioDump] = {}
        self.materials = Materials(run, partial(self.data, "train"))
        self._notes_for = cache(partial(preparation_notes, run))  # one scan serves all three splits

    @property
    def simulated(self) -> list[str]:
        originals = {original_of(name) for name in self.system.training_sets}
        return sorted(name for name in originals if name.startswith(SIMULATED))

    def scene_count(self, name: str) -> int:
        settings = self.system.simulation
        return settings.video_scenes if name == "sim_video" else settings.audio_scenes

    def scenes(self, name: str) -> SceneSet:
        recipe, count = self.materials.recipe(video=name == "sim_video"), self.scene_count(name)
        folder = self.run.data / f"{name}_{stamp(recipe, count)[:NAME_DIGITS]}"
        return SceneSet(folder, recipe, count)

    def folder(self, name: str) -> Path:
        if name.endswith(AUGMENTED):
            return Path(f"{self.folder(original_of(name))}{AUGMENTED}")
        return self.scenes(name).folder if name.startswith(SIMULATED) else self.run.data / name

    def data(self, name: str) -> DataDir:
        """Of an original set."""
        if name not in self._read:
            folder, stage = self.folder(name), 2 if name.startswith(SIMULATED) else 1
            data = DataDir.read(folder) if (folder / "wav.scp").exists() else None
            if data is None or not self._is_current(name, data):
                raise SeldError(f"{folder}: missing, or made from other inputs; run stage {stage}")
            self._read[name] = data
        return self._read[name]

    def features(self, name: str, with_video: bool) -> FeatureSet:
        """Read from the tables alone, and so quickly. `require_dumped` says if they are current."""
        original = original_of(name)
        visual = self._dump_folder(name, "visual", self.system.visual_features)
        is_filmed = with_video and (self.folder(original) / "video.scp").stat().st_size > 0
        return FeatureSet(
            self.folder(original),
            self.audio_folder(original),
            self.system.audio_features,
            visual if is_filmed else None,
            is_swapped=name != original,
        )

    def require_dumped(self, name: str, with_video: bool) -> None:
        for dump in self._dumps(name, with_video):
            if dump and dump.arks:
                dump.require_finished()

    def stamp(self, name: str, with_video: bool) -> str:
        """Of all that training reads of a set."""
        audio, visual = self._dumps(name, with_video)
        names = [recording.name for recording in audio.recordings]
        views: Iterator[tuple[str, int]] = ((original, IDENTITY.number) for original in names)
        if name.endswith(AUGMENTED):  # in the order of their own table
            names.sort(key=partial(view_name, swap=IDENTITY))
            views = ((view_name(n, swap), swap.number) for n in names for swap in SWAPS)
        labels = {recording.name: recording.labels for recording in audio.recordings}
        return stamp(views, labels, audio.stamp, visual and visual.stamp)

    def _dumps(self, name: str, with_video: bool) -> tuple[AudioDump, VisualDump | None]:
        """Swapped views are derived from the originals, so that their long tables stay unread."""
        audio = self._audio_dump(original_of(name))
        if not (self.folder(name) / "wav.scp").exists():
            raise SeldError(f"{self.folder(name)}: missing; run stage 3")
        if not with_video:
            return audio, None
        filmed = DataDir([recording for recording in audio.recordings if recording.video])
        views = (filmed.augmented() if name.endswith(AUGMENTED) else filmed).recordings
        folder = self._dump_folder(name, "visual", self.system.visual_features)
        return audio, VisualDump(folder, views, self.system.visual_features)

    def _audio_dump(self, name: str) -> AudioDump:
        if name not in self._audio:
            recordings, settings = self.data(name).recordings, self.system.audio_features
            self._audio[name] = AudioDump(self.audio_folder(name), recordings, settings)
        return self._audio[name]

    def dumps(self) -> list[tuple[str, Dump]]:
        """Each dump that the system reads, after the name of a set that it serves."""
        found: dict[Path, tuple[str, Dump]] = {}
        for phase_name, phase in self.system.phases.items():
            held_out = ["valid", "test"] if phase_name == self.system.last_phase else ["valid"]
            for name in *phase.data, *held_out:
                for dump in self._dumps(name, phase.uses_video):
                    if dump and dump.arks:
                        found[dump.folder] = name, dump
        return list(found.values())

    def origin(self, name: str) -> str:
        """The folder of the corpus that a set comes from. Nothing, for a simulated one."""
        notes = read_record(self.folder(original_of(name)) / "data.json", DATA_FORMAT)
        return notes.get("corpus", "")

    def audio_folder(self, name: str) -> Path:
        return self._dump_folder(name, "audio", self.system.audio_features)

    def _dump_folder(self, name: str, kind: str, settings: object) -> Path:
        split = None
        if not name.startswith(SIMULATED):  # data/train and its kin have no stamp in their names
            split = Path(self.origin(name)).name, self.system.corpus
        ending = stamp(settings, split)[:NAME_DIGITS]
        return self.run.dump / f"{self.folder(name).name}_{kind}_{ending}"

    def _is_current(self, name: str, data: DataDir) -> bool:
        if name.startswith(SIMULATED):
            return True  # its folder's name vouches for it
        if name == SYNTHETIC:
            folder = self.run.given.synthetic or Path(data.notes["corpus"])
            return synthetic_notes(self.run, folder).items() <= data.notes.items()
        corpus = self.run.given.corpus or data.notes.get("corpus")
        return corpus is not None and self._notes_for(Path(corpus)).items() <= data.notes.items()
