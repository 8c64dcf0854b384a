from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld.recipe.run import configure


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The options are run.sh's. The system's folder is printed."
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
    print(configured.folder)
