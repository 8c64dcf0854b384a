"""Stage 7: the finished model, and its predictions for the test split."""

import logging
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from seld.errors import SeldError
from seld.events.forms import to_csv
from seld.inference.model_file import MODEL_NAME, ModelFile
from seld.io.files import read_record, write_record, write_text
from seld.io.tables import write_classes
from seld.loading.examples import Example, FeatureSet
from seld.progress import progress
from seld.recipe.phases import Phase
from seld.recipe.run import RUN_FORMAT, Run
from seld.recipe.sets import Sets
from seld.recipe.share import Share
from seld.stamps import stamp

log = logging.getLogger(__name__)


class Decoding:
    def __init__(self, run: Run) -> None:
        self.sets = Sets(run)
        self.phase = Phase(self.sets, run.system.last_phase)
        self.test_stamp = self.sets.stamp("test", self.phase.settings.uses_video)
        self.record, self.model = run.decode / "decoding.json", run.folder / MODEL_NAME
        self.stamp = stamp(self.phase.model(), run.system.decode, self.test_stamp)

    @cached_property
    def test(self) -> FeatureSet:
        self.sets.require_dumped("test", self.phase.settings.uses_video)
        return self.sets.features("test", self.phase.settings.uses_video)

    def is_planned(self) -> bool:
        planned = read_record(self.record, RUN_FORMAT).get("stamp") == self.stamp
        return planned and self.model.exists()

    def require_planned(self) -> None:
        if not self.is_planned():
            raise SeldError(f"{self.record.parent}: missing or out of date; run stage 7")


def plan(run: Run) -> None:
    """Write the system's finished model, and clear away another model's predictions."""
    decoding = Decoding(run)
    if not decoding.is_planned():
        log.info("%d test recordings", len(decoding.test))
        trained = ModelFile.read(decoding.phase.model())
        for stale in *run.decode.glob("*.csv"), run.decode / "scores.json":
            stale.unlink(missing_ok=True)
        replace(trained, spec=replace(trained.spec, decode=run.system.decode)).write(decoding.model)
        write_classes(run.decode, trained.spec.classes)
        write_record(decoding.record, RUN_FORMAT, stamp=decoding.stamp)


def pending(run: Run, share: Share) -> list[tuple[Example, Path]]:
    decoding = Decoding(run)
    decoding.require_planned()
    examples = map(decoding.test.__getitem__, share.of(range(len(decoding.test))))
    work = [(example, run.decode / f"{example.name}.csv") for example in examples]
    return [(example, path) for example, path in work if not path.exists()]


def infer(run: Run, share: Share) -> None:
    if work := pending(run, share):
        from seld.inference.predictor import Predictor  # only now is torch needed

        predictor = Predictor.load(run.folder / MODEL_NAME)
        for example, path in progress(work, "inference"):
            events = predictor.predict(example.audio.blocks(), example.visual_rows())
            write_text(path, to_csv(events))
