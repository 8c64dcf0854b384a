"""Stages 7 and 8: predictions for the test split, and their scores."""

import logging
import platform
import shlex
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from seld import __version__
from seld.errors import SeldError
from seld.events.forms import to_csv
from seld.inference.model_file import MODEL_NAME, ModelFile
from seld.io.datadir import DataDir
from seld.io.files import by_name, find_files, read_record, write_json, write_record, write_text
from seld.io.tables import write_classes
from seld.loading.examples import Example, FeatureSet
from seld.metrics.evaluation import ScoringOptions, evaluate
from seld.progress import progress
from seld.recipe.phases import Phase
from seld.recipe.run import DOWNLOADS, RUN_FORMAT, Run
from seld.recipe.sets import Sets
from seld.recipe.share import Share
from seld.recipe.sources import edition
from seld.report.results import write_results
from seld.report.scores import score_tables
from seld.stamps import stamp

log = logging.getLogger(__name__)


class _Decoding:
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
    decoding = _Decoding(run)
    if not decoding.is_planned():
        log.info("%d test recordings", len(decoding.test))
        trained = ModelFile.read(decoding.phase.model())
        for stale in *run.decode.glob("*.csv"), run.decode / "scores.json":
            stale.unlink(missing_ok=True)
        replace(trained, spec=replace(trained.spec, decode=run.system.decode)).write(decoding.model)
        write_classes(run.decode, trained.spec.classes)
        write_record(decoding.record, RUN_FORMAT, stamp=decoding.stamp)


def pending(run: Run, share: Share) -> list[tuple[Example, Path]]:
    decoding = _Decoding(run)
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


def score(run: Run) -> None:
    decoding = _Decoding(run)
    decoding.require_planned()
    test = decoding.sets.data("test")
    distance, segments = run.system.corpus.distance, run.system.scoring.segments
    form = "starss23" if distance else "starss22"
    options = ScoringOptions(
        segments=segments, distance=distance, jackknife=True, prediction_form=form
    )
    scores = evaluate(
        {recording.name: recording.labels for recording in test.recordings if recording.labels},
        by_name(find_files(run.decode, [".csv"])),
        test.classes,
        options,
        {recording.name: recording.room for recording in test.recordings},
    )
    scores["run"] = {
        "name": run.folder.name,
        "system": run.system_name,
        "command": _command(run, test),
        "corpus": "smoke excerpts" if run.smoke else Path(test.notes["corpus"]).name,
        "benchmark": None if run.system.corpus.source == "own" else edition(run).name,
        "genuine_corpus": test.notes["genuine"],
        "sounds": decoding.sets.materials.describe_sounds() if decoding.sets.simulated else None,
        "with_video": decoding.test.with_video,
        "seed": run.system.seed,
        "all_but_seed": stamp(
            replace(run.system, seed=0), [*decoding.phase.data_stamps[:-1], decoding.test_stamp]
        ),
        "versions": {
            "seld": __version__,
            "torch": version("torch"),
            "python": platform.python_version(),
        },
    }
    write_json(run.decode / "scores.json", scores)
    write_results(Path())
    log.info("%s\nSee %s and RESULTS.md", score_tables(scores), run.decode / "scores.json")


def _command(run: Run, test: DataDir) -> str:
    """The one command that repeats the run, however its stages were started."""
    words, corpus = ["./run.sh", *run.options], Path(test.notes["corpus"])
    if corpus.parent != DOWNLOADS.absolute():
        words += ["--corpus", str(corpus)]
    for name, folder in replace(run.given, corpus=None).to_record().items():
        words += [f"--{name}", folder]
    return shlex.join(words)
