"""Stages 5 and 6: training, unless the same model is there already."""

import logging
import shutil
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path

from seld.errors import SeldError
from seld.inference.model_file import MODEL_NAME
from seld.io.files import atomic_folder, exclusive, read_record, write_record
from seld.recipe.run import RUN_FORMAT, Run
from seld.recipe.sets import Sets
from seld.recipe.share import Share
from seld.recipe.smoke import for_a_cpu
from seld.representations.settings import DecodeSettings
from seld.stamps import stamp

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
        *self.sets, self.valid = (
            sets.features(data, self.settings.uses_video) for data in (*self.settings.data, "valid")
        )
        has_earlier = name == "finetune" and self.system.pretrain
        self.earlier = Phase(sets, "pretrain") if has_earlier else None
        data = [features.stamp for features in (*self.sets, self.valid)]
        self.stamp: str = stamp(
            self.spec, self.settings, self.system.seed, data, self.earlier and self.earlier.stamp
        )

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

    def train(self) -> None:
        from seld.devices import best_device  # only now is torch needed
        from seld.training.trainer import Trainer

        initial, settings = self.earlier.model() if self.earlier else None, self.settings
        if self.smoke and best_device().type == "cpu":
            settings = for_a_cpu(settings)
        seed = self.system.seed + STAGES[self.name] * 2**24  # so the phases draw other batches
        trainer = Trainer(self.folder, self.spec, settings, self.sets, self.valid, seed)
        record = read_record(self.record, RUN_FORMAT)
        if record.get("stamp") != self.stamp or "best_step" in record:
            self._set_aside()
        write_record(self.record, RUN_FORMAT, stamp=self.stamp)
        outcome = trainer.run(initial)
        write_record(self.record, RUN_FORMAT, stamp=self.stamp, **asdict(outcome))

    def _set_aside(self) -> None:
        if any(self.folder.glob("*.safetensors")):
            names = (self.folder.with_name(f"{self.name}.old{number}") for number in count(1))
            kept = self.folder.rename(next(name for name in names if not name.exists()))
            log.info("the settings or data have changed; the earlier model is kept in %s", kept)


def pending(run: Run, share: Share, name: str) -> Phase | None:
    phase = Phase(Sets(run), name) if name in run.system.phases else None
    return phase if phase and not phase.is_done() else None


def train(run: Run, share: Share, name: str) -> None:
    with exclusive(run.folder / f".{name}.lock", "training this model"):
        if (phase := pending(run, share, name)) and not phase.adopt_twin():
            phase.train()
