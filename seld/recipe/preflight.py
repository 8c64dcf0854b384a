"""Stage 0: the checks that come before any long work."""

import contextlib
import logging
from pathlib import Path

import av

from seld.corpora import starss23
from seld.errors import SeldError, some_of
from seld.features.audio import FEATURE_CHANNELS, HOP
from seld.features.weights import find_weights
from seld.io.audio import SAMPLE_RATE
from seld.io.files import require_space
from seld.recipe.corpus import DOWNLOADS, SPLITS
from seld.recipe.run import Run
from seld.recipe.sets import Sets
from seld.simulation.bank import SoundBank
from seld.spatial import FOA_CHANNELS

log = logging.getLogger(__name__)

WAV_BYTES_A_SECOND = SAMPLE_RATE * FOA_CHANNELS * 2


def check(run: Run) -> None:
    sets = Sets(run)
    if "sim_video" in sets.simulated and "libx264" not in av.codecs_available:
        raise SeldError("simulated video needs H.264: install PyAV's own wheel with pip")
    if run.events and sets.simulated:
        bank = SoundBank.scan(run.events, run.system.corpus.classes)
        if bank.absent_classes:
            log.info("%s has no sounds of %s", run.events, some_of(bank.absent_classes))
    _check_space(run, sets)
    if run.system.uses_video:
        log.info("ResNet-50's weights: %s", find_weights(run.system.visual_features.weights))


def _check_space(run: Run, sets: Sets) -> None:
    """What this run has on disk already counts as done, so that a rerun is not refused for it."""
    real, download = 0.0, 0.0
    if run.corpus:
        splits = starss23.find_recordings(run.corpus).values()
        size = sum(Path(r.audio).stat().st_size for split in splits for r in split)
        real = 0 if run.smoke else size / WAV_BYTES_A_SECOND
    elif run.system.corpus.source == "starss23":
        real = starss23.HOURS * 3600
        download = starss23.AUDIO_BYTES - _bytes_in(DOWNLOADS / starss23.NAME)
    simulated = sum(map(sets.scene_count, sets.simulated)) * run.system.simulation.scene.seconds
    feature_rate = SAMPLE_RATE / HOP * FEATURE_CHANNELS * run.system.audio_features.mel_bands * 4
    scenes, features = simulated * WAV_BYTES_A_SECOND, (real + simulated) * feature_rate
    for name in *sets.simulated, *SPLITS:
        with contextlib.suppress(SeldError):  # nothing of this set is there yet
            features -= _bytes_in(sets.audio_folder(name))
            scenes -= _bytes_in(sets.folder(name))

    needs = {DOWNLOADS: download, run.data: scenes, run.dump: features}
    needs = {folder: size for folder, size in needs.items() if size > 0}
    log.info("still to write: about %.1f GB", sum(needs.values()) / 1e9)
    for folder in needs:
        together = {f"{f}/": size for f, size in needs.items() if _disk_of(f) == _disk_of(folder)}
        require_space(folder, together)


def _bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("[!.]*") if path.is_file())


def _disk_of(folder: Path) -> int:
    return next(filter(Path.exists, [folder, *folder.parents])).stat().st_dev
