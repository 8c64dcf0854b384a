"""Stages 0 and 1: from a corpus to data/train, data/valid and data/test, and data/synthetic."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

from seld.corpora import plain, starss23
from seld.corpora.downloads import Download, require_fetched
from seld.corpora.holdout import validation_rooms
from seld.corpora.validation import validated
from seld.errors import SeldError, some_of
from seld.io.datadir import DATA_FORMAT, DataDir, Recording
from seld.io.files import atomic_folder, read_record
from seld.recipe import smoke
from seld.recipe.run import DOWNLOADS, Run
from seld.simulation.toy import ToyCorpus
from seld.stamps import NAME_DIGITS, stamp

log = logging.getLogger(__name__)

SPLITS = ("train", "valid", "test")
SYNTHETIC = "synthetic"


def uses_synthetic(run: Run) -> bool:
    return any(name.startswith(SYNTHETIC) for name in run.system.training_sets)


def downloads(run: Run) -> list[Download]:
    wanted = []
    if not run.given.corpus and run.system.corpus.source == "starss23":
        wanted += starss23.downloads(_corpus_folder(run), run.system.uses_video)
    if uses_synthetic(run) and not (run.given.synthetic or run.smoke):
        wanted += plain.synthetic_downloads(_synthetic_folder(run))
    return wanted


def generate(run: Run) -> None:
    folder = _corpus_folder(run)
    if run.given.corpus:
        log.info("using the corpus in %s", folder)
    elif run.system.corpus.source == "generated" and not folder.exists():
        with atomic_folder(folder) as partial:
            _toy(run).write(partial)


def prepare(run: Run) -> None:
    require_fetched(downloads(run))
    if not (folder := _corpus_folder(run)).exists() and not run.given.corpus:
        raise SeldError(f"{folder}: missing; run stage 0, or name a corpus with --corpus")
    notes = preparation_notes(run, folder)
    if not all(_is_prepared(run.data / split, notes) for split in SPLITS):
        _write(run, starss23.find_recordings(folder), notes)
    for split in SPLITS:
        _describe(run, split)
    if uses_synthetic(run):
        _prepare_synthetic(run)


def preparation_notes(run: Run, folder: Path) -> dict[str, str]:
    """What the data directories say of their origin, if they are up to date."""
    return _notes(folder, chain(*starss23.find_recordings(folder).values()), run.system.corpus)


def synthetic_notes(run: Run, folder: Path) -> dict[str, str]:
    return _notes(folder, plain.find_recordings(folder), run.system.corpus.classes)


def _notes(folder: Path, recordings: Iterable[Recording], settings: object) -> dict[str, str]:
    sources = [(r.audio, Path(r.audio), r.labels, r.video) for r in recordings]
    return {"corpus": str(folder), "stamp": stamp(sources, settings)}


def _is_prepared(folder: Path, notes: dict[str, str]) -> bool:
    record = read_record(folder / "data.json", DATA_FORMAT)
    return notes.items() <= record.items() and (folder / "wav.scp").exists()


def _prepare_synthetic(run: Run) -> None:
    source, folder, classes = (
        _synthetic_folder(run),
        run.data / SYNTHETIC,
        run.system.corpus.classes,
    )
    if not _is_prepared(folder, notes := synthetic_notes(run, source)):
        recordings = validated(plain.find_recordings(source), len(classes))
        _write_one(run, folder, DataDir(recordings, classes, notes))
    log.info("%s: %s", folder, DataDir.read(folder).summary())


def _corpus_folder(run: Run) -> Path:
    if run.given.corpus:
        return run.given.corpus
    generated = run.system.corpus.source == "generated"
    name = f"generated_{stamp(_toy(run))[:NAME_DIGITS]}" if generated else starss23.NAME
    return (DOWNLOADS / name).absolute()


def _synthetic_folder(run: Run) -> Path:
    if run.smoke and not run.given.synthetic:  # the training excerpts stand in for it
        return (run.data / "train").absolute()
    return run.given.synthetic or (DOWNLOADS / plain.SYNTHETIC_NAME).absolute()


def _toy(run: Run) -> ToyCorpus:
    if run.smoke:
        return ToyCorpus(run.system.corpus.classes, train=4, test=1, seconds=2 * smoke.SECONDS)
    return ToyCorpus(run.system.corpus.classes, train=24, test=8, seconds=20)


def _write(run: Run, found: dict[str, list[Recording]], notes: dict[str, str]) -> None:
    settings = run.system.corpus
    if run.smoke and not run.given.corpus:
        settings = replace(settings, valid_rooms=())  # they are the real corpus's
    recordings = validated(found["train"] + found["test"], len(settings.classes))
    training, test = recordings[: len(found["train"])], recordings[len(found["train"]) :]
    held_out = validation_rooms(training, settings)
    splits = {
        "train": [recording for recording in training if recording.room not in held_out],
        "valid": [recording for recording in training if recording.room in held_out],
        "test": test,
    }
    genuine = starss23.is_genuine(recordings) and not run.smoke
    for split, members in splits.items():
        data = DataDir(members, settings.classes, notes | {"genuine": genuine})
        _write_one(run, run.data / split, data)


def _write_one(run: Run, folder: Path, data: DataDir) -> None:
    if run.smoke:
        data = replace(data, recordings=smoke.excerpts(data.recordings, folder))
    (folder / "wav.scp").unlink(missing_ok=True)  # written last, it marks the end
    data.write(folder)


def _describe(run: Run, split: str) -> None:
    data = DataDir.read(run.data / split)
    rooms = sorted({recording.room for recording in data.recordings})
    log.info("%s: %s, in %s", run.data / split, data.summary(), some_of(rooms))
    blind = [recording.name for recording in data.recordings if not recording.video]
    if blind and run.system.uses_video:
        log.info("  kept without video, which the network sees as blank: %s", some_of(blind))
