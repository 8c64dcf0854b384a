from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from seld.cli.common import at_least
from seld.features.dump import AudioDump, VisualDump
from seld.recipe import corpus, decoding, features, phases, preflight, scenes
from seld.recipe.run import Run
from seld.recipe.share import Share

STEPS: dict[str, Callable[[Run], None]] = {
    "check": preflight.check,
    "download": corpus.download,
    "prepare": corpus.prepare,
    "plan-scenes": scenes.plan,
    "list-scenes": scenes.finish,
    "augment": scenes.augment,
    "list-features": features.finish,
    "pretrain": partial(phases.train, name="pretrain"),
    "finetune": partial(phases.train, name="finetune"),
    "export": decoding.plan,
    "score": decoding.score,
}
ARRAY_STEPS: dict[str, Callable[[Run, Share], None]] = {
    "simulate": scenes.render,
    "audio-features": partial(features.dump, kind=AudioDump),
    "visual-features": partial(features.dump, kind=VisualDump),
    "infer": decoding.infer,
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("step", choices=[*STEPS, *ARRAY_STEPS])
    parser.add_argument("folder", type=Path, metavar="EXP_DIR", help="from `seld configure`")
    parser.add_argument("--job", type=at_least(1), nargs=2, default=(1, 1), metavar=("K", "N"))


def run(arguments: Namespace) -> None:
    configured = Run.load(arguments.folder)
    if arguments.step in STEPS:
        STEPS[arguments.step](configured)
    else:
        ARRAY_STEPS[arguments.step](configured, Share(*arguments.job))
