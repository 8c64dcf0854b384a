from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld.io.files import lock
from seld.recipe.run import configure


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The other options are run.sh's. Without --lock, it prints the folder."
    parser.add_argument("--lock", type=int, metavar="FD", help="lock this, and save the settings")
    parser.add_argument("--system", required=True)
    parser.add_argument("--stage", type=int, default=0)
    parser.add_argument("--smoke", choices=["true", "false"], default="false")
    for option in "--tag", "--set", "--corpus", "--events":
        parser.add_argument(option, default="")
    parser.add_argument("--typed-in", type=Path, default=Path(), help="where relative paths start")


def run(arguments: Namespace) -> None:
    corpus, events = (
        (arguments.typed_in / given).resolve() if given else None
        for given in (arguments.corpus, arguments.events)
    )
    configured = configure(
        arguments.system,
        arguments.tag,
        arguments.set,
        corpus,
        events,
        arguments.smoke == "true",
        arguments.stage,
    )
    if arguments.lock is None:
        print(configured.folder)
    else:
        lock(arguments.lock, configured.folder, "running this system; wait, or use --tag")
        configured.save()
