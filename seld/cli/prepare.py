import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld.cli.common import add_ambisonics, add_classes, classes_in
from seld.corpora.layouts import find_plain
from seld.corpora.validation import validated
from seld.errors import SeldError
from seld.events.forms import MAX_CLASSES
from seld.io.datadir import DataDir
from seld.io.recording import declared

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="audio, labels and video that pair by name")
    add("out", type=Path, metavar="OUT_DIR", help="becomes a data directory")
    add("--format", choices=["foa", "mic"], default="foa", help="of the audio")
    add("--trust-directions", action="store_true", help="do not check them against the audio")
    add_ambisonics(parser)
    add_classes(parser)


def run(arguments: Namespace) -> None:
    out, notes = arguments.out, {"corpus": str(arguments.folder.resolve())}
    if (out / "wav.scp").exists() and DataDir.read(out).notes != notes:
        raise SeldError(f"{out}: holds another data directory; choose a new folder")
    classes = classes_in(arguments.classes)
    found = find_plain(arguments.folder, arguments.format)
    recordings = validated(
        declared(found.recordings, arguments.ambisonics),
        len(classes) or MAX_CLASSES,
        found.problems,
        distance=False,
        directions=not arguments.trust_directions,
    )
    found.problems.report()
    data = DataDir(recordings, classes, notes)
    data.write(out)
    log.info("%s: %s", out, data.summary())
