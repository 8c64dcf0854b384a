from argparse import REMAINDER, ArgumentParser, Namespace

from seld.jobs.follow import follow


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("launcher", help="such as run.pl")
    parser.add_argument("words", nargs=REMAINDER, help="the launcher's own arguments")


def run(arguments: Namespace) -> int:
    return follow([arguments.launcher, *arguments.words])
