"""Stages 2 and 3: simulation, and the tables of swapped views."""

import logging

from seld.errors import some_of
from seld.io.files import write_record
from seld.progress import progress
from seld.recipe.run import RUN_FORMAT, Run
from seld.recipe.sets import AUGMENTED, Sets, original_of
from seld.recipe.share import Share
from seld.simulation.scene_set import SceneSet

log = logging.getLogger(__name__)


def ungathered(run: Run, share: Share) -> bool:
    sets = Sets(run)
    if not sets.simulated:
        return False
    if sets.materials.unmade() or sets.materials.is_unweeded():
        return True
    return not all(sets.scenes(name).is_ready() for name in sets.simulated)


def gather(run: Run, share: Share) -> None:
    """Cut out sounds and pictures, convert the rooms, and check them all."""
    sets = Sets(run)
    sets.materials.make()
    for name in sets.simulated:
        scenes = sets.scenes(name)
        for other in sorted(run.data.glob(f"{name}_*")):
            scenes.adopt(other)
        scenes.claim()


def pending(run: Run, share: Share) -> list[tuple[SceneSet, int]]:
    sets, work = Sets(run), []
    for scenes in map(sets.scenes, sets.simulated):
        mine = set(share.of(range(scenes.count)))
        work += [(scenes, number) for number in scenes.pending() if number in mine]
    return work


def render(run: Run, share: Share) -> None:
    for scenes, number in progress(pending(run, share), "scenes"):
        scenes.render(number)


def finish(run: Run) -> None:
    sets = Sets(run)
    if not sets.simulated:
        log.info("this system trains on no simulated data")
        return
    materials, bank = sets.materials, sets.materials.bank
    counts = sum(map(len, bank.clips)), len(bank.interferers)
    log.info("%d sounds and %d interferers, from %s", *counts, materials.describe_sounds())
    if bank.absent_classes:
        log.info("no sounds, and so no scenes, of %s", some_of(bank.absent_classes))
    if materials.surveys:
        log.info("measured rooms: %s", some_of([survey.name for survey in materials.surveys]))
    if materials.with_video and materials.pictures:
        log.info("%s", materials.pictures.summary())
    for scenes in map(sets.scenes, sets.simulated):
        log.info("%s: %s", scenes.folder, scenes.finish().summary())
    write_record(run.materials_record, RUN_FORMAT, **run.given.materials.to_record())


def augment(run: Run) -> None:
    sets = Sets(run)
    for name in run.system.training_sets:
        if name.endswith(AUGMENTED):
            views = sets.data(original_of(name)).augmented()
            views.write(sets.folder(name))
            log.info("%s: %s", sets.folder(name), views.summary())
