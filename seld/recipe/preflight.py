"""Stage 0: the checks that come before any long work, and then the downloads."""

import contextlib
import logging
from pathlib import Path

from seld.corpora import public_rooms
from seld.corpora.downloads import fetch
from seld.corpora.layouts import SPLITS, find_corpus, find_plain
from seld.corpora.starss import EDITIONS, SYNTHETIC_SECONDS
from seld.errors import SeldError, some_of
from seld.features.audio import HOP
from seld.features.weights import keep_weights
from seld.io.audio import SAMPLE_RATE, is_pipe
from seld.io.files import require_space
from seld.io.recording import Recording
from seld.io.video_writing import can_write_video
from seld.recipe import sources
from seld.recipe.phases import starting_model
from seld.recipe.run import DOWNLOADS, WEIGHTS, Run
from seld.recipe.sets import Sets
from seld.simulation.sox import require_sox
from seld.spatial import FOA_CHANNELS

log = logging.getLogger(__name__)

WAV_BYTES_A_SECOND = SAMPLE_RATE * FOA_CHANNELS * 2


def check_and_download(run: Run) -> None:
    sets = Sets(run)
    if sets.simulated:
        _check_materials(sets)
    starting_model(run)
    sources.original_folder(run)
    needs = _still_to_write(run, sets)
    log.info("scenes and features still to write: about %.1f GB", sum(needs.values()) / 1e9)
    for folder in needs:
        require_space(folder, _on_the_disk_of(folder, needs))
    if run.system.uses_video:
        log.info(
            "ResNet-50's weights: %s", keep_weights(run.system.visual_features.weights, WEIGHTS)
        )
    downloads = sources.downloads(run) + (sets.materials.downloads() if sets.simulated else [])
    fetch(downloads, DOWNLOADS, reserved=_on_the_disk_of(DOWNLOADS, needs))
    sources.generate(run)


def _check_materials(sets: Sets) -> None:
    given, materials = sets.run.given, sets.materials
    if sets.system.simulation.scene.uses_sox:
        require_sox()
    if materials.with_video and not can_write_video():
        raise SeldError("simulated video needs H.264: install PyAV's own wheel with pip")
    if given.events and materials.bank.absent_classes:
        log.info("%s has no sounds of %s", given.events, some_of(materials.bank.absent_classes))
    if given.rirs:
        log.info("%s: %s", given.rirs, some_of([survey.name for survey in materials.surveys]))
    if given.pictures and materials.with_video and materials.pictures:
        log.info("%s: %s", given.pictures, materials.pictures.summary())


def _still_to_write(run: Run, sets: Sets) -> dict[Path, float]:
    """What this run has on disk already counts as done, so that a rerun is not refused for it."""
    features_of = run.system.audio_features
    real = sources.edition(run).hours * 3600 if run.system.corpus.source in EDITIONS else 0.0
    if run.given.corpus and not sources.uses_script(run):
        real = _seconds_by_size(find_corpus(run.given.corpus, features_of.format).recordings)
    if sources.uses_synthetic(run):
        found = run.given.synthetic and find_plain(run.given.synthetic, features_of.format)
        real += _seconds_by_size(found.recordings) if found else SYNTHETIC_SECONDS
    simulated = sum(map(sets.scene_count, sets.simulated)) * run.system.simulation.scene.seconds
    feature_rate = SAMPLE_RATE / HOP * features_of.channels * features_of.mel_bands * 4
    features = (simulated + real * (not run.smoke)) * feature_rate
    scenes: float = simulated * WAV_BYTES_A_SECOND
    if sets.simulated:
        converted = sum(public_rooms.CONVERTED_BYTES[name] for name in sets.materials.public_rooms)
        scenes += max(0, converted - _bytes_in(run.data / "rooms"))
    for name in *sets.simulated, *SPLITS, sources.SYNTHETIC:
        with contextlib.suppress(SeldError):  # nothing of this set is there yet
            scenes -= _bytes_in(sets.folder(name))
            features -= _bytes_in(sets.audio_folder(name))
    return {folder: size for folder, size in ((run.data, scenes), (run.dump, features)) if size > 0}


def _seconds_by_size(recordings: list[Recording]) -> float:
    files = (Path(recording.audio) for recording in recordings if not is_pipe(recording.audio))
    return sum(file.stat().st_size for file in files) / WAV_BYTES_A_SECOND


def _on_the_disk_of(folder: Path, needs: dict[Path, float]) -> dict[str, float]:
    return {f"{f}/": size for f, size in needs.items() if _disk_of(f) == _disk_of(folder)}


def _bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("[!.]*") if path.is_file())


def _disk_of(folder: Path) -> int:
    return next(filter(Path.exists, [folder, *folder.parents])).stat().st_dev
