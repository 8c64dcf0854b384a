"""Stages 5 and 6: training, unless the same model is there already."""

import gc
import logging
import shutil
from dataclasses import asdict, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from seld.errors import SeldError
from seld.inference.model_file import MODEL_NAME, ModelFile
from seld.io.files import atomic_folder, exclusive, read_record, write_record
from seld.recipe.run import RUN_FORMAT, Run
from seld.recipe.sets import Sets
from seld.recipe.share import Share
from seld.recipe.smoke import for_a_cpu
from seld.representations.settings import DecodeSettings
from seld.stamps import stamp
from seld.training.nodes import Node
from seld.training.transfer import require_fit

if TYPE_CHECKING:
    from seld.training.team import Team

log = logging.getLogger(__name__)

STAGES = {"pretrain": 5, "finetune": 6}
RECORD = "training.json"


class Phase:
    def __init__(self, sets: Sets, name: str) -> None:
        self.name, self.system, self.settings = name, sets.system, sets.system.phases[name]
        self.folder, self.smoke = sets.run.folder / name, sets.run.smoke
        self.record = self.folder / RECORD
        # Validation decodes with the defaults, so that a new threshold needs no new training.
        self.spec = replace(self.system.spec(self.settings), decode=DecodeSettings())
        has_earlier = name == "finetune" and self.system.pretrain
        self.earlier = Phase(sets, "pretrain") if has_earlier else None
        self.sets, self.start = sets, starting_model(sets.run)
        self.data = *self.settings.data, "valid"

    @cached_property
    def data_stamps(self) -> list[str]:
        """This looks at every source file, so only the first of a team asks for it."""
        return [self.sets.stamp(name, self.settings.uses_video) for name in self.data]

    @cached_property
    def stamp(self) -> str:
        before = self.earlier and self.earlier.stamp
        seed = self.system.seed
        return stamp(self.spec, self.settings, seed, self.data_stamps, before, *self.start)

    def is_done(self, folder: Path | None = None) -> bool:
        folder = folder or self.folder
        record = read_record(folder / RECORD, RUN_FORMAT)
        finished = record.get("stamp") == self.stamp and "best_step" in record
        return finished and (folder / MODEL_NAME).exists()

    def model(self) -> Path:
        if not self.is_done():
            raise SeldError(
                f"{self.folder}: holds no model trained with these settings and data; "
                f"run stage {STAGES[self.name]}, or repeat the options that it was trained with"
            )
        return self.folder / MODEL_NAME

    def adopt_twin(self) -> bool:
        """Copy this very model if another system has trained it, as many share a pre-training."""
        others = sorted(self.folder.parent.parent.glob(f"*/{self.name}*"))
        if twin := next(filter(self.is_done, others), None):
            self._set_aside()
            shutil.rmtree(self.folder, ignore_errors=True)
            with atomic_folder(self.folder) as partial:
                skipped = shutil.ignore_patterns(".*", "checkpoint.*")
                shutil.copytree(twin, partial, ignore=skipped, dirs_exist_ok=True)
            log.info("%s has the same settings and data, so its model is copied", twin)
        return twin is not None

    def begin(self) -> None:
        """Check the inputs, and only then clear the folder of another training's results."""
        if self.earlier:
            self.earlier.model()
        for name in self.data:
            self.sets.require_dumped(name, self.settings.uses_video)
        record = read_record(self.record, RUN_FORMAT)
        if record.get("stamp") != self.stamp or "best_step" in record:
            self._set_aside()
        write_record(self.record, RUN_FORMAT, stamp=self.stamp)

    def train(self, team: Team) -> None:
        from seld.devices import best_device
        from seld.training.trainer import Trainer

        settings = self.settings
        if self.smoke and best_device().type == "cpu":
            settings = for_a_cpu(settings, team.size)
        seed = self.system.seed + STAGES[self.name] * 2**24  # so the phases draw other batches
        *sets, valid = (self.sets.features(name, settings.uses_video) for name in self.data)
        # A starting model also serves the second phase, for what the first network lacks.
        initial = self.start + ([self.earlier.folder / MODEL_NAME] if self.earlier else [])
        outcome = Trainer(self.folder, self.spec, settings, sets, valid, seed, team).run(initial)
        if team.leads:
            begun = read_record(self.record, RUN_FORMAT)
            write_record(self.record, RUN_FORMAT, **begun, **asdict(outcome))

    def _set_aside(self) -> None:
        if any(self.folder.glob("[!.]*.safetensors")):
            names = (self.folder.with_name(f"{self.name}.old{number}") for number in count(1))
            kept = self.folder.rename(next(name for name in names if not name.exists()))
            log.info("the settings or data have changed; the earlier model is kept in %s", kept)


def pending(run: Run, share: Share, name: str) -> Phase | None:
    phase = Phase(Sets(run), name) if name in run.system.phases else None
    return phase if phase and not phase.is_done() else None


def train(run: Run, share: Share, name: str) -> None:
    """One task for each node. The first decides whether there is work, and holds the lock."""
    meeting = run.folder / "log" / f".{name}.{share.launch}.json"
    node = Node(share.job, share.jobs, share.processes, meeting)
    worker = ["stage", f"{name}-process", str(run.folder)]
    if node.number > 1:
        node.join(worker)
        return
    with node.hosting(), exclusive(run.folder / f".{name}.lock", "training this model"):
        if not (phase := pending(run, share, name)) or phase.adopt_twin():
            return
        if (processes := node.nodes * node.processes) > phase.settings.batch_size:
            raise SeldError(f"{name}.batch_size is too small to share among {processes} processes")
        phase.begin()
        phase = Phase(Sets(run), name)  # without the lists that the checks have built
        gc.collect()
        if node.is_alone:
            from seld.training.team import ALONE  # only now is torch needed

            phase.train(ALONE)
        else:
            node.host(worker)


def train_in_team(run: Run, name: str) -> None:
    from seld.training.team import joined

    with joined() as team:
        Phase(Sets(run), name).train(team)


def starting_model(run: Run) -> list[Path]:
    """The one that `init` names, if any."""
    if not run.system.init:
        return []
    path = Path(run.system.init).expanduser()
    if path.resolve().is_relative_to(run.folder.resolve()):
        raise SeldError(f"init: {path} would be overwritten by this very run; use --tag")
    theirs = ModelFile.read(path).spec
    for phase in run.system.phases.values():
        require_fit(theirs, run.system.spec(phase), path)
    return [path]
