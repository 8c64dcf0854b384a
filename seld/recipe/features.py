"""Stage 4: features and CMVN."""

import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from seld.features.dump import Dump, VisualDump
from seld.features.weights import find_offline
from seld.io.files import link_or_copy, read_record, write_record
from seld.progress import progress
from seld.recipe.run import RUN_FORMAT, WEIGHTS, Run
from seld.recipe.sets import Sets
from seld.recipe.share import Share

log = logging.getLogger(__name__)

ORIGIN = "origin.json"


def pending(run: Run, share: Share, kind: str) -> list[tuple[Dump, Path, str]]:
    """Each ark, with its dump and the origin of its recordings."""
    sets, work = Sets(run), []
    for name, features in sets.dumps():
        if features.kind == kind:
            mine, origin = set(share.of(list(features.arks))), sets.origin(name)
            work += [(features, ark, origin) for ark in features.pending() if ark in mine]
    return work


def dump(run: Run, share: Share, kind: str) -> None:
    kin = cache(lambda origin: list(_dumps_of(origin, run.dump)))
    for features, ark, origin in progress(pending(run, share, kind), f"{kind} features"):
        # Within one origin an ark's name vouches for it, so sets that overlap share their arks.
        twins = (folder / "arks" / ark.name for folder in kin(origin))
        if twin := next(filter(Path.exists, twins), None):
            link_or_copy(twin, ark)
            continue
        if isinstance(features, VisualDump):
            features.weights_file = find_offline(features.settings.weights, WEIGHTS)
        features.write(ark)


def finish(run: Run) -> None:
    sets = Sets(run)
    for name, features in sets.dumps():
        features.finish(with_cmvn=name in run.system.training_sets)
        write_record(features.folder / ORIGIN, RUN_FORMAT, origin=sets.origin(name))
        log.info("%s: %d recordings", features.folder, len(features.arks))


def _dumps_of(origin: str, dumps: Path) -> Iterator[Path]:
    records = dumps.glob(f"*/{ORIGIN}")
    return (path.parent for path in records if read_record(path, RUN_FORMAT)["origin"] == origin)
