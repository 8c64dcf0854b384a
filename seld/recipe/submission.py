"""Stage 7: the unlabelled evaluation split, in the challenge's submission form."""

import logging
from pathlib import Path

from seld.api import Model
from seld.corpora import starss
from seld.errors import SeldError
from seld.features.weights import find_offline
from seld.inference.model_file import MODEL_NAME
from seld.io.datadir import DATA_FORMAT
from seld.io.files import read_record, write_record
from seld.io.recording import Recording
from seld.progress import check_all, progress
from seld.recipe.run import RUN_FORMAT, WEIGHTS, Run
from seld.recipe.share import Share
from seld.recipe.sources import arranged_folder
from seld.stamps import stamp

log = logging.getLogger(__name__)

FOLDER = "decode_eval"


def plan(run: Run) -> None:
    """After the model is written. Clears away another model's or corpus's predictions."""
    recordings, record = _recordings(run), run.folder / f"{FOLDER}.json"
    if run.system.evaluation and not (recordings or run.smoke):
        raise SeldError("evaluation: the corpus has no evaluation split; run stage 0")
    files = [(Path(r.audio), r.video) for r in recordings]
    made_from = stamp(run.folder / MODEL_NAME, files, run.system.corpus.ambisonics)
    if read_record(record, RUN_FORMAT).get("stamp") != made_from:
        model, ambisonics = Model(run.folder), run.system.corpus.ambisonics
        check_all(lambda r: model.check(r.audio, r.video, ambisonics), recordings, "recordings")
        for stale in run.folder.glob(f"{FOLDER}/*.csv"):
            stale.unlink()
        write_record(record, RUN_FORMAT, stamp=made_from)
    if recordings:
        log.info("%d evaluation recordings, into %s", len(recordings), run.folder / FOLDER)


def pending(run: Run, share: Share) -> list[tuple[Recording, Path]]:
    work = [(r, run.folder / FOLDER / f"{r.name}.csv") for r in share.of(_recordings(run))]
    return [(recording, path) for recording, path in work if not path.exists()]


def infer(run: Run, share: Share) -> None:
    """Straight from the files: each is read just once, so a dump would save nothing."""
    if work := pending(run, share):
        is_seen = any(recording.video for recording, _ in work)
        weights = find_offline(run.system.visual_features.weights, WEIGHTS) if is_seen else None
        model = Model(run.folder, visual_weights=weights)
        for recording, path in progress(work, "evaluation split"):
            found = model.predict(recording.audio, recording.video, run.system.corpus.ambisonics)
            found.write(path, "submission")


def _recordings(run: Run) -> list[Recording]:
    if run.smoke:
        return []
    original = Path(read_record(run.data / "test/data.json", DATA_FORMAT)["corpus"])
    with_video = run.system.phases[run.system.last_phase].uses_video
    folder, form = arranged_folder(run, original), run.system.audio_features.format
    return starss.find_evaluation(folder, form, with_video) if starss.has_layout(folder) else []
