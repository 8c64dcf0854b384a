import logging
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from seld.augment.export import export, exported
from seld.cli.common import add_ambisonics, add_nj, for_each
from seld.errors import SeldError
from seld.io.datadir import DataDir

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    parser.add_argument(
        "--export", action="store_true", help="write swapped audio, labels and video as files"
    )
    parser.add_argument("--format", choices=["foa", "mic"], default="foa", help="of a bare wav.scp")
    add_ambisonics(parser)
    add_nj(parser)


def run(arguments: Namespace) -> None:
    out = arguments.out
    views = (
        DataDir.read(arguments.data, arguments.format).declared(arguments.ambisonics).augmented()
    )
    if (out / "wav.scp").exists() and not all(
        "-swap" in r.name for r in DataDir.read(out).recordings
    ):
        raise SeldError(f"{out}: holds another data directory; choose a new folder")
    if arguments.export:
        for_each(partial(export, folder=out), views.recordings, arguments.nj, "exporting")
        views = replace(views, recordings=[exported(view, out) for view in views.recordings])
    views.write(out)
    log.info("%s: %s", out, views.summary())
