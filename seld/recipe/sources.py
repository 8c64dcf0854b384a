"""Where a run's real and ready-made recordings are: named by the user, downloaded or generated."""

import logging
import shutil
import subprocess
from pathlib import Path

from seld.corpora.downloads import Download
from seld.corpora.starss import EDITIONS, STARSS23, Edition
from seld.errors import SeldError
from seld.io.files import atomic_folder, find_files, read_record, write_record
from seld.recipe import smoke
from seld.recipe.run import DOWNLOADS, RUN_FORMAT, Run
from seld.simulation.toy import ToyCorpus
from seld.stamps import NAME_DIGITS, stamp

log = logging.getLogger(__name__)

SYNTHETIC = "synthetic"
SCRIPT = Path("local/prepare.sh")
_NOT_HELPERS = ("corpus.yaml", "published.csv", ".pyc")


def edition(run: Run) -> Edition:
    return EDITIONS.get(run.system.corpus.source, STARSS23)


def uses_synthetic(run: Run) -> bool:
    return any(name.startswith(SYNTHETIC) for name in run.system.training_sets)


def downloads(run: Run) -> list[Download]:
    wanted, form = [], run.system.audio_features.format
    if not (run.given.corpus or _is_generated(run)):
        extras = run.system.uses_video, run.system.evaluation
        wanted += edition(run).downloads(original_folder(run), form, *extras)
    if uses_synthetic(run) and not (run.given.synthetic or run.smoke):
        if run.system.corpus.source not in EDITIONS:
            raise SeldError("this corpus has no official synthetic set; name one with --synthetic")
        wanted.append(edition(run).synthetic_download(synthetic_folder(run), form))
    return wanted


def generate(run: Run) -> None:
    folder = original_folder(run)
    if run.given.corpus:
        log.info("using the corpus in %s", folder)
    elif _is_generated(run) and not folder.exists():
        with atomic_folder(folder) as partial:
            _toy(run).write(partial)


def original_folder(run: Run) -> Path:
    if run.given.corpus:
        return run.given.corpus
    if _is_generated(run):
        return (DOWNLOADS / f"generated_{stamp(_toy(run))[:NAME_DIGITS]}").absolute()
    if run.system.corpus.source not in EDITIONS:
        raise SeldError("name the corpus's folder in db.sh, or with --corpus")
    return (DOWNLOADS / edition(run).name).absolute()


def uses_script(run: Run) -> bool:
    return SCRIPT.exists() and bool(run.given.corpus or not _is_generated(run))


def arranged_folder(run: Run, original: Path) -> Path:
    """The corpus in a layout that we read."""
    return (run.data / "arranged" / original.name).absolute() if uses_script(run) else original


def is_arranged(run: Run, original: Path) -> bool:
    made_from = read_record(run.data / "arranged.json", RUN_FORMAT).get("stamp")
    return made_from == _script_inputs(run, original) and arranged_folder(run, original).exists()


def arrange(run: Run, original: Path) -> None:
    """In its final place, for the script may write absolute paths."""
    folder, record = arranged_folder(run, original), run.data / "arranged.json"
    record.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    command = ["bash", "-e", "-o", "pipefail", str(SCRIPT), str(original), str(folder)]
    if status := subprocess.run(command).returncode:
        raise SeldError(f"{SCRIPT} failed with status {status}")
    write_record(record, RUN_FORMAT, stamp=_script_inputs(run, original))


def _script_inputs(run: Run, original: Path) -> str:
    """The corpus, the script, and whatever lies beside the script for it to call."""
    helpers = [path for path in find_files(SCRIPT.parent) if not path.name.endswith(_NOT_HELPERS)]
    files = filter(Path.exists, helpers + find_files(original))
    return stamp(str(arranged_folder(run, original)), files)


def synthetic_folder(run: Run) -> Path:
    if run.smoke and not run.given.synthetic:  # the training excerpts stand in for it
        return (run.data / "train").absolute()
    return run.given.synthetic or (DOWNLOADS / edition(run).synthetic_name).absolute()


def _is_generated(run: Run) -> bool:
    return run.smoke or run.system.corpus.source == "generated"


def _toy(run: Run) -> ToyCorpus:
    sizes = (4, 1, 2 * smoke.SECONDS) if run.smoke else (24, 8, 20)
    return ToyCorpus(run.system.corpus.classes, *sizes, run.system.audio_features.format)
