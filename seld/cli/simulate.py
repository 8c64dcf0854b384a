import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld import config
from seld.cli.common import add_classes, add_nj, at_least, classes_in, for_each
from seld.rooms.search import find_surveys
from seld.simulation.bank import SoundBank
from seld.simulation.pictures import PictureBank
from seld.simulation.scene_set import SceneRecipe, SceneSet
from seld.simulation.settings import SceneSettings

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("out", type=Path, metavar="OUT_DIR", help="becomes a data directory")
    add("--events", type=Path, required=True, metavar="DIR", help="sounds, a sub-folder a class")
    add("--scenes", type=at_least(1), required=True, metavar="N")
    add("--rirs", type=Path, metavar="DIR", help="measured rooms (default: simulated ones)")
    add("--seed", type=at_least(0), default=0, metavar="N")
    add("--video", action="store_true", help="render 360-degree video too")
    add("--pictures", type=Path, metavar="DIR", help="stills or clips by class; implies --video")
    add("--split", choices=["train", "test"], default="train", help="which clips of --events")
    add_classes(parser)
    add("--set", default="", metavar="'KEY=VALUE ...'", help="such as seconds=10 or max_overlap=1")
    add_nj(parser)


def run(arguments: Namespace) -> None:
    settings = config.load(SceneSettings, None, arguments.set)
    held_out = arguments.split == "test"
    bank = SoundBank.scan(arguments.events, classes_in(arguments.classes), held_out)
    pictures = PictureBank.of_user(arguments.pictures, bank.classes)
    recipe = SceneRecipe(
        bank,
        settings,
        arguments.seed,
        video=arguments.video or bool(pictures),
        measured=find_surveys(arguments.rirs) if arguments.rirs else (),
        shoeboxes=not arguments.rirs,
        pictures=pictures,
        held_out=held_out,
        room_store=arguments.out / "rooms",
    )
    scenes = SceneSet(arguments.out, recipe, arguments.scenes)
    scenes.claim()
    for_each(scenes.render, scenes.pending(), arguments.nj, "scenes")
    log.info("%s: %s", arguments.out, scenes.finish().summary())
