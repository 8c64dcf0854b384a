"""What a run's scenes are made of: the user's folders, downloads, or cuts of the training split."""

import logging
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from seld.corpora import public_rooms, public_sounds
from seld.corpora.downloads import Download, require_fetched
from seld.errors import SeldError
from seld.io.datadir import DataDir
from seld.io.files import atomic_folder
from seld.progress import progress
from seld.recipe.run import DOWNLOADS, Run
from seld.rooms.search import find_surveys
from seld.rooms.survey import Survey
from seld.simulation.bank import SoundBank, load_clip
from seld.simulation.harvest import harvest_sounds
from seld.simulation.pictures import PictureBank
from seld.simulation.scene_set import SceneRecipe
from seld.simulation.tiles import cut_tiles
from seld.simulation.toy import write_sounds
from seld.stamps import NAME_DIGITS, stamp

log = logging.getLogger(__name__)

PUBLIC_BANK = DOWNLOADS / public_sounds.NAME
WEEDED = PUBLIC_BANK / ".weeded"


class Materials:
    def __init__(self, run: Run, train: Callable[[], DataDir]) -> None:
        """Only the training split is ever cut up."""
        self.run, self.given, self._train = run, run.given, train
        self.settings, self.classes = run.system.simulation, run.system.corpus.classes
        self.with_video = any(name.startswith("sim_video") for name in run.system.training_sets)
        self.uses_public_bank = not self.given.events and self.settings.sounds == "fsd50k_fma"
        self.cuts_sounds = not self.given.events and not self.uses_public_bank
        self.cuts_pictures = (
            self.with_video and not self.given.pictures and self.settings.pictures == "training"
        )
        self.public_rooms = {
            name: DOWNLOADS / folder
            for name, folder in public_rooms.FOLDERS.items()
            if name in self.settings.rooms and not self.given.rirs
        }

    def downloads(self) -> list[Download]:
        rooms = [d for room in self.public_rooms.items() for d in public_rooms.downloads(*room)]
        return rooms + (public_sounds.downloads(PUBLIC_BANK) if self.uses_public_bank else [])

    def unmade(self) -> dict[Path, Callable[[Path], None]]:
        """The folders that are still to be cut out of the training split, and how."""
        makers: dict[Path, Callable[[Path], None]] = {}
        if self.cuts_sounds:
            makers[self._sounds] = self._cut_sounds
        if self.cuts_pictures:
            makers[self._tiles] = self._cut_tiles
        return {folder: make for folder, make in makers.items() if not folder.exists()}

    def make(self) -> None:
        require_fetched(self.downloads())
        for folder, make in self.unmade().items():
            with atomic_folder(folder) as partial:
                make(partial)
        if self.is_unweeded():
            _weed(SoundBank.scan(self._sounds, self.classes))
            WEEDED.touch()

    def is_unweeded(self) -> bool:
        return self.uses_public_bank and not WEEDED.exists()

    def recipe(self, video: bool) -> SceneRecipe:
        require_fetched(self.downloads())
        return SceneRecipe(
            self.bank,
            self.settings.scene,
            self.settings.seed,
            video,
            self.surveys,
            shoeboxes="shoebox" in self.settings.rooms and not self.given.rirs,
            pictures=self.pictures if video else None,
            room_store=self.run.data / "rooms",
        )

    @cached_property
    def bank(self) -> SoundBank:
        return SoundBank.scan(self.given.events or _made(self._sounds), self.classes)

    @cached_property
    def surveys(self) -> tuple[Survey, ...]:
        folders = [self.given.rirs] if self.given.rirs else self.public_rooms.values()
        return tuple(survey for folder in folders for survey in find_surveys(folder))

    @cached_property
    def pictures(self) -> PictureBank | None:
        if self.cuts_pictures:
            return PictureBank.scan(_made(self._tiles), self.classes)
        return PictureBank.of_user(self.given.pictures, self.classes)

    def describe_sounds(self) -> str:
        stand_in = "generated tones" if self.run.smoke else "the training recordings"
        default = "FSD50K and FMA" if self.uses_public_bank else f"{stand_in} (no --events)"
        return str(self.given.events or default)

    @cached_property
    def _sounds(self) -> Path:
        if self.uses_public_bank:
            return PUBLIC_BANK / public_sounds.SOUNDS
        sources = [(r.name, *r.audio_ingredients, r.labels) for r in self._train().recordings]
        return self.run.data / f"sounds_{stamp(sources)[:NAME_DIGITS]}"

    @cached_property
    def _tiles(self) -> Path:
        sources = [(r.name, r.video, r.labels) for r in self._train().recordings if r.video]
        ending = stamp(sources, self.settings.scene.picture_metres)[:NAME_DIGITS]
        return self.run.data / f"pictures_{ending}"

    def _cut_sounds(self, folder: Path) -> None:
        if self.run.smoke:  # its few seconds may hold no source that sounds alone
            write_sounds(folder, len(self.classes), seed=0)
        elif not harvest_sounds(self._train(), folder):
            raise SeldError("no source ever sounds alone in data/train; give --events DIR")

    def _cut_tiles(self, folder: Path) -> None:
        cut_tiles(self._train().recordings, folder, self.settings.scene.picture_metres)


def _made(folder: Path) -> Path:
    if not folder.is_dir():
        raise SeldError(f"{folder}: missing; run stage 2")
    return folder


def _weed(bank: SoundBank) -> None:
    """The public sets hold a few silent or broken files, which nobody should have to find."""
    for path in progress(bank.paths, "trying the sounds"):
        try:
            load_clip(path)
        except SeldError as fault:
            log.info("left out: %s", str(fault).partition(";")[0])
            path.rename(path.with_name(f".{path.name}"))
