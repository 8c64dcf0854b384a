import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld import config
from seld.cli.common import add_nj, at_least, for_each
from seld.simulation.bank import SoundBank
from seld.simulation.scene_set import SceneRecipe, SceneSet
from seld.simulation.settings import SceneSettings

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("out", type=Path, metavar="OUT_DIR", help="becomes a data directory")
    add("--events", type=Path, required=True, metavar="DIR", help="sounds, a sub-folder a class")
    add("--scenes", type=at_least(1), required=True, metavar="N")
    add("--seed", type=at_least(0), default=0, metavar="N")
    add("--video", action="store_true", help="render 360-degree video too")
    add("--set", default="", metavar="'KEY=VALUE ...'", help="such as seconds=10 or max_overlap=1")
    add_nj(parser)


def run(arguments: Namespace) -> None:
    settings = config.load(SceneSettings, None, arguments.set)
    recipe = SceneRecipe(
        SoundBank.scan(arguments.events), settings, arguments.seed, arguments.video
    )
    scenes = SceneSet(arguments.out, recipe, arguments.scenes)
    scenes.claim()
    for_each(scenes.render, scenes.pending(), arguments.nj, "scenes")
    log.info("%s: %s", arguments.out, scenes.finish().summary())
