"""Stage 4: features and CMVN."""

import logging
from pathlib import Path

from seld.features.dump import Dump, VisualDump
from seld.features.weights import find_offline
from seld.io.files import link_or_copy
from seld.progress import progress
from seld.recipe.run import WEIGHTS, Run
from seld.recipe.sets import Sets
from seld.recipe.share import Share

log = logging.getLogger(__name__)


def pending(run: Run, share: Share, kind: str) -> list[tuple[Dump, Path]]:
    work = []
    for features, _ in Sets(run).dumps():
        if features.kind == kind:
            mine = set(share.of(list(features.arks)))
            work += [(features, ark) for ark in features.pending() if ark in mine]
    return work


def dump(run: Run, share: Share, kind: str) -> None:
    others = list(run.dump.glob(f"*_{kind}_*/arks"))
    for features, ark in progress(pending(run, share, kind), f"{kind} features"):
        # An ark's name vouches for it, so a set that shares recordings shares their features.
        twins = (folder / ark.name for folder in others)
        if twin := next(filter(Path.exists, twins), None):
            link_or_copy(twin, ark)
            continue
        if isinstance(features, VisualDump):
            features.weights_file = find_offline(features.settings.weights, WEIGHTS)
        features.write(ark)


def finish(run: Run) -> None:
    for features, is_training in Sets(run).dumps():
        features.finish(with_cmvn=is_training)
        log.info("%s: %d recordings", features.folder, len(features.arks))
