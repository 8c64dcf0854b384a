"""Stages 2 and 3: simulation, and the tables of swapped views."""

import logging

from seld.errors import SeldError, some_of
from seld.io.files import atomic_folder, write_record
from seld.progress import progress
from seld.recipe.run import RUN_FORMAT, Run
from seld.recipe.sets import AUGMENTED, Sets, original_of
from seld.recipe.share import Share
from seld.simulation.harvest import harvest_sounds
from seld.simulation.scene_set import SceneSet
from seld.simulation.toy import write_sounds

log = logging.getLogger(__name__)


def plan(run: Run) -> None:
    sets = Sets(run)
    if not sets.simulated:
        log.info("this system trains on no simulated data")
        return
    if not run.events and not (folder := sets.harvested_sounds).exists():
        with atomic_folder(folder) as partial:
            if run.smoke:  # its few seconds may hold no source that sounds alone
                write_sounds(partial, len(run.system.corpus.classes), seed=0)
            elif not harvest_sounds(sets.data("train"), partial):
                raise SeldError("no source ever sounds alone in data/train; give --events DIR")
    log.info("%d sounds, from %s", sum(map(len, sets.bank.clips)), run.sounds_origin)
    if sets.bank.absent_classes:
        log.info("no sounds, and so no scenes, of %s", some_of(sets.bank.absent_classes))
    for name in sets.simulated:
        sets.scenes(name).claim()
    write_record(run.sounds_record, RUN_FORMAT, events=run.events and str(run.events))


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
    for scenes in map(sets.scenes, sets.simulated):
        log.info("%s: %s", scenes.folder, scenes.finish().summary())


def augment(run: Run) -> None:
    sets = Sets(run)
    for name in run.system.training_sets:
        if name.endswith(AUGMENTED):
            views = sets.data(original_of(name)).augmented()
            views.write(sets.folder(name))
            log.info("%s: %s", sets.folder(name), views.summary())
