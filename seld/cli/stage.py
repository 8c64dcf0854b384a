from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from seld.cli.common import at_least
from seld.recipe import corpus, decoding, features, phases, preflight, reporting, scenes, submission
from seld.recipe.run import Run
from seld.recipe.share import Share

STEPS: dict[str, Callable[[Run], None]] = {
    "download": preflight.check_and_download,
    "prepare": corpus.prepare,
    "list-scenes": scenes.finish,
    "augment": scenes.augment,
    "list-features": features.finish,
    "export": decoding.plan,
    "list-evaluation": submission.plan,
    "score": reporting.score,
    **{f"{name}-process": partial(phases.train_in_team, name=name) for name in phases.STAGES},
}
Job = Callable[[Run, Share], object]
# Steps for a launcher: one function finds the work that is left, and the other does it.
JOBS: dict[str, tuple[Job, Job]] = {
    "gather": (scenes.ungathered, scenes.gather),
    "simulate": (scenes.pending, scenes.render),
    **{
        f"{kind}-features": (
            partial(features.pending, kind=kind),
            partial(features.dump, kind=kind),
        )
        for kind in ("audio", "visual")
    },
    **{
        name: (partial(phases.pending, name=name), partial(phases.train, name=name))
        for name in phases.STAGES
    },
    "infer": (decoding.pending, decoding.infer),
    "infer-evaluation": (submission.pending, submission.infer),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("step", choices=[*STEPS, *JOBS])
    parser.add_argument("folder", type=Path, metavar="EXP_DIR", help="from `seld configure`")
    parser.add_argument("--job", type=at_least(1), nargs=2, default=(1, 1), metavar=("K", "N"))
    parser.add_argument("--processes", type=at_least(1), default=1, help="in a training task")
    parser.add_argument("--launch", default="", help="a word that only this array's tasks share")
    parser.add_argument("--ask", action="store_true", help="only print whether work is left")


def run(arguments: Namespace) -> None:
    configured, (job, jobs) = Run.load(arguments.folder), arguments.job
    share = Share(job, jobs, arguments.processes, arguments.launch)
    pending, work = JOBS.get(arguments.step) or (None, None)
    if arguments.ask:
        print("true" if not pending or pending(configured, share) else "false")
    elif work:
        work(configured, share)
    else:
        STEPS[arguments.step](configured)
