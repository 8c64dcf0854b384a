from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from seld.cli.common import add_ambisonics
from seld.cli.labels import add_class_choice, chosen_classes, shown_events
from seld.errors import SeldError
from seld.io.files import atomic_path, name_of
from seld.io.foa import Foa
from seld.report.timeline import Timeline

KINDS = ("png", "svg", "pdf")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("audio", type=Path, metavar="AUDIO")
    add("--reference", type=Path, metavar="CSV_OR_DIR", help="in a folder, paired by name")
    add("--prediction", type=Path, metavar="CSV_OR_DIR", help="likewise")
    add("--out", type=Path, required=True, metavar="FILE", help=", ".join(KINDS))
    add("--start", type=float, default=0, metavar="SECONDS")
    add("--end", type=float, default=float("inf"), metavar="SECONDS")
    add_class_choice(parser)
    add_ambisonics(parser)


def run(arguments: Namespace) -> None:
    if (kind := arguments.out.suffix.lower()[1:]) not in KINDS:
        raise SeldError(f"--out {arguments.out}: must end in .{', .'.join(KINDS)}")
    sound, name = Foa.of_file(arguments.audio, arguments.ambisonics), name_of(arguments.audio)
    seconds = sound.duration()
    start, end = arguments.start, min(arguments.end, seconds)
    if not 0 <= start < end:
        raise SeldError(f"--start and --end must be in order, and within the {seconds:.1f} s")
    classes = chosen_classes(arguments.classes, arguments.prediction, arguments.reference)
    events = shown_events(arguments, name, len(classes), seconds)
    audio = replace(sound, start=start, end=end).blocks()
    picture = Timeline(classes, *events, (start, end), name).draw(audio, kind)
    with atomic_path(arguments.out) as partial:
        partial.write_bytes(picture)
