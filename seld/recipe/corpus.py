"""Stage 1: from a corpus to data/train, data/valid and data/test, and data/synthetic."""

import logging
from dataclasses import replace
from pathlib import Path

from seld.augment.export import export, exported
from seld.corpora.copies import shared_audio
from seld.corpora.downloads import require_fetched
from seld.corpora.holdout import split_up
from seld.corpora.layouts import SPLITS, Corpus, find_corpus, find_plain
from seld.corpora.settings import CorpusSettings
from seld.corpora.validation import validated
from seld.errors import Problems, SeldError, some_of
from seld.io.audio import audio_sources
from seld.io.datadir import DATA_FORMAT, DataDir
from seld.io.files import read_record
from seld.io.recording import Recording, declared
from seld.progress import progress
from seld.recipe import smoke, sources
from seld.recipe.run import Run
from seld.stamps import stamp

log = logging.getLogger(__name__)


def prepare(run: Run) -> None:
    require_fetched(sources.downloads(run))
    if not (original := sources.original_folder(run)).is_dir():
        raise SeldError(f"{original}: missing; run stage 0, or name a corpus with --corpus")
    if sources.uses_script(run) and not sources.is_arranged(run, original):
        sources.arrange(run, original)
    corpus = _corpus(run, original)
    corpus.require_classes(run.system.corpus.classes)
    notes = _notes(original, corpus, run.system.corpus)
    if corpus.problems or not all(_is_prepared(run.data / split, notes) for split in SPLITS):
        _write(run, corpus, notes)
    for split in SPLITS:
        _describe(run, split)
    if sources.uses_synthetic(run):
        _prepare_synthetic(run)


def preparation_notes(run: Run, original: Path) -> dict[str, str]:
    """What the data directories say of their origin, if they are up to date."""
    if sources.uses_script(run) and not sources.is_arranged(run, original):
        raise SeldError(f"{sources.SCRIPT} or the corpus has changed; run stage 1")
    return _notes(original, _corpus(run, original), run.system.corpus)


def synthetic_notes(run: Run, folder: Path) -> dict[str, str]:
    return _notes(
        folder, find_plain(folder, run.system.audio_features.format), run.system.corpus.classes
    )


def _corpus(run: Run, original: Path) -> Corpus:
    return find_corpus(sources.arranged_folder(run, original), run.system.audio_features.format)


def _notes(folder: Path, corpus: Corpus, settings: object) -> dict[str, str]:
    files = ((r.audio, *audio_sources(r.audio), r.labels, r.video) for r in corpus.recordings)
    return {"corpus": str(folder), "stamp": stamp(files, settings, *corpus.tables)}


def _is_prepared(folder: Path, notes: dict[str, str]) -> bool:
    record = read_record(folder / "data.json", DATA_FORMAT)
    return notes.items() <= record.items() and (folder / "wav.scp").exists()


def _prepare_synthetic(run: Run) -> None:
    source, folder = sources.synthetic_folder(run), run.data / sources.SYNTHETIC
    settings, notes = run.system.corpus, synthetic_notes(run, source)
    found = find_plain(source, run.system.audio_features.format)
    if found.problems or not _is_prepared(folder, notes):
        found.require_classes(settings.classes)
        recordings = _validated(found.recordings, settings, found.problems)
        for split in "valid", "test":
            held_out = DataDir.read(run.data / split).recordings
            found.problems.extend(shared_audio(recordings, held_out))
        found.problems.report()
        _write_one(run, folder, DataDir(recordings, settings.classes, notes))
    log.info("%s: %s", folder, DataDir.read(folder).summary())


def _write(run: Run, corpus: Corpus, notes: dict[str, str]) -> None:
    settings, problems = run.system.corpus, corpus.problems
    if run.smoke and not run.given.corpus:  # these settings are the real corpus's
        settings = replace(settings, valid_rooms=(), test_rooms=(), ambisonics=None)
    recordings = _validated(declared(corpus.recordings, settings.ambisonics), settings, problems)
    sound = {(r.name, r.audio): r for r in recordings}
    splits = {
        split: [sound[r.name, r.audio] for r in members if (r.name, r.audio) in sound]
        for split, members in corpus.splits.items()
    }
    if not problems:  # holding rooms out reads the labels
        splits = split_up(splits, settings)
    train, valid, test = (splits.get(split, []) for split in SPLITS)
    problems += shared_audio(train + valid, test) + shared_audio(train, valid)
    problems.report()
    genuine = sources.edition(run).is_genuine(recordings) and not run.smoke
    for split, members in splits.items():
        data = DataDir(members, settings.classes, notes | {"genuine": genuine})
        _write_one(run, run.data / split, data)


def _validated(
    found: list[Recording], settings: CorpusSettings, problems: Problems
) -> list[Recording]:
    classes = len(settings.classes)
    return validated(found, classes, problems, settings.distance, settings.check_directions)


def _write_one(run: Run, folder: Path, data: DataDir) -> None:
    (folder / "wav.scp").unlink(missing_ok=True)  # written last, it marks the end
    if run.smoke:
        data = replace(data, recordings=smoke.excerpts(data.recordings, folder))
    elif any(recording.segment for recording in data.recordings):
        for recording in progress(data.recordings, "cutting out segments"):
            export(recording, folder)
        data = replace(data, recordings=[exported(r, folder) for r in data.recordings])
    data.write(folder)


def _describe(run: Run, split: str) -> None:
    data = DataDir.read(run.data / split)
    rooms = sorted({recording.room for recording in data.recordings})
    log.info("%s: %s, in %s", run.data / split, data.summary(), some_of(rooms))
    blind = [recording.name for recording in data.recordings if not recording.video]
    if blind and run.system.uses_video:
        log.info("  kept without video, which the network sees as blank: %s", some_of(blind))
