import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld.cli.common import add_classes, classes_in
from seld.recipe.forking import fork, origins

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a new or empty folder")
    add("--from", dest="origin", choices=origins(), default="starss23", help="default: starss23")
    add("--corpus", type=Path, metavar="DIR", help="your recordings; it goes into db.sh")
    add_classes(parser)


def run(arguments: Namespace) -> None:
    fork(arguments.origin, arguments.folder, arguments.corpus, classes_in(arguments.classes))
    log.info("Run %s; its --help lists the options.", arguments.folder.absolute() / "run.sh")
