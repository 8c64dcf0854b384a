"""Stage 0: the checks that come before any long work."""

import logging
from pathlib import Path

import av

from seld.corpora import starss23
from seld.errors import SeldError, some_of
from seld.features.audio import FEATURE_CHANNELS, HOP
from seld.features.weights import find_weights
from seld.io.audio import SAMPLE_RATE
from seld.io.files import require_space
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
    """What is on disk already counts as done, so a rerun is not refused for its own results."""
    if run.smoke:
        real = 0.0
    elif run.corpus:
        splits = starss23.find_recordings(run.corpus).values()
        real = sum(Path(r.audio).stat().st_size for s in splits for r in s) / WAV_BYTES_A_SECOND
    else:
        real = starss23.HOURS * 3600 if run.system.corpus.source == "starss23" else 0
    simulated = sum(map(sets.scene_count, sets.simulated)) * run.system.simulation.scene.seconds
    feature_rate = SAMPLE_RATE / HOP * FEATURE_CHANNELS * run.system.audio_features.mel_bands * 4
    scenes = max(0, simulated * WAV_BYTES_A_SECOND - _bytes_in(run.data))
    features = max(0, (real + simulated) * feature_rate - _bytes_in(run.dump))
    log.info("still to write: about %.1f GB of scenes and features", (scenes + features) / 1e9)
    if _disk_of(run.data) == _disk_of(run.dump):
        require_space(run.data, {"simulated scenes": scenes, "features": features})
    else:
        require_space(run.data, {"simulated scenes": scenes})
        require_space(run.dump, {"features": features})


def _bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("[!.]*") if path.is_file())


def _disk_of(folder: Path) -> int:
    return (folder if folder.exists() else Path()).stat().st_dev
