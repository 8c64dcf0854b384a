"""Stage 4: features and CMVN."""

import logging

from seld.features.dump import Dump
from seld.progress import progress
from seld.recipe.run import Run
from seld.recipe.sets import Sets
from seld.recipe.share import Share

log = logging.getLogger(__name__)


def dump(run: Run, share: Share, kind: type[Dump]) -> None:
    for features, _ in Sets(run).dumps():
        if isinstance(features, kind):
            mine = [ark for ark in share.of(list(features.arks)) if not ark.exists()]
            for ark in progress(mine, features.folder.name):
                features.write(ark)


def finish(run: Run) -> None:
    for features, is_training in Sets(run).dumps():
        features.finish(with_cmvn=is_training)
        log.info("%s: %d recordings", features.folder, len(features.arks))
