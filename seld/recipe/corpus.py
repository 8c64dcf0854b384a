"""Stages 0 and 1: from a corpus to data/train, data/valid and data/test."""

import logging
from dataclasses import replace
from pathlib import Path

from seld.corpora import starss23
from seld.corpora.holdout import validation_rooms
from seld.corpora.validation import validated
from seld.errors import SeldError, some_of
from seld.io.datadir import DATA_FORMAT, DataDir, Recording
from seld.io.files import atomic_folder, read_record
from seld.recipe import smoke
from seld.recipe.run import Run
from seld.simulation.toy import ToyCorpus
from seld.stamps import NAME_DIGITS, stamp

log = logging.getLogger(__name__)

DOWNLOADS = Path("downloads")
SPLITS = ("train", "valid", "test")


def download(run: Run) -> None:
    folder = _corpus_folder(run)
    if run.corpus:
        log.info("using the corpus in %s", folder)
    elif run.system.corpus.source == "starss23":
        starss23.download(folder, run.system.uses_video)
    elif not folder.exists():
        with atomic_folder(folder) as partial:
            _toy(run).write(partial)


def prepare(run: Run) -> None:
    folder = _corpus_folder(run)
    needed = folder / "video_dev" if run.system.uses_video else folder
    if not run.corpus and not needed.exists():
        raise SeldError(f"{needed}: missing; run stage 0, or name a corpus with --corpus")
    notes = preparation_notes(run, folder)
    records = [read_record(run.data / split / "data.json", DATA_FORMAT) for split in SPLITS]
    complete = all((run.data / split / "wav.scp").exists() for split in SPLITS)
    if not (complete and all(notes.items() <= record.items() for record in records)):
        _write(run, starss23.find_recordings(folder), notes)
    for split in SPLITS:
        _describe(run, split)


def preparation_notes(run: Run, folder: Path) -> dict[str, str]:
    """What the data directories say of their origin, if they are up to date."""
    splits = starss23.find_recordings(folder).values()
    sources = [(r.audio, Path(r.audio), r.labels, r.video) for split in splits for r in split]
    return {"corpus": str(folder), "stamp": stamp(sources, run.system.corpus)}


def _corpus_folder(run: Run) -> Path:
    if run.corpus:
        return run.corpus
    generated = run.system.corpus.source == "generated"
    name = f"generated_{stamp(_toy(run))[:NAME_DIGITS]}" if generated else starss23.NAME
    return (DOWNLOADS / name).absolute()


def _toy(run: Run) -> ToyCorpus:
    if run.smoke:
        return ToyCorpus(run.system.corpus.classes, train=4, test=1, seconds=2 * smoke.SECONDS)
    return ToyCorpus(run.system.corpus.classes, train=24, test=8, seconds=20)


def _write(run: Run, found: dict[str, list[Recording]], notes: dict[str, str]) -> None:
    settings = run.system.corpus
    if run.smoke and not run.corpus:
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
        if run.smoke:
            members = smoke.excerpts(members, run.data / split)
        (run.data / split / "wav.scp").unlink(missing_ok=True)  # written last, it marks the end
        DataDir(members, settings.classes, notes | {"genuine": genuine}).write(run.data / split)


def _describe(run: Run, split: str) -> None:
    data = DataDir.read(run.data / split)
    rooms = sorted({recording.room for recording in data.recordings})
    log.info("%s: %s, in %s", run.data / split, data.summary(), some_of(rooms))
    blind = [recording.name for recording in data.recordings if not recording.video]
    if blind and run.system.uses_video:
        log.info("  kept without video, which the network sees as blank: %s", some_of(blind))
