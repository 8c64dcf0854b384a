"""The training loop."""

import json
import logging
import math
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from tensorboardX import SummaryWriter
from torch import Tensor

from seld.devices import compute_dtype
from seld.errors import SeldError
from seld.inference.model_file import MODEL_NAME, ModelFile
from seld.inference.predictor import Predictor
from seld.inference.spec import ModelSpec
from seld.io.files import atomic_path, write_text
from seld.loading.batches import Batch, Reader, Sampler
from seld.loading.examples import FeatureSet
from seld.progress import time_left
from seld.training.curves import CURVES_FOLDER
from seld.training.learner import Learner
from seld.training.schedule import tri_stage
from seld.training.settings import PhaseSettings
from seld.training.start import initialise
from seld.training.team import ALONE, Team
from seld.training.validation import validate

log = logging.getLogger(__name__)

CHECKPOINT_NAME = "checkpoint.safetensors"
SECONDS_BETWEEN_REPORTS = 30


@dataclass
class Progress:
    step: int = 0
    best_step: int = 0
    best_f: float = -1.0
    without_gain: int = 0  # validations in a row
    halvings: int = 0


class Trainer:
    """Leaves the weights with the best validation F, or the last, and a checkpoint to resume."""

    def __init__(
        self,
        folder: Path,
        spec: ModelSpec,
        settings: PhaseSettings,
        sets: Sequence[FeatureSet],
        valid: FeatureSet,
        seed: int,
        team: Team = ALONE,
    ) -> None:
        self.folder, self.settings, self.sets, self.valid = folder, settings, sets, valid
        self.seed, self.team, self.progress = seed, team, Progress()
        torch.manual_seed(seed)
        self.predictor = Predictor(spec, settings.precision)
        self.learner = Learner(self.predictor, settings, team)
        self.sampler = Sampler(sets, settings.shares, settings.crop_frames, seed)
        self.reader = Reader(
            settings.crop_frames, len(spec.classes), self.predictor.shape.visual_size, spec.distance
        )
        self.steps = settings.total_steps(self.sampler.crops_an_epoch)

    def run(self, initial: Sequence[Path] = ()) -> Progress:
        """It starts from the initial models, of which later ones override earlier ones."""
        if (path := self.folder / CHECKPOINT_NAME).exists():
            checkpoint = ModelFile.read(path)
            self.learner.restore(checkpoint, path)
            self.progress = Progress(**json.loads(checkpoint.notes["progress"]))
            log.info("resuming after step %d", self.progress.step)
        else:
            listing = initialise(self.predictor, self.sets, initial)
            if listing and self.team.leads:
                write_text(self.folder / "tensors.tsv", listing)
        self._describe()
        # purge_step hides the curves that an interrupted run drew beyond its last checkpoint.
        curves, step = str(self.folder / CURVES_FOLDER), self.progress.step
        writer = SummaryWriter(curves, purge_step=step + 1, write_to_disk=self.team.leads)
        with closing(writer), _noting_termination() as terminations:
            self._train(writer, terminations)
        log.info("kept step %d: validation F %.3f", self.progress.best_step, self.progress.best_f)
        return self.progress

    def _describe(self) -> None:
        device, network = self.predictor.device, self.settings.network
        size = sum(parameter.numel() for parameter in self.predictor.model.parameters())
        dtype = compute_dtype(device, self.settings.precision)
        where = f"{self.team.size} x {device}" if self.team.size > 1 else device
        log.info("%s, %.2f M parameters, on %s in %s", network, size / 1e6, where, dtype)
        if self.learner.is_compiled:
            log.info("the first step compiles it, which takes minutes; compile: false spares that")
        examples = sum(map(len, self.sets))
        if self.settings.uses_video and (blind := examples - sum(s.with_video for s in self.sets)):
            log.info("%d of %d examples have no video, and train without", blind, examples)

    def _batches(self) -> Iterator[Iterator[Batch]]:
        """For each remaining step, the parts of this process's share of its batch."""
        size, team = self.settings.batch_size, self.team
        part_size = self.settings.micro_batch_size or size
        starts, steps = (
            range(0, len(team.own(size)), part_size),
            range(self.progress.step, self.steps),
        )
        drawn = (self.sampler.crops(step, size)[team.rank :: team.size] for step in steps)
        parts = (crops[start : start + part_size] for crops in drawn for start in starts)
        batches = self.reader.ahead(parts, pinned=self.predictor.device.type == "cuda")
        return (islice(batches, len(starts)) for _ in steps)

    def _train(self, writer: SummaryWriter, terminations: list[int]) -> None:
        progress, settings, losses = self.progress, self.settings, []
        first_step, started = progress.step, time.monotonic()
        reported = started
        for batch in self._batches():
            if settings.patience and progress.without_gain >= settings.patience:
                log.info("stopping early: %d validations without a better F", settings.patience)
                return
            # A resumed run then draws the same masks, with no generator state to store.
            seeds = np.random.SeedSequence([self.seed, progress.step, self.team.rank])
            torch.manual_seed(seeds.generate_state(1)[0])
            rate = settings.learning_rate * tri_stage(progress.step, self.steps, settings.schedule)
            rate /= 2**progress.halvings
            losses.append(self.learner.step(batch, rate))
            progress.step += 1

            due = progress.step % settings.validate_every == 0 or progress.step == self.steps
            is_late = time.monotonic() - reported >= SECONDS_BETWEEN_REPORTS
            stopping, reporting = self.team.total([bool(terminations), is_late])  # all or none
            if due or stopping or reporting:
                loss, losses, reported = self._mean_loss(losses), [], time.monotonic()
                writer.add_scalar("train/loss", loss, progress.step)
                writer.add_scalar("train/learning_rate", rate, progress.step)
                left = time_left(started, progress.step - first_step, self.steps - first_step)
                log.info("step %d of %d: loss %.4f, %s left", progress.step, self.steps, loss, left)
            if due:
                self._validate(writer)
            if due or stopping:
                notes = {"progress": json.dumps(asdict(progress))}
                self._save(self.learner.checkpoint(notes), CHECKPOINT_NAME)
            if stopping:
                raise SeldError(f"stopped after step {progress.step}; run again to resume")

    def _mean_loss(self, losses: list[Tensor]) -> float:
        values = self.team.total(torch.stack(losses).tolist()).tolist()
        for number, value in enumerate(values, self.progress.step - len(values)):
            if not math.isfinite(value):
                path = self.folder / "bad_batch.safetensors"
                crops = self.sampler.crops(number, self.settings.batch_size)
                listed = json.dumps([(c.features[c.number].name, c.start) for c in crops])
                with atomic_path(path) as partial:
                    tensors = self.reader.batch(crops)._asdict()
                    safetensors.torch.save_file(tensors, partial, {"crops": listed})
                raise SeldError(
                    f"the loss is {value} at step {number + 1}; its batch is in {path}. "
                    "Lower learning_rate, or set clip_norm or precision: fp32"
                )
        return sum(values) / len(values)

    def _validate(self, writer: SummaryWriter) -> None:
        progress, scores = self.progress, validate(self.predictor, self.valid, self.team)
        for name, value in scores.items():
            if math.isfinite(value):
                writer.add_scalar(f"valid/{name}", value, progress.step)
        log.info("validation: F %(F).3f, DOAE %(DOAE).1f, RDE %(RDE).3f", scores)
        # Until a network first detects something, its F says nothing of its progress.
        stalled = progress.best_f > 0 and scores["F"] <= progress.best_f
        progress.without_gain = progress.without_gain + 1 if stalled else 0
        if progress.without_gain and (halve_after := self.settings.schedule.halve_after):
            progress.halvings += progress.without_gain % halve_after == 0
        if scores["F"] >= progress.best_f or self.settings.keep == "last":
            progress.best_step, progress.best_f = progress.step, scores["F"]
            notes = {"step": str(progress.step), "validation_f": f"{scores['F']:.4f}"}
            self._save(ModelFile(self.predictor.spec, self.predictor.weights(), notes), MODEL_NAME)

    def _save(self, file: ModelFile, name: str) -> None:
        if not all(np.isfinite(values).all() for values in file.weights.values()):
            raise SeldError(f"the weights are not finite at step {self.progress.step}; not saved")
        if self.team.leads:
            file.write(self.folder / name)
        self.team.total(0)  # none ends, and so has the leader killed, before the file is whole


@contextmanager
def _noting_termination() -> Iterator[list[int]]:
    """Turn SIGTERM and SIGINT into a note, so that the step in hand is finished and saved."""
    received: list[int] = []
    before = {
        number: signal.signal(number, lambda signal_number, _: received.append(signal_number))
        for number in (signal.SIGTERM, signal.SIGINT)
    }
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
