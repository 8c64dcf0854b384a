"""Stage 8: the scores of the test split, RESULTS.md, and what the report is drawn from."""

import logging
import platform
import shlex
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from seld import __version__
from seld.errors import SeldError
from seld.io.datadir import DataDir
from seld.io.files import by_name, find_files, read_record, write_json
from seld.metrics.evaluation import SCORES_FORMAT, ScoringOptions, evaluate
from seld.recipe.decoding import Decoding
from seld.recipe.run import DOWNLOADS, Run
from seld.recipe.sources import edition
from seld.report.results import read_published, read_results, write_results
from seld.report.scores import score_tables
from seld.stamps import stamp
from seld.training.curves import read_curves

if TYPE_CHECKING:
    from seld.report.page import Report

log = logging.getLogger(__name__)


def score(run: Run) -> None:
    decoding = Decoding(run)
    decoding.require_planned()
    test = decoding.sets.data("test")
    distance, segments = run.system.corpus.distance, run.system.scoring.segments
    form = "starss23" if distance else "starss22"
    options = ScoringOptions(
        segments=segments, distance=distance, jackknife=True, prediction_form=form
    )
    scores = evaluate(
        *_files(run, test),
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


def report_of(run: Run) -> Report:
    from seld.report.page import Report  # matplotlib is slow to import

    (decoding := Decoding(run)).require_planned()
    if not (scores := read_record(run.decode / "scores.json", SCORES_FORMAT)):
        raise SeldError(f"{run.decode}: not scored yet; run stage 8")
    curves = {name: read_curves(run.folder / name) for name in run.system.phases}
    files, recipe = _files(run, decoding.sets.data("test")), Path()
    return Report(
        run.folder.name, scores, *files, read_results(recipe), read_published(recipe), curves
    )


def _files(run: Run, test: DataDir) -> tuple[dict[str, Path], dict[str, Path]]:
    references = {r.name: r.labels for r in test.recordings if r.labels}
    return references, by_name(find_files(run.decode, [".csv"]))


def _command(run: Run, test: DataDir) -> str:
    """The one command that repeats the run, however its stages were started."""
    words, corpus = ["./run.sh", *run.options], Path(test.notes["corpus"])
    if corpus.parent != DOWNLOADS.absolute():
        words += ["--corpus", str(corpus)]
    for name, folder in replace(run.given, corpus=None).to_record().items():
        words += [f"--{name}", folder]
    return shlex.join(words)
