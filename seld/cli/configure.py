from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld.io.files import lock
from seld.recipe.run import Given, configure


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The other options are run.sh's. Without --lock, it prints the folder."
    parser.add_argument("--lock", type=int, metavar="FD", help="lock this, and save the settings")
    parser.add_argument("--system", required=True)
    parser.add_argument("--stage", type=int, default=0)
    parser.add_argument("--smoke", choices=["true", "false"], default="false")
    for option in "tag", "set", *vars(Given()):
        parser.add_argument(f"--{option}", default="")
    parser.add_argument("--typed-in", type=Path, default=Path(), help="where relative paths start")


def run(arguments: Namespace) -> None:
    typed = {name: getattr(arguments, name) for name in vars(Given())}
    given = Given(**{k: (arguments.typed_in / v).resolve() for k, v in typed.items() if v})
    configured = configure(
        arguments.system,
        arguments.tag,
        arguments.set,
        given,
        arguments.smoke == "true",
        arguments.stage,
    )
    if arguments.lock is None:
        print(configured.folder)
    else:
        lock(arguments.lock, configured.folder, "running this system; wait, or use --tag")
        configured.save()
